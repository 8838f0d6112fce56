"""A release keeps its surface, and what it stored opens. Stored files under released/ never change."""

import inspect
import json
import shutil
from pathlib import Path

import gymnasium
import pytest
import typer
from pyarrow.parquet import read_table
from pydantic import BaseModel
from running import MACRO, MICRO, summary, web2code

import web2code_gym
from web2code_gym import extensions, training, wrappers
from web2code_gym.cli import app
from web2code_gym.corruption.task_set import TaskSet
from web2code_gym.envs.debug.config import DebugConfig
from web2code_gym.envs.debug.task_set import read_project_tasks
from web2code_gym.envs.game import SabotageGame
from web2code_gym.envs.page.config import PageConfig
from web2code_gym.envs.repair.config import RepairConfig
from web2code_gym.envs.sites.config import SiteConfig
from web2code_gym.tools.evaluation import Experiment
from web2code_gym.tools.sites.proposals import read_outline
from web2code_gym.training.run_config import RunConfig
from web2code_gym.training.runs.log import Run
from web2code_gym.training.train_config import CurriculumConfig, RllibConfig, TrlConfig, read_train_config
from web2code_gym.training.trl import TrlTasks
from web2code_gym.validation import read_yaml, validated

RELEASED = Path(__file__).with_name("released")
V1 = RELEASED / "v1"
RUNS = [(MICRO, "micro", ["--reward", "guarded", "--set", "env.turns=1"]), ("Vision2Web-L2-v0", "tea", [])]
FAMILIES = "MTWeb2Code", "Vision2Web", "Web2Code"
# By the names that the list has for them.
CONFIGS = {
    "Settings": RepairConfig,
    "SiteSettings": SiteConfig,
    "PageConfig": PageConfig,
    "DebugConfig": DebugConfig,
    "RunConfig": RunConfig,
    "Experiment": Experiment,
    "TrlRecipe": TrlConfig,
    "RllibRecipe": RllibConfig,
    "Pacing": CurriculumConfig,
}


def keys(model, prefix=""):
    for name, field in model.model_fields.items():
        default = field.get_default(call_default_factory=True)
        if isinstance(default, BaseModel):
            yield from keys(type(default), f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}" + ("" if field.is_required() else f"={default!r}")


def surface():
    yield from (f"id {name}" for name in gymnasium.registry if name.startswith(FAMILIES))
    for module in web2code_gym, wrappers, training, extensions:
        yield from (f"name {module.__name__}.{name}" for name in module.__all__)
    functions = [training.chat_messages, TrlTasks, TrlTasks.dataset, SabotageGame]
    functions += [
        web2code_gym.score,
        web2code_gym.task_rows,
        web2code_gym.Episode,
        extensions.register_operator,
    ]
    for each in functions + [getattr(wrappers, name) for name in wrappers.__all__]:
        for at, given in enumerate(inspect.signature(each).parameters.values()):
            if given.kind != given.VAR_KEYWORD:
                yield f"argument {each.__qualname__} {at} {given.replace(annotation=given.empty)}"
    for name, model in CONFIGS.items():
        yield from (f"key {name} {key}" for key in keys(model))
    for name, command in typer.main.get_command(app).commands.items():
        yield from (f"command {name} {option.opts[0]}={option.default}" for option in command.params)


def test_the_surface_is_the_listed_one():
    """surface.txt is the first release's, and never changes. What is added goes into surface-added.txt."""
    listed = (line for file in RELEASED.glob("surface*.txt") for line in file.read_text().splitlines())
    assert sorted(surface()) == sorted(listed)


@pytest.mark.parametrize(
    ("env_id", "folder", "steps"), [(MICRO, "micro", 2), (MACRO, "macro", 2), (RUNS[1][0], "tea", 1)]
)
def test_stored_tasks_are_played_to_their_end(make, env_id, folder, steps):
    (env := make(env_id, tasks=V1 / folder)).reset()
    played = [env.step(env.unwrapped.oracle_action()) for _ in range(steps)]
    # Stored prototypes were drawn by another Chromium.
    assert played[-1][2] and all(each[4].get("fs", each[1]) == 1 for each in played)


def test_a_task_set_of_version_2_opens_whole(make):
    manifest = TaskSet(folder := RELEASED / "v2/micro").manifest
    assert json.loads(manifest.model_dump_json()) == json.loads((folder / "manifest.json").read_bytes())
    assert (folder / manifest.skipped[0].picture).is_file() and manifest.pages[0].missing
    env = make(tasks=folder)
    for task, shape in enumerate([(812, 375, 3), (720, 1280, 3)]):
        assert env.reset(options={"task": task})[0]["screenshot"].shape == shape
        assert env.step(env.unwrapped.oracle_action())[1:3] == (1, True)


def test_a_task_set_of_version_3_opens_whole(make):
    manifest = TaskSet(folder := RELEASED / "v3/page").manifest
    assert json.loads(manifest.model_dump_json()) == json.loads((folder / "manifest.json").read_bytes())
    env = make("Web2Code-page-v0", tasks=folder)
    assert env.reset(options={"task": 0})[0]["viewports"] == "640x400\n375x812"
    oracle = env.unwrapped.oracle_action()
    assert env.step(oracle)[1] == 1
    # The second is a screenshot of the first, which another Chromium may have drawn.
    assert env.reset(options={"task": 1})[0]["reference"].shape == (400, 640, 3)
    assert env.step(oracle)[1] > 0.6


def test_a_project_s_task_set_opens_whole(make, tmp_path):
    read_project_tasks(folder := V1 / "project").write(tmp_path)
    assert (tmp_path / "project.json").read_bytes() == (folder / "project.json").read_bytes()
    env = make("Web2Code-debug-v0", tasks=folder)
    assert "nothing of 1 of the bugs" in env.reset(options={"task": 4})[0]["report"]
    assert env.step(env.unwrapped.oracle_action())[1:3] == (1, True)


def test_stored_labels_are_read():
    result = web2code("score", "--labels", RELEASED / "v1/labels/labels.csv", "--json")
    figures = json.loads(result.stdout)
    assert (figures["version"], figures["agreement"], figures["undecided"]) == (1, 1, 0)


def resume(run, env_id, tasks, options, episodes):
    options = [*options, "--policy", "oracle", "--set", "prompt.max_pixels=40000", "--episodes", episodes]
    return web2code("eval", env_id, "--tasks", V1 / tasks, "--out", run, *options)


@pytest.mark.parametrize(("env_id", "tasks", "options"), RUNS)
def test_a_stored_run_is_reported_exported_scored_again_and_resumed(tmp_path, env_id, tasks, options):
    run, again = shutil.copytree(V1 / f"{tasks}-run", tmp_path / "run"), tmp_path / "again"
    assert web2code("report", run).exit_code == 0
    assert summary(run).items() >= summary(V1 / f"{tasks}-run").items() and summary(run)["revision"] == 1
    assert "Wrote 1 examples" in web2code("export", run, "--out", tmp_path / "rows").output
    assert web2code("rescore", run, "--out", again, "--tasks", V1 / tasks).exit_code == 0
    assert resume(run, env_id, tasks, options, 1).exit_code == 0
    assert summary(run).items() >= summary(V1 / f"{tasks}-run").items()
    # The guarded reward and the visual judge have been revised since, so those runs go on from a new scoring.
    going_on = again if "guarded" in options or "Vision2Web" in env_id else run
    resumed = resume(going_on, env_id, tasks, options, 2)
    assert "Resuming: 1 of 2" in resumed.output and summary(going_on)["episodes"] == 2


def test_a_stored_run_takes_no_episodes_of_another_revision_and_a_comparison_says_so(tmp_path):
    run, again = shutil.copytree(V1 / "micro-run", tmp_path / "run"), tmp_path / "again"
    refused = resume(run, *RUNS[0], 2)
    said = " ".join(refused.output.split())
    assert refused.exit_code == 1 and "by revision 1 of the reward" in said and "web2code rescore" in said
    assert (run / "log.jsonl").read_bytes() == (V1 / "micro-run/log.jsonl").read_bytes()
    web2code("rescore", run, "--out", again, "--tasks", V1 / "micro")
    compared = web2code("report", run, again, "--out", tmp_path / "both")
    for text in " ".join(compared.output.split()), (tmp_path / "both/report.html").read_text():
        assert "scored by revision 2 of the reward, and run by revision 1" in text


def test_a_stored_log_keeps_all_that_its_server_sent(tmp_path):
    assert web2code("rescore", V1 / "served-log", "--out", tmp_path, "--tasks", V1 / "micro").exit_code == 0
    for folder in V1 / "served-log", tmp_path:
        draft, final = Run(folder).episode(0).steps
        assert [(each.draft, each.info["applied"]) for each in (draft, final)] == [
            (True, False),
            (False, True),
        ]
        assert (final.reasoning, final.refusal, final.tool_calls[0].name) == ("Hm.", "No more.", "edit")


def test_a_stored_log_explains_its_reward(tmp_path):
    """Its one answer also ends the task's second turn."""
    assert web2code("report", V1 / "explained-log", "--out", tmp_path).exit_code == 0
    figures, page = summary(tmp_path), (tmp_path / "episodes/run0-0.html").read_text()
    assert (figures["revision"], figures["reward"]) == (2, pytest.approx(0.2245 / 2, abs=1e-4))
    assert figures["by_operator"]["reword"]["mended"]["mean"] == 1
    for text in (
        "progress 1.000 - damage 0.181 - faults 0.815 = strict 0.004",
        "strict 0.004 + ahead 0.220 = reward 0.225",
        "67 x 16 px at (40, 995)",
        'alt="whole page"',
        'class="oracle"',
    ):
        assert text in page


def test_stored_rows_are_scored_by_their_ids():
    rows = read_table(V1 / "rows.parquet").to_pylist()
    for row, tasks in zip(rows, ("micro", "tea"), strict=True):
        right, garbage = (
            web2code_gym.score(row["task_id"], each, tasks=V1 / tasks) for each in (row["answer"], "?")
        )
        assert right.get("fs", right["reward"]) == 1 and garbage["reward"] < 0


def test_stored_configs_keep_their_values():
    for name in "grpo", "self-play":
        given = read_train_config(V1 / f"{name}.yaml", {}).model_dump_json(exclude_unset=True)
        assert json.loads(given) == read_yaml(V1 / f"{name}.yaml")
    assert list(validated(Experiment, read_yaml(V1 / "experiment.yaml")).arms) == ["golden", "chained"]
    assert [each.name for each in read_outline(V1 / "outline.yaml").nodes()] == ["Open the shop", "Buy a tea"]
