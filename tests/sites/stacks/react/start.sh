#!/bin/bash
set -e
cd "$(dirname "$0")"
(cd client && npm install && npm run build)
cd server
npm ci --omit=dev
exec node index.js
