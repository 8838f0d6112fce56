import hashlib
import shlex
import shutil
import subprocess
from random import Random

import datasets
import pytest
from running import MACRO, MICRO, command, config, logged_episodes, results, summary, web2code

from web2code_gym import RunError
from web2code_gym.envs.registry import env_config, find_core
from web2code_gym.training.rollouts.runner import roll_out
from web2code_gym.training.runs.log import Run, writing_run


def play(tasks, out, *more):
    return web2code("eval", MICRO, "--policy", "random", "--tasks", tasks, "--out", out, *more)


@pytest.fixture(scope="module")
def finished(shop_tasks, tmp_path_factory):
    return roll_out(config(shop_tasks), tmp_path_factory.mktemp("run")).folder


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def test_it_records_versions_and_names_files_by_their_hash(finished, browser):
    run = Run(finished)
    assert run.starts[0].chromium == browser.about().version and run.starts[0].package
    files = list(finished.glob("blobs/*/*"))
    assert files and all(
        hashlib.sha256(each.read_bytes()).hexdigest().startswith(each.stem) for each in files
    )


def test_a_log_cut_anywhere_keeps_its_whole_lines(finished, copy):
    whole, header = (finished / "log.jsonl").read_bytes(), Run(finished).header
    for cut in [0, 9, whole.index(b"\n"), *Random(0).sample(range(len(whole)), 40)]:
        (copy / "log.jsonl").write_bytes(whole[:cut])
        kept = logged_episodes(copy)
        with writing_run(copy, header) as log:
            assert sorted(log.finished) == kept
        assert sorted(Run(copy).offsets) == kept and (copy / "log.jsonl").read_bytes().endswith(b"\n")


def test_the_same_command_finishes_a_cut_run_even_with_its_tasks_moved(finished, copy, shop_tasks, tmp_path):
    whole = (finished / "log.jsonl").read_bytes()
    (copy / "log.jsonl").write_bytes(whole[: len(whole) * 2 // 3])
    result = play(shutil.copytree(shop_tasks, tmp_path / "moved"), copy)
    assert "Resuming: 2 of 4" in result.output and results(copy) == results(finished)
    assert logged_episodes(copy) == [0, 1, 2, 3]


def test_a_disk_that_fills_up_loses_no_finished_episode(finished, shop_tasks, tmp_path):
    """A file system of its own, with room for some of the episodes, is copied out once it is full."""
    small, kept = tmp_path / "small", tmp_path / "kept"
    small.mkdir()
    room = sum(file.stat().st_blocks * 512 for file in finished.glob("blobs/*/*")) * 3 // 4
    one_by_one = "--set", "resources.in_flight=1"
    played = command("eval", MICRO, "--policy", "random", "--tasks", shop_tasks, "--out", small, *one_by_one)
    sandbox = ["bwrap", "--dev-bind", "/", "/", "--size", str(room), "--tmpfs", small]
    script = f"{shlex.join(played)}; cp -r {shlex.join(map(str, (small, kept)))}"
    said = subprocess.run([*sandbox, "sh", "-c", script], capture_output=True, text=True).stderr
    assert "No space left" in said and "Traceback" not in said
    assert 0 < len(logged_episodes(kept)) < len(logged_episodes(finished))
    assert play(shop_tasks, kept).exit_code == 0 and results(kept) == results(finished)
    assert all(
        hashlib.sha256(each.read_bytes()).hexdigest()[:32] == each.stem for each in kept.glob("blobs/*/*")
    )


@pytest.mark.parametrize(
    ("env_id", "arguments", "revision"),
    [
        (MICRO, {}, 1),
        (MICRO, {"reward": "guarded"}, 2),
        (MICRO, {"reward": "math:fabs"}, 2),
        (MACRO, {}, 2),
        (MACRO, {"judge": {"model": "m", "base_url": "http://127.0.0.1:9/v1"}}, 1),
        ("Vision2Web-L2-v0", {}, 2),
    ],
)
def test_the_revision_follows_what_scores_the_run(env_id, arguments, revision):
    assert find_core(env_id).revision(env_config(env_id, arguments)) == revision


def test_a_log_without_a_revision_is_of_the_first_and_one_that_mixes_two_says_so(copy, shop_tasks):
    log = copy / "log.jsonl"
    whole = log.read_text()
    assert whole.count('"revision":1,') == 1
    log.write_text(whole.replace('"revision":1,', ""))
    assert play(shop_tasks, copy, "--episodes", 5).exit_code == 0 and Run(copy).revisions == {1}
    log.write_text(log.read_text().replace('"revision":1,', '"revision":7,'))
    assert "mixes revisions" in web2code("report", copy).output
    assert "revision 7" in play(shop_tasks, copy, "--episodes", 6).output


def test_more_episodes_extend_it(finished, copy, shop_tasks):
    assert play(shop_tasks, copy, "--episodes", 5).exit_code == 0
    assert results(copy)[:4] == results(finished) and summary(copy)["episodes"] == 5


@pytest.mark.parametrize(
    ("change", "message"),
    [(["--seed", 1], "seed was 0 and is now 1"), (["--reward", "guarded"], "env.reward was 'paper'")],
)
def test_a_different_run_is_refused_and_left_alone(finished, copy, shop_tasks, change, message):
    result = play(shop_tasks, copy, *change)
    assert result.exit_code == 1 and message in result.output
    assert (copy / "log.jsonl").read_bytes() == (finished / "log.jsonl").read_bytes()


@pytest.mark.parametrize(
    ("name", "content"), [("notes.txt", "mine"), ("log.jsonl", "mine"), ("log.jsonl", "{}\n")]
)
def test_a_folder_of_other_files_is_refused(shop_tasks, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert play(shop_tasks, tmp_path).exit_code == 1
    assert [each.read_text() for each in tmp_path.iterdir()] == [content]


def test_one_process_writes_at_a_time(copy, shop_tasks):
    with writing_run(copy, Run(copy).header):
        assert "Another process" in play(shop_tasks, copy).output


def test_a_log_that_an_editor_has_saved_reads_the_same(finished, copy):
    text = (finished / "log.jsonl").read_text()
    (copy / "log.jsonl").write_text(text + "\n", encoding="utf-8-sig", newline="\r\n")
    assert results(copy) == results(finished)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version":1', '"version":2', "Upgrade"),
        ('"steps":[', '"steps":', "Line 3"),
        ('"env_id"', '"id"', "not a run log"),
        ('"operators":["', '"operators":[7,"', "Line 3"),
        ('"score":', '"mark":', "no score"),
        ('"inbox":', '"inbox":[],"was":', "Line 3"),
        ('"reward":0', '"reward":Infinity,"was":0', "Line 3"),
        ('.txt"', '.jpg"', "Line 3"),
    ],
)
def test_a_newer_or_damaged_log_says_so(copy, old, new, message):
    (copy / "log.jsonl").write_text((copy / "log.jsonl").read_text().replace(old, new, 1))
    with pytest.raises(RunError, match=message):
        Run(copy)


def test_no_key_lands_in_the_folder(server, shop_tasks, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-of-the-policy")
    server.playing("Mine is sk-of-the-policy", "no patch", 401)
    judge = f"env.judge={{model: j, base_url: '{server.url}', api_key: sk-of-the-judge}}"
    options = ["--set", judge, "--set", "env={difficulty: easy, turns: 1}", "--set", "resources.in_flight=1"]
    out = tmp_path / "run"
    result = web2code(
        "eval",
        MACRO,
        "--policy",
        "m",
        "--base-url",
        server.url,
        "--tasks",
        shop_tasks,
        "--out",
        out,
        *options,
    )
    assert "Bearer sk-of-the-policy" in server.keys and summary(out)["episodes"] and summary(out)["errors"]
    assert (
        not any(b"sk-of-the" in each.read_bytes() for each in out.rglob("*.*"))
        and "sk-of" not in result.output
    )


def test_scoring_again_equals_playing_with_that_reward(finished, shop_tasks, tmp_path):
    assert web2code("rescore", finished, "--reward", "guarded", "--out", tmp_path / "again").exit_code == 0
    play(shop_tasks, tmp_path / "direct", "--reward", "guarded")
    assert results(tmp_path / "again") == results(tmp_path / "direct") != results(finished)


def test_scoring_again_refuses_what_would_be_another_episode(finished, copy, tmp_path):
    result = web2code("rescore", finished, "--set", "env.history=golden", "--out", tmp_path / "again")
    assert result.exit_code == 1 and "env.history would change" in result.output
    state = Run(copy).episode(0).steps[1].state
    (copy / "log.jsonl").write_text((copy / "log.jsonl").read_text().replace(state, "0" * len(state)))
    result = web2code("rescore", copy, "--out", tmp_path / "again")
    assert "does not unfold" in result.output and logged_episodes(tmp_path / "again") == [1, 2, 3]


def test_good_answers_become_a_data_set(finished, shop_tasks, tmp_path):
    assert "Lower --min-reward" in web2code("export", finished, "--out", tmp_path / "sft").output
    run = roll_out(config(shop_tasks, policy="oracle", episodes=1), tmp_path / "oracle")
    assert web2code("export", run.folder, "--out", tmp_path / "sft").exit_code == 0
    rows = datasets.load_dataset(
        "imagefolder", data_dir=str(tmp_path / "sft"), cache_dir=str(tmp_path / "hf")
    )["train"]
    assert [row["completion"][0]["content"][0]["text"] for row in rows] == [
        s.answer for s in run.episode(0).steps
    ]
    assert [picture.size for picture in rows[0]["images"]] == [(1280, 720)] * 2
    assert [part["type"] for part in rows[0]["prompt"][0]["content"]].count("image") == 2


@pytest.mark.parametrize(
    ("env_id", "name"),
    [(MACRO, "judge"), (MACRO, "caption"), ("Vision2Web-L2-v0", "judge"), ("Vision2Web-L2-v0", "agent")],
)
def test_a_stored_endpoint_has_no_key_and_takes_the_variables_when_it_is_read(monkeypatch, env_id, name):
    endpoint = {"model": "m", "base_url": "http://127.0.0.1:9/v1", "api_key": "the first key"}
    stored = env_config(env_id, {name: endpoint}).stored()
    monkeypatch.setenv("OPENAI_API_KEY", "the second key")
    assert "api_key" not in stored[name]
    assert getattr(env_config(env_id, stored), name).api_key.get_secret_value() == "the second key"
