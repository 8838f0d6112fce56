[% if stack == "react" %]
import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
[% else %]
import vue from "@vitejs/plugin-vue";
[% endif %]
import { defineConfig } from "vite";

export default defineConfig({ plugins: [[ "[react(), tailwindcss()]" if stack == "react" else "[vue()]" ]] });
