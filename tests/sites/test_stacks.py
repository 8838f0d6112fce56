"""Sites in the stacks that models write, deployed with the defaults and no network."""

import json
import time
from pathlib import Path

import pytest
from running import web2code
from sites.small import PAGES, record

from web2code_gym.browser.devtools import Connection
from web2code_gym.pages.sites.generated import generate_site
from web2code_gym.sandbox import static
from web2code_gym.workspace import Workspace
from web2code_gym.workspace.folders import read_folder

STACKS = Path(__file__).with_name("stacks")
DEVELOPING = b"""npm install --prefix client && npm install --prefix server && npm install concurrently
npx concurrently "cd server && PORT=3001 npx nodemon index.js" "npm run dev --prefix client"
"""


def failures(verifier, files):
    """These sites were written for this task."""
    task = generate_site(3, 0, "test").task(0, {})
    evidence = verifier.record(task.resources.with_files(files), task.workflows)
    assert not evidence.stopped, evidence.log
    return {each.case.objective: each.reason for each in evidence.cases if each.verdict != "pass"}


@pytest.mark.parametrize("stack", ["react", pytest.param("flask", marks=pytest.mark.slow)])
def test_a_solution_passes_every_case(verifier, stack):
    assert failures(verifier, read_folder(STACKS / stack)) == {}


@pytest.mark.slow
def test_a_solution_behind_its_development_server_passes_every_case(verifier):
    assert failures(verifier, read_folder(STACKS / "react") | {"start.sh": DEVELOPING}) == {}


def package(scripts, wanted):
    dependencies = dict(each.rsplit("@", 1) for each in wanted.split())
    return json.dumps({"type": "module", "scripts": scripts, "dependencies": dependencies})


def vite(start, wanted, plugins, source):
    """`plugins` gives the package of each."""
    imports = "".join(f'import {name} from "{each}";' for name, each in plugins.items())
    return {
        "start.sh": start,
        "package.json": package({"dev": "vite", "build": "vite build"}, wanted),
        "vite.config.js": f"{imports} export default {{ plugins: [{', '.join(f'{n}()' for n in plugins)}] }}",
        "index.html": f'<div id="app"></div><script type="module" src="/{next(iter(source))}"></script>',
        **source,
    }


# Without Tailwind, the first word would show.
MARKUP = '<p class="hidden">Unstyled</p><p>It runs</p>'
REACT = {
    "main.tsx": 'import "./a.css"; import { createRoot } from "react-dom/client";'
    'import { Check } from "lucide-react";'
    'createRoot(document.getElementById("app")!)'
    f".render(<><Check />{MARKUP.replace('class', 'className')}</>);",
    "a.css": '@import "tailwindcss";',
}
VUE = {
    "main.js": 'import "./a.css"; import { createApp, h } from "vue"; import * as r from "vue-router";'
    'import Home from "./Home.vue"; const routes = [{ path: "/", component: Home }];'
    "const router = r.createRouter({ history: r.createWebHistory(), routes });"
    'createApp(() => h(r.RouterView)).use(router).mount("#app");',
    "Home.vue": f"<template>{MARKUP}</template>",
    "a.css": "@tailwind utilities;",
    "postcss.config.js": 'export default { plugins: { tailwindcss: { content: ["*.vue"] } } }',
}
# The page is drawn only once the development server has answered on its websocket.
AFTER_AN_ECHO = {
    "main.js": 'import.meta.hot.on("pong", () => import("./app.js")); import.meta.hot.send("ping");',
    "app.js": VUE["main.js"],
    "vite.config.js": """import vue from "@vitejs/plugin-vue";
        const echo = { name: "echo", configureServer: ({ ws }) => ws.on("ping", () => ws.send("pong")) };
        export default { plugins: [vue(), echo] }""",
}
SMALL = {
    "vite 6 with its websocket": vite(
        "yarn && yarn dev --port 3000",
        "vite@^6.0.5 vue@^3.5.13 vue-router@^4.5.0 @vitejs/plugin-vue@^5.2.1 tailwindcss@^3.4.17",
        {"vue": "@vitejs/plugin-vue"},
        VUE | AFTER_AN_ECHO,
    ),
    "flask": {
        "start.sh": "pip3 install flask && flask --app app run --debug --port 3000",
        "app.py": "import flask\napp = flask.Flask('a')\napp.get('/')(lambda: 'It runs')",
    },
    "fastapi": {
        "start.sh": "pip install fastapi==0.104.1 'uvicorn[standard]' && uvicorn app:app --port 3000",
        "page.html": "It {{ verb }}",
        "app.py": "from fastapi import *\nfrom fastapi.templating import Jinja2Templates as Pages\n"
        "app = FastAPI()\n@app.get('/')\ndef home(request: Request):\n"
        "    return Pages('.').TemplateResponse('page.html', {'request': request, 'verb': 'runs'})",
    },
}
LARGE = {
    "vite 4": vite(
        "npm install && npm run build && npx serve -s dist -l tcp://127.0.0.1:3000",
        "vite@^4.4.5 vue@^3.3.4 vue-router@^4.2.4 @vitejs/plugin-vue@^4.2.3 tailwindcss@^3.3.0",
        {"vue": "@vitejs/plugin-vue"},
        VUE,
    ),
    "vite 7": vite(
        "pnpm install && pnpm build && pnpm vite preview --port 3000",
        "vite@^7.1.2 react@^19.1.1 react-dom@^19.1.1 lucide-react@^0.542.0 @vitejs/plugin-react-swc@^4.0.0"
        " tailwindcss@^4.1.12 @tailwindcss/vite@^4.1.12",
        {"react": "@vitejs/plugin-react-swc", "tailwind": "@tailwindcss/vite"},
        REACT,
    ),
    "vite's template": {
        "start.sh": "set -e; npm create vite@latest web -- --template react-ts --no-interactive; cd web\n"
        "sed -i 's/Vite + React/It runs/' src/App.tsx; npm i; npm run build; npm run preview -- --port 3000"
    },
    "express 5 in typescript": {
        "start.sh": "npm install && npm start",
        "package.json": package({"start": "tsx a.ts"}, "express@^5.1.0 tsx@^4.7.0 jsonwebtoken@^9.0.2"),
        "a.ts": 'import express from "express"; import jwt from "jsonwebtoken";'
        'const text: unknown = jwt.verify(jwt.sign("It runs", "key"), "key");'
        'express().get("/{*all}", (_, reply) => reply.send(text)).listen(3000, "127.0.0.1");',
    },
    **{
        f"django {version}": {
            "start.sh": f"set -e; pip install Django=={version}; django-admin version | grep ^{version[0]}\n"
            "django-admin startproject a .; cat url >> a/urls.py\n"
            "python manage.py migrate; python manage.py runserver 3000",
            "url": "from django.http import HttpResponse\n"
            "urlpatterns += [path('', lambda _: HttpResponse('It runs'))]",
        }
        for version in ("4.2.7", "5.0.1")
    },
}


@pytest.mark.parametrize("name", [*SMALL, *(pytest.param(each, marks=pytest.mark.slow) for each in LARGE)])
def test_a_stack_deploys(verifier, name):
    files = {path: text.encode() for path, text in (SMALL | LARGE)[name].items()}
    evidence = record(verifier, files, ([], ['The page displays "It runs"', '"Unstyled" is not visible']))
    assert evidence.cases[0].verdict == "pass", (evidence.cases[0].reason, evidence.log)


SLICES = """<script>
    const { port1, port2 } = new MessageChannel();
    let end;
    port1.onmessage = () => performance.now() < end ? port2.postMessage(0) : document.body.append("Drawn");
    const render = (time) => (end = performance.now() + time, port2.postMessage(0));
    async function save() {
        await (await fetch("/slow")).text();
        for (const until = performance.now() + 50; performance.now() < until; );
        await (await fetch("/slow")).text();
        render(900);
    }</script><button onclick="render(400)">Show</button><button onclick="save()">Save</button>"""


def test_a_page_that_renders_in_slices_as_react_does_is_waited_for(verifier):
    assert record(verifier, SLICES, (['Click "Show"'], ['"Drawn" is visible'])).cases[0].verdict == "pass"


def test_what_a_reply_sets_off_is_waited_for_on_a_busy_machine(verifier, monkeypatch):
    """The request ends after the page has said that no timer is due, and before that answer is read."""
    serve, start, delays = static._Handler.do_GET, Connection.start, [0.15, 0.5]

    def start_and_lag(connection, method, params=None, session=None):
        number = start(connection, method, params, session)
        if "__nextTimer()" in str(params):
            time.sleep(0.35)
        return number

    monkeypatch.setattr(Connection, "start", start_and_lag)
    monkeypatch.setattr(
        static._Handler,
        "do_GET",
        lambda it: (time.sleep(delays.pop() if it.path == "/slow" else 0), serve(it)),
    )
    assert record(verifier, SLICES, (['Click "Save"'], ['"Drawn" is visible'])).cases[0].verdict == "pass"


def test_a_folder_with_installed_packages_verifies(data_set, tmp_path, monkeypatch):
    """As pnpm lays them out. The store lacks this package, whose program works only behind a link."""
    monkeypatch.setattr("web2code_gym.workspace.folders.MAX_SITE_FILES", 10)
    real = "node_modules/.pnpm/own@1/node_modules/own"
    files = {
        "start.sh": b"set -e; source env/bin/activate; test ! -e node_modules/secret; npm install; npm start",
        "package.json": package({"start": "own"}, "own@^1.0.0").encode(),
        "env/pyvenv.cfg": b"home = /gone",
        f"{real}/package.json": b'{"name": "own", "version": "1.2.0"}',
        f"{real}/bin/cli.js": b'#!/usr/bin/env node\nrequire("../serve.js")',
        f"{real}/serve.js": b"""require("http").createServer(({ url }, reply) => reply.end(
            require("fs").readFileSync(url == "/prices.html" ? "public" + url : "public/index.html"))
            ).listen(3000, "127.0.0.1")""",
        **{f"dist/{path}": data for path, data in PAGES.items()},
        **{f"{real}/icons/{number}.js": b"" for number in range(20)},
    }
    Workspace(files).write_to(site := tmp_path / "site")
    (site / "node_modules/.bin").mkdir()
    (site / "node_modules/.bin/own").symlink_to("../own/bin/cli.js")
    (site / "node_modules/own").symlink_to(site / real)
    (site / "node_modules/secret").symlink_to("/etc/hosts")
    (site / "public").symlink_to("dist")
    scores = json.loads(web2code("verify", data_set / "frontend/tea", site, "--json").stdout)
    assert scores["score"] == 1, scores["log"]
