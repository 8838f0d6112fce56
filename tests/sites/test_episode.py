import itertools
import json
import pickle
import re
import shutil
import warnings

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from running import summary, web2code
from sites.small import PAGES, WORKFLOWS

from web2code_gym import ModelError
from web2code_gym.browser.live import Viewport
from web2code_gym.envs.sites.actions import Action, Preview, read_action, whole_files
from web2code_gym.errors import PatchError
from web2code_gym.training import chat_messages
from web2code_gym.workspace import Workspace

L2 = "Vision2Web-L2-v0"
HOME, PRICES = (whole_files({path: data.decode()}) for path, data in PAGES.items())


@pytest.fixture
def begun(make, data_set):
    def begin(**arguments):
        env = make(L2, tasks=data_set, **arguments)
        env.reset(seed=0)
        return env

    return begin


@pytest.mark.parametrize("level", [1, 2, 3])
def test_check_env_passes_without_warnings(data_set, level):
    with (
        warnings.catch_warnings(record=True) as caught,
        gymnasium.make(f"Vision2Web-L{level}-v0", tasks=data_set) as env,
    ):
        warnings.simplefilter("always")
        check_env(env.unwrapped)
    assert [str(warning.message) for warning in caught] == []


def test_gymnasium_can_collect_the_frames(begun):
    env = begun(render_mode="rgb_array_list")
    env.step("")
    assert [frame.shape[2] for frame in env.render()] == [3, 3]


@pytest.mark.parametrize(
    ("answer", "action"),
    [
        ("Done.\n`SUBMIT`", Action([], [], None, True)),
        (
            "```\nSHELL ls -l\nPREVIEW /a?b=1 mobile\n```",
            Action([], ["ls -l"], Preview("/a?b=1", Viewport(375, 812)), False),
        ),
        (
            "<think>\nSUBMIT\n</think>\nPREVIEW 800x600\nSUBMIT comes later",
            Action([], [], Preview(None, Viewport(800, 600)), False),
        ),
        ("notes.txt\n```\nSUBMIT\nSHELL rm a\n```\n", Action(["notes.txt"], [], None, False)),
        (f"{HOME}SUBMIT", Action(["index.html"], [], None, True)),
    ],
)
def test_only_prose_holds_commands(answer, action):
    read, _ = read_action(answer, {})
    assert read._replace(changes=[each.path for each in read.changes]) == action


@pytest.mark.parametrize(
    "answer", ["", "Looks fine", "SHELL", "SHELL a\0b", "PREVIEW / 9999x9999", "PREVIEW \ud800"], ids=range(6)
)
def test_an_answer_without_a_usable_command_is_explained(answer):
    with pytest.raises(PatchError):
        read_action(answer, {})


def test_an_episode_from_a_shell_command_to_the_verdict(begun):
    env = begun()
    seen, reward, ended, _, info = env.step(
        f"{HOME}SHELL find . -type f | sort; cat resources/*\nPREVIEW /gone.html 400x300"
    )
    assert (
        "./index.html\n./resources/note.txt\nOpen daily" in seen["shell_log"] and "404" in seen["console_log"]
    )
    assert seen["screenshot"].shape == (300, 400, 3) and "Leaf and Kettle" in seen["files"]
    assert (reward, ended) == (0, False) and seen in env.observation_space
    assert "heading" not in str([info, chat_messages(seen)[0]["content"][-2:]])
    state = pickle.loads(pickle.dumps(env.unwrapped.state()))
    assert env.get_wrapper_attr("score")(state, ["SUBMIT"]) == [0.5]
    _, reward, ended, _, info = env.step(f"{PRICES}SUBMIT")
    assert (reward, ended, info["vs"], info["fs"], info["cases"][0]["verdict"]) == (1, True, 1, 1, "pass")


def test_a_site_scores_the_same_under_headings_as_under_bare_names(make):
    env = make(L2, tasks=None, split="test")
    env.reset(seed=0, options={"task": 0})
    clean, number = env.unwrapped.oracle_action(), itertools.count(1)
    headed = re.sub(r"(?m)^File: (.*)", lambda line: f"### Page {next(number)} ({line[1]})", clean)
    assert next(number) > 3
    seen, reward, ended, _, info = env.step(f"{headed.rstrip()} (hands the site in)")
    assert (reward, ended, info["applied"], seen["feedback"]) == (1, True, True, "")


def test_a_note_on_an_applied_answer_costs_nothing(begun):
    env = begun(invalid_penalty=0.25)
    seen, reward, _, _, info = env.step(f"{HOME}a.css\n```\na {{}}\n```\nAnd:\n```js\ngo()\n```")
    assert (reward, info["applied"]) == (0, True)
    assert "Nothing loads a.css" in seen["feedback"] and "`go()` was not used" in seen["feedback"]
    linking = "SHELL echo '<link rel=stylesheet href=b.css>' >> index.html"
    assert env.step(f"b.css\n```\nb {{}}\n```\n{linking}")[0]["feedback"] == ""


def test_commands_take_effect_in_order(begun):
    env, write = begun(), "SHELL cat > a.txt <<'EOF'\n{}\nEOF\n".format
    seen = env.step(
        f"{HOME}SHELL rm -f a.txt\n{write('one $x')}SHELL mv a.txt b.txt\n{write('two')}SHELL cat ?.txt"
    )[0]
    assert "two\none $x\n" in seen["shell_log"] and seen["feedback"] == ""
    assert (
        "c.txt was written, and then `rm c.txt`"
        in env.step("SHELL rm c.txt\nc.txt\n```\nc\n```")[0]["feedback"]
    )
    seen, *_, info = env.step("SHELL rm b.txt\nSHELL cat > index.html <<EOF\n<p>\nEOF")
    assert not info["applied"] and "one $x" in seen["files"]


def test_a_preview_that_hangs_is_waited_out_once(begun, monkeypatch):
    env = begun()
    env.step(HOME)
    monkeypatch.setattr("web2code_gym.browser.live.window._HANG_SECONDS", 3)
    monkeypatch.setattr("web2code_gym.browser.live.window._LOAD_SECONDS", 1)
    visitor = env.unwrapped.core.verifier.visitor
    visits, visit = [], visitor.visit
    monkeypatch.setattr(visitor, "visit", lambda *args: (visits.append(args), visit(*args))[1])
    observation, *_ = env.step(whole_files({"index.html": "<html><script>for (;;);</script></html>"}))
    assert observation["console_log"] == "The page did not finish rendering in time."
    assert len(visits) == 1


def test_three_sites_that_do_not_start_end_it_with_0(begun):
    env = begun()
    steps = [
        env.step(answer)
        for answer in (f"{HOME}start.sh\n```\necho no luck; exit 1\n```\nSUBMIT", "SUBMIT", "SUBMIT")
    ]
    assert [step[1:3] for step in steps] == [(0, False), (0, False), (0, True)]
    assert "no luck" in steps[0][0]["deploy_log"] and "did not start" in steps[0][0]["feedback"]
    assert not steps[-1][4]["deployed"] and steps[-1][4]["cases"][0]["verdict"] == "blocked"
    assert "ended with status 1" in steps[-1][4]["stopped"] in steps[0][0]["feedback"]


def test_the_instruction_names_the_programs_the_packages_and_the_limits(make, data_set):
    told = make(L2, tasks=data_set, sandbox={"start_seconds": 45}).reset()[0]["instruction"]
    assert re.search(r"Node \d+ with npm.* Python 3\.\d+ .* 45 s .* no network", told)
    assert {"vite 4/5/6/7", "express 4/5", "flask", "uvicorn"} <= set(re.split("[,:] ", told))


def test_gains_add_up_to_the_score_at_the_last_step(begun):
    env = begun(gain=True, steps=3, invalid_penalty=0.25)
    assert [env.step(answer)[1:3] for answer in (HOME, "garbage", PRICES)] == [
        (0.5, False),
        (-0.25, False),
        (0.5, True),
    ]


def test_a_judge_s_failure_is_raised_and_the_step_can_be_tried_again(begun, server):
    env = begun(judge=server.playing(500, "D", retries=0))
    with pytest.raises(ModelError):
        env.step(oracle := env.unwrapped.oracle_action())
    assert env.step(oracle)[4]["vs"] == 0.75


def test_a_run_reports_the_paper_s_table_and_failed_cases(data_set, tmp_path):
    for level, policy in (1, "noop"), (2, "oracle"), (3, "oracle"):
        given = "--tasks", data_set, "--out", tmp_path / str(level), "--set", "env.steps=2"
        assert web2code("eval", f"Vision2Web-L{level}-v0", "--policy", policy, *given).exit_code == 0
    assert [summary(tmp_path / "1")[name] for name in ("score", "dsr")] == [0, 0]
    assert summary(tmp_path / "2")["by_function"]["navigation"]["mean"] == summary(tmp_path / "2")["vs"] == 1
    web2code("report", *(tmp_path / level for level in "123"), "--out", tmp_path / "all")
    assert "Mean of the three levels: 0.667" in (tmp_path / "all/report.html").read_text()
    assert "did not deploy" in (tmp_path / "all/episodes/run0-0.html").read_text()


GREEDY = b"""from http.server import *
class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        hoard = []
        while "prices" in self.path:
            hoard.append(b"x" * 100_000)
            if len(hoard) == 1000:
                __import__("time").sleep(60)
        super().do_GET()
HTTPServer(("127.0.0.1", 3000), Handler).serve_forever()
"""


def test_a_site_that_is_stopped_during_its_tests_says_why_everywhere(data_set, tmp_path):
    task = shutil.copytree(data_set / "frontend/tea", tmp_path / "tea")
    Workspace(PAGES | {"start.sh": b"python server.py", "server.py": GREEDY}).write_to(
        site := tmp_path / "site"
    )
    why = "It was stopped: it used over 80 MB of memory."
    assert why in " ".join(web2code("verify", task, site, "--set", "sandbox.memory_mb=80").output.split())
    answer = whole_files({each.name: each.read_text() for each in site.iterdir()}) + "SUBMIT"
    (policy := tmp_path / "greedy.py").write_text(f"def answer(*_):\n    return {answer!r}\n")
    options = "--policy", f"{policy}:answer", "--set", "env.sandbox.memory_mb=80", "--out", tmp_path / "run"
    assert why in " ".join(web2code("eval", L2, "--tasks", task, *options).output.split())
    assert summary(tmp_path / "run")["stopped"] == {why: 1} and summary(tmp_path / "run")["dsr"] == 1
    for page in "report.html", "episodes/run0-0.html":
        assert why in (tmp_path / "run" / page).read_text()


def test_pooled_scores_count_each_case_and_each_picture_once(data_set, tmp_path):
    for name in "small", "large":
        task = shutil.copytree(data_set / "frontend/tea", tmp_path / "tasks" / name)
    failing = [{"validations": [f'The page displays "{text}"']} for text in ("Coffee", "Cocoa", "Cider")]
    (task / "workflow.json").write_text(json.dumps([WORKFLOWS[0] | {"content": failing}] * 2))
    shutil.copy(task / "prototypes/home.jpg", task / "prototypes/never.jpg")
    said = web2code(
        "eval", L2, "--tasks", task.parent, "--policy", "oracle", "--out", tmp_path / "run"
    ).output
    figures = [summary(tmp_path / "run")[name] for name in ("vs", "fs", "pooled_vs", "pooled_fs")]
    assert figures == pytest.approx([1, 1 / 2, 2 / 3, 1 / 7])
    assert "pooled VS 0.667, pooled FS 0.143" in " ".join(said.split())
    assert re.search(r"Pooled .* VS .*0\.667", (tmp_path / "run/report.html").read_text())


def test_a_resume_notices_a_changed_prompt_prototype_or_resource(data_set, tmp_path):
    task = shutil.copytree(data_set / "frontend/tea", tmp_path / "tea")
    command = (
        "eval",
        L2,
        "--tasks",
        task,
        "--policy",
        "noop",
        "--set",
        "env.steps=1",
        "--out",
        tmp_path / "run",
    )
    assert web2code(*command).exit_code == 0
    for file in (task / each for each in ("prompt.txt", "prototypes/home.jpg", "resources/note.txt")):
        file.write_bytes((before := file.read_bytes()) + b" ")
        refused = web2code(*command, "--episodes", 2)
        assert refused.exit_code == 1 and "the files of tea have changed" in " ".join(refused.output.split())
        file.write_bytes(before)
    assert "Resuming: 1 of 2" in web2code(*command, "--episodes", 2).output
