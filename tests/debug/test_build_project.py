import json
import shutil
from contextlib import closing
from itertools import islice
from random import Random

import bakery
import pytest
from running import web2code

from web2code_gym.browser import Browser
from web2code_gym.envs.debug.drawing import BugFinder
from web2code_gym.envs.debug.oracle import patch_between
from web2code_gym.envs.debug.rendering import Renderer
from web2code_gym.envs.debug.survey import Surveyor
from web2code_gym.envs.debug.task_set import read_project_tasks
from web2code_gym.errors import TaskSetError
from web2code_gym.projects.project import read_project
from web2code_gym.workspace import Workspace


def test_a_site_becomes_tasks_without_its_history_or_copies(tmp_path, make):
    copies = {".git/HEAD": b"x", "site.css.map": b"x", "css/unused.css": b"a{}", "scss/site.scss": b"a{}"}
    bakery.project().files.with_files(copies).write_to(tmp_path / "site")
    options = "--kind", "debug", "--count", 4, "--viewport", "640x400", "--test-share", 0.25
    result = web2code("build", tmp_path / "site", "--out", tmp_path / "tasks", *options)
    assert "Wrote 4 tasks" in result.output
    built = read_project_tasks(tmp_path / "tasks")
    assert built.project.files.keys() == bakery.FILES.keys()
    assert {'/ at 640x400, then CLICK "More"', "/prices.html at 640x400"} <= {
        str(each.view).rpartition(" at ")[0] if each.view.steps else str(each.view) for each in built.survey
    }
    assert (
        len({task.bugs[0].operator for task in built.tasks})
        == len(list(tmp_path.glob("tasks/review/*")))
        == 4
    )
    env = make(bakery.DEBUG, tasks=tmp_path / "tasks", split="test")
    env.reset()
    assert env.unwrapped.num_tasks == 1 and env.step(env.unwrapped.oracle_action())[1] == 1


def test_a_right_answer_needs_no_render_of_the_sound_app_and_a_wrong_one_is_not_taken_for_it(tmp_path, make):
    bakery.project().files.write_to(tmp_path / "site")
    options = "--count=1", "--difficulty=easy", "--route=/", "--viewport=640x400"
    web2code("build", tmp_path / "site", "--kind", "debug", "--out", tmp_path / "tasks", *options)
    core = make(bakery.DEBUG, tasks=tmp_path / "tasks", steps=1).unwrapped.core
    state = core.reset(0, 0, {})
    project = core.project(state)

    def reward(sources):
        changes = {path: sources[path] + b"\n" for path in state.changes}
        return core.step(state, patch_between(project, state.changes, changes)).reward

    assert reward(project.files) == 1 and not core.renderer._sound
    assert reward(state.changes) == 0 and core.renderer._sound


def test_a_doubled_element_is_framed_and_not_what_it_moves():
    with closing(Renderer(Browser())) as renderer:
        surveyor = Surveyor(renderer, project := bakery.project())
        finder = BugFinder(renderer, project, surveyor.files, surveyor.of_views([bakery.HOME]), Random(0))
        layout = renderer.render(project, {}, bakery.HOME).snapshot.layout
        boxes = {each.attributes.get("data-source"): each.box for each in layout}
        bugs = [task.bugs[0] for task in islice(finder.tasks("easy", ["duplicate"]), 3)]
    lines = [bakery.FILES[bug.path].count("\n", 0, bug.edit.start) + 1 for bug in bugs]
    assert len(bugs) == 3 and [bug.box for bug in bugs] == [boxes[f"index.html:{each}"] for each in lines]


def test_a_hard_task_has_a_bug_that_its_report_does_not_show(tmp_path, make):
    bakery.project().files.write_to(tmp_path / "site")
    options = "--count=1", "--difficulty=hard", "--route=/", "--viewport=640x400", "--viewport=375x400"
    web2code("build", tmp_path / "site", "--kind", "debug", "--out", tmp_path / "tasks", *options)
    [task] = read_project_tasks(tmp_path / "tasks").tasks
    reported, others = ({bug.views[0] for bug in task.bugs if bug.reported == each} for each in (True, False))
    assert len(reported) == 1 and others and not others & reported
    env = make(bakery.DEBUG, tasks=tmp_path / "tasks", steps=1)
    assert len(env.reset()[0]["expected"]) == 1 + len(others)


def test_a_vite_project_is_read_without_its_build_and_secrets(tmp_path):
    kept = {"vite.config.ts": b"", "index.html": b"", "src/build/a.ts": b""}
    left = dict.fromkeys(["dist/a.js", "node_modules/a/a.js", ".npmrc", ".env.local", "src/a.ts.orig"], b"")
    Workspace(kept | left | {".env": b"KEY=secret\nVITE_NAME=shop\n"}).write_to(tmp_path / "app")
    (tmp_path / "outside.ts").write_text("secret")
    (tmp_path / "app/src/link.ts").symlink_to(tmp_path / "outside.ts")
    assert dict(read_project(tmp_path / "app").files) == kept | {".env": b"VITE_NAME=shop"}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ((), "neither a Vite project"),
        (("--difficulty", "0.5"), "easy, medium"),
        (("--turns", 2), "one folder"),
    ],
)
def test_a_wrong_source_or_option_is_named(tmp_path, options, said):
    Workspace({"package.json": b"{}", "public/index.html": b""}).write_to(tmp_path / "app")
    result = web2code("build", tmp_path / "app", "--kind", "debug", "--out", tmp_path / "out", *options)
    assert result.exit_code and said in " ".join(result.output.split()) and not (tmp_path / "out").exists()


def test_a_damaged_or_newer_task_set_is_refused(tmp_path):
    first = bakery.write_tasks(tmp_path / "first")
    (shutil.copytree(first, tmp_path / "changed") / "source/site.js").write_text("")
    with pytest.raises(TaskSetError, match="have changed"):
        read_project_tasks(tmp_path / "changed")
    manifest = json.loads((first / "project.json").read_bytes())
    for change, said in ({"version": 2}, "Upgrade"), ({"tasks": [{}]}, r"tasks\.0\.level"):
        (first / "project.json").write_text(json.dumps(manifest | change))
        with pytest.raises(TaskSetError, match=said):
            read_project_tasks(first)
