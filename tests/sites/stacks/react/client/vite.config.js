import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const backEnd = "http://localhost:3001";
export default defineConfig({
  plugins: [react()],
  server: { port: 3000, proxy: { "/api": backEnd, "/resources": backEnd, "/uploads": backEnd } },
});
