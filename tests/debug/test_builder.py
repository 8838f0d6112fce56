import itertools
import re
from contextlib import closing

import pytest

from web2code_gym.browser import Browser
from web2code_gym.browser.views import View
from web2code_gym.envs.debug.rendering import Renderer
from web2code_gym.errors import BuildError, PatchError, SandboxError
from web2code_gym.projects.builder import ORIGIN, Builder
from web2code_gym.projects.generated import generate_project
from web2code_gym.projects.project import Project
from web2code_gym.sandbox.process import SandboxProcess
from web2code_gym.workspace import DEFAULT_VIEWPORT, Workspace

SETUP = {path: data for path, data in generate_project(0, "train").files.items() if "/" not in path}
SOURCE = {
    "index.html": b'<body><script type="module" src="/src/main.ts"></script></body>',
    "src/main.ts": b'import "./site.css";\ndocument.body.className = "mt-13";\n',
    "src/site.css": b'@import "tailwindcss";\n',
}
TITLE = "() => document.title"
PROJECT = Project("tiny", Workspace(SETUP | SOURCE), generated=True)


@pytest.fixture(scope="module")
def builder():
    with closing(Builder()) as shared:
        yield shared


def script(builder, changes):
    site = builder.build(PROJECT, PROJECT.files.with_files(changes))
    addresses = re.findall(r'src="/(.+?)"', site.page("/any/route").body.decode())
    return "".join(site.fetch(ORIGIN + each).body.decode() for each in addresses)


def test_a_build_holds_nothing_of_earlier_ones(builder):
    sound = script(builder, {})
    assert ".mt-13" in sound
    buggy = script(builder, {"src/main.ts": SOURCE["src/main.ts"].replace(b"13", b"17")})
    assert ".mt-17" in buggy and "mt-13" not in buggy
    assert script(builder, {}) == sound


def test_packages_come_and_go_and_run_as_they_would_in_one_bundle(builder):
    uses = (
        b'import React, { useId } from "react";\nimport * as vue from "vue";\n'
        b"document.title = [typeof React.useId, useId === React.useId, vue.ref(7).value];"
    )
    changes = {"src/main.ts": b'import "./uses.mjs";', "src/uses.mjs": uses}
    with closing(Renderer(Browser())) as renderer:
        title = renderer.ask(PROJECT, changes, View("/", DEFAULT_VIEWPORT), lambda tab: tab.evaluate(TITLE))
    assert title == "function,true,7"
    assert ["useId" in script(builder, each) for each in (changes, changes, {})] == [True, True, False]


def test_files_come_and_go(builder):
    importing = {"src/main.ts": b'import "./parts/more";'}
    assert "Hello" in script(builder, importing | {"src/parts/more.ts": b'alert("Hello")'})
    with pytest.raises(BuildError, match=r"parts/more"):
        script(builder, importing)


def test_an_error_names_its_file_and_line_and_the_next_build_works(builder):
    with pytest.raises(BuildError, match=r"src/main.ts:2") as raised:
        script(builder, {"src/main.ts": b"let a = 1;\nlet = = 2;"})
    assert "/workspace" not in str(raised.value) and ".mt-13" in script(builder, {})


@pytest.mark.parametrize("name", ["own.js", "own.cjs", "own.ts"])
@pytest.mark.parametrize("rule", ["plugin", "config"])
def test_a_stylesheet_cannot_make_the_build_run_a_script(builder, rule, name):
    code = b'throw new Error("It " + "ran")'
    changes = {f"src/{name}": code, "src/site.css": SOURCE["src/site.css"] + f'@{rule} "./{name}";'.encode()}
    with pytest.raises(BuildError) as raised:
        script(builder, changes)
    assert "may not run" in str(raised.value) and "It ran" not in str(raised.value)


def test_a_builder_that_was_killed_is_replaced(builder):
    sound = script(builder, {})
    builder._process._kill()
    assert script(builder, {}) == sound
    outline = builder.outline(PROJECT, "src/main.ts")
    builder._process._kill()
    assert builder.outline(PROJECT, "src/main.ts") == outline


def killed_as_they_start(monkeypatch, count):
    numbers = itertools.count()

    def start(*arguments, **options):
        process = SandboxProcess(*arguments, **options)
        if next(numbers) < count:
            process._kill()
        return process

    monkeypatch.setattr("web2code_gym.projects.builder.SandboxProcess", start)
    return closing(Builder())


def test_a_builder_that_is_killed_as_it_starts_is_replaced(builder, monkeypatch):
    changes = {"src/main.ts": b'document.title = "changed";'}
    expected = script(builder, changes)
    with killed_as_they_start(monkeypatch, 2) as unlucky:
        assert script(unlucky, changes) == expected


def test_a_builder_that_never_starts_is_not_the_source_s_fault(monkeypatch):
    with killed_as_they_start(monkeypatch, 99) as doomed, pytest.raises(SandboxError, match="did not start"):
        script(doomed, {"src/main.ts": b""})


@pytest.mark.parametrize(
    "path",
    [
        *("vite.config.ts", "package.json", "src/.svgrrc.js", "src/postcss.config.js", "src/tsconfig.json"),
        *(".env", "node_modules/react/index.js", "public/a.js", "src/package.json", "src/a.svg"),
    ],
)
def test_configuration_cannot_be_changed(path):
    with pytest.raises(PatchError, match="can't be changed"):
        PROJECT.check_changes([path], PROJECT.files.with_files({path: b"{}"}))


def test_a_name_that_only_holds_such_a_word_is_source():
    assert all(map(PROJECT.is_editable, ["src/pages/packages/List.tsx", "src/Admin.vue", "index.html"]))
