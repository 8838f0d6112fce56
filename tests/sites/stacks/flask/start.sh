#!/bin/bash
set -e
python3 -m venv venv
source venv/bin/activate
pip install --upgrade pip
pip install -q -r requirements.txt
gunicorn --bind 127.0.0.1:3000 --workers 2 --preload app:app
