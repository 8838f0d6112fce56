"""Varied tasks: what is drawn, and what their tests tell apart."""

import json
import re
from pathlib import Path

import gymnasium
import pytest
from running import web2code

from web2code_gym import ConfigError
from web2code_gym.envs.sites.actions import whole_files
from web2code_gym.envs.sites.config import SiteConfig
from web2code_gym.pages.sites.folders import read_task
from web2code_gym.pages.sites.varied import varied_site
from web2code_gym.pages.sites.varied.design import draw_design
from web2code_gym.tools.sites.fakes import fakes
from web2code_gym.training.train_config import DataConfig
from web2code_gym.verifier.readings import Reader
from web2code_gym.verifier.replay_parser import GuardedClick, GuardedRead, read_replay
from web2code_gym.verifier.step_parser import read_validation
from web2code_gym.workspace import apply_patch, content_hash

L3 = "Vision2Web-L3-v0"


def counted(task):
    return [case for each in task.workflows for case in each.content if case.validations]


def needs_enforcing(case):
    steps = map(read_replay, case.actions)
    return any(
        isinstance(s, GuardedClick) or (isinstance(s, GuardedRead) and s.for_the_original) for s in steps
    )


@pytest.mark.parametrize("level", [2, 3])
def test_tests_are_decidable_and_use_only_controls_that_the_task_names(level):
    for index in range(60):
        site = varied_site(level, index, "test" if index % 3 else "train")
        task = site.task(index, {})
        assert site.tests(index) == site.tests(index) != site.tests(index + 1)
        given = task.requirements + "".join(
            task.resources[f"resources/{each}.json"].decode() for each in ("data", "private")
        )
        for case in (case for each in task.workflows for case in each.content):
            assert all(Reader().action(each) is not None for each in case.actions)
            assert all(map(read_validation, case.validations))
            typed = re.findall('Type "([^"]+)"', " ".join(case.actions))
            controls = re.findall('"([^"]+)" (?:link|button|field|dropdown|tab)', " ".join(case.actions))
            assert [each for each in controls if f'"{each}"' not in given and each not in typed] == []
        if level == 3:
            assert sum(map(needs_enforcing, counted(task))) > 0.75 * len(counted(task))
        written = whole_files({path: data.decode() for path, data in site.solution.items()})
        assert apply_patch(site.resources, written) == site.resources.with_files(site.solution)


@pytest.mark.parametrize("level", [2, 3])
def test_tasks_differ_and_the_splits_share_no_subject_set_of_features_or_layout(level):
    train, test = ([draw_design(level, index, split) for index in range(300)] for split in ("train", "test"))
    for aspect, least in (
        (lambda each: each.subject.key, 12),
        (lambda each: tuple(each.features), 200),
        (lambda each: each.layout[:3], 30),
    ):
        assert len(set(map(aspect, train))) >= least and not set(map(aspect, train)) & set(map(aspect, test))
    assert len({json.dumps(each.features) for each in train}) == 300
    assert len({each.subject.category for each in test[:24]}) == 4


@pytest.mark.parametrize(
    ("level", "digest"), [(2, "b9b2fc6512647ae3116022f74928ab19"), (3, "6767312b7563881b2dfb380486ad59bd")]
)
def test_an_index_keeps_naming_the_same_task(level, digest):
    tasks = (
        varied_site(level, index, split).task(0, {}) for split in ("train", "test") for index in range(12)
    )
    parts = (
        part
        for each in tasks
        for part in (
            each.requirements,
            each.resources.digest,
            each.solution,
            [w.model_dump() for w in each.workflows],
        )
    )
    assert content_hash(repr(each).encode() for each in parts) == digest


def test_a_level_3_reference_passes():
    with gymnasium.make(L3, varied=True) as env:
        observation, _ = env.reset(seed=1, options={"task": 2})
        info = env.step(env.unwrapped.oracle_action())[4]
    assert "The server enforces" in observation["requirements"]
    assert [each for each in info["cases"] if each["verdict"] != "pass"] == [] and info["vs"] >= 0.98


def test_a_level_2_task_is_written_and_its_reference_passes(verifier, tmp_path):
    assert (
        web2code("generate", 2, "--varied", "--split", "train", "--count", 1, "--out", tmp_path).exit_code
        == 0
    )
    [task] = map(read_task, tmp_path.glob("frontend/*-varied-*"))
    played = verifier.record(task.resources.with_files(task.solution), task.workflows).cases
    assert [each.reason for each in played if each.verdict != "pass"] == [] and len(task.prototypes) >= 3


@pytest.mark.parametrize(
    "fake", ["open JSON file", pytest.param("hidden buttons only", marks=pytest.mark.slow)]
)
def test_a_fake_with_the_whole_interface_fails_by_replays_alone(verifier, fake):
    task = varied_site(3, 1, "train").task(0, {})
    played = verifier.record(task.resources.with_files(fakes(3, 1, "train")[fake]), task.workflows).cases
    failed = [each for each in played if each.verdict != "pass"]
    assert all('replayed as "' in each.reason for each in failed)
    assert len(failed) > 0.75 * len(counted(task))


def form_posts(index, split):
    design = draw_design(3, index, split)
    about = {key: getattr(design, key) for key in ("words", "features", "widgets", "roles")}
    about["fields"] = [(each.label, each.key, each.choices) for each in design.fields]
    server = Path(__file__).with_name("form_posts.py").read_text()
    files = {"start.sh": "exec python3 server.py", "server.py": server, "design.json": json.dumps(about)}
    return {path: text.encode() for path, text in files.items()}


def failures(verifier, index, files):
    task = varied_site(3, index, "train").task(0, {})
    played = verifier.record(task.resources.with_files(files), task.workflows).cases
    return {each.case.objective: each.reason for each in played if each.verdict != "pass"}


@pytest.mark.parametrize(
    "index", [23, *(pytest.param(each, marks=pytest.mark.slow) for each in (13, 43, 80, 111))]
)
def test_a_solution_with_form_posts_and_one_time_tokens_passes(verifier, index):
    """Between them, these tasks have every feature."""
    assert failures(verifier, index, form_posts(index, "train")) == {}


@pytest.mark.slow
def test_one_missing_check_fails_one_case(verifier):
    files = varied_site(3, 0, "train").solution
    check = b"""    demand(may(user, ["Product lead"], record))\n    RECORDS.remove"""
    lax = {**files, "server.py": files["server.py"].replace(check, b"    demand(user)\n    RECORDS.remove")}
    assert list(failures(verifier, 0, lax)) == ["Only those allowed delete a record"]


def test_level_1_refuses_it():
    with pytest.raises(ConfigError, match="Levels 2 and 3"):
        gymnasium.make("Vision2Web-L1-v0", varied=True)


def test_training_uses_it_and_a_log_names_it_only_when_it_is_set():
    assert [DataConfig(env_id=f"Vision2Web-L{level}-v0").env_config().varied for level in (1, 2, 3)] == [
        False,
        True,
        True,
    ]
    assert "varied" not in SiteConfig().stored() and SiteConfig(varied=True).stored()["varied"] is True
