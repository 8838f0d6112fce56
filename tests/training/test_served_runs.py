"""What a server sends, from the request to the log, the terminal and a second scoring."""

import json
from collections import Counter

import pytest
from running import MICRO, config, results, summary, web2code
from scripted import choice

from web2code_gym.envs.debug.commands import read_action
from web2code_gym.envs.repair.reporting import RepairMetrics
from web2code_gym.envs.sites.reporting import SiteMetrics
from web2code_gym.errors import PatchError
from web2code_gym.tools.report.causes import Cause, cause_of, warnings_for
from web2code_gym.training.rollouts.runner import roll_out
from web2code_gym.training.runs.log import Run
from web2code_gym.training.runs.records import Step

PATCH = "<<<<<<< SEARCH\n</body>\n=======\n<p>New</p></body>\n>>>>>>> REPLACE\n"
CALL = {"function": {"name": "edit", "arguments": "{}"}}


@pytest.fixture
def play(server, shop_tasks, tmp_path):
    def played(*script, env_id=MICRO, more=("--tasks", shop_tasks)):
        server.playing(*script)
        served = "--policy", "m", "--base-url", server.url, "--episodes", 1
        return web2code("eval", env_id, *served, "--out", tmp_path / "run", *more)

    return played


def steps(folder):
    return [step.model_dump(exclude={"timings", "pictures"}) for step in Run(folder).episode(0).steps]


def test_an_aborted_answer_is_an_error_and_is_played_again(play, tmp_path):
    result = play(choice(PATCH, "abort"))
    assert result.exit_code == 1 and "finish_reason 'abort'" in result.output
    assert [summary(tmp_path / "run")[key] for key in ("episodes", "errors", "score")] == [0, 1, None]
    result = play(choice("", "error"), PATCH)
    assert result.exit_code == 0 and "Warning" not in result.output
    assert summary(tmp_path / "run")["outcomes"]["applied"] == 3


def test_an_overflow_counts_in_the_mean_as_an_empty_patch(play, shop_tasks, tmp_path):
    result = play((422, b'{"error": "`inputs` must have less than 8192 tokens. Given: 9000"}'))
    idle = roll_out(config(shop_tasks, policy="noop", episodes=1), tmp_path / "noop").folder
    assert result.exit_code == 0 and "Warning" not in web2code("report", idle).output
    figures = [
        [summary(run)[key] for key in ("episodes", "errors", "score", "reward")]
        for run in (tmp_path / "run", idle)
    ]
    assert figures[0] == figures[1] and summary(tmp_path / "run")["outcomes"]["overflow"] == 3


def test_all_of_a_reply_is_logged_and_scored_again_alike(play, tmp_path):
    odd = {"logprobs": {"content": [{"logprob": -float("inf")}]}}
    result = play(
        choice(f"{PATCH}No, wait", "length") | odd,
        choice(f"{PATCH}That adds", "length", reasoning_content="Hm."),
        choice(None, "tool_calls", refusal="No.", tool_calls=[CALL]),
    )
    draft, final, refusal = logged = steps(tmp_path / "run")
    assert (draft["answer"], draft["draft"], draft["info"]["applied"]) == (f"{PATCH}No, wait", True, False)
    assert (final["reasoning"], final["draft"], final["info"]["applied"]) == ("Hm.", False, True)
    assert (refusal["refusal"], refusal["tool_calls"]) == ("No.", (CALL["function"],))
    assert "2 of 3 answers did not apply" in result.stderr
    assert web2code("rescore", tmp_path / "run", "--out", tmp_path / "again").exit_code == 0
    assert steps(tmp_path / "again") == logged


def test_a_cut_off_answer_that_an_older_log_applied_is_scored_again_as_it_was(play, tmp_path):
    play(choice(PATCH, "length", reasoning="Hm."))
    *start, episode = map(json.loads, (log := tmp_path / "run" / "log.jsonl").read_text().splitlines())
    for step in episode["steps"]:
        del step["draft"], step["reasoning"], step["refusal"], step["tool_calls"]
    log.write_text("".join(json.dumps(each) + "\n" for each in (*start, episode)))
    assert web2code("rescore", tmp_path / "run", "--out", tmp_path / "again").exit_code == 0
    assert results(tmp_path / "again") == results(tmp_path / "run")


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (choice("First I", "length"), "sampling.max_tokens"),
        ((400, {"code": "context_length_exceeded"}), "env.excerpt"),
        (choice("I will edit it.", "tool_calls", tool_calls=[CALL]), "called a tool"),
        (choice(None, refusal="No."), "refusal"),
        (choice(None, reasoning=PATCH), "reasoning parser"),
        ("It looks fine.", "held no patch"),
        (PATCH.replace("</body>", "not in the page", 1), "could not be applied"),
    ],
)
def test_the_terminal_names_the_commonest_cause(play, shop_tasks, reply, advice):
    result = play(reply, more=("--tasks", shop_tasks, "--set", "env.turns=1"))
    [warning] = [line for line in result.stderr.splitlines() if line.startswith("Warning")]
    assert result.exit_code == 0 and "1 of 1 answers did not apply" in warning and advice in warning


def test_a_site_takes_no_command_from_a_draft(play, tmp_path):
    script = choice("SHELL echo hello\nSUBMIT\nNo, wait", "length"), "It looks fine."
    result = play(*script, env_id="Vision2Web-L1-v0", more=("--set", "env.steps=3"))
    assert [step["info"]["applied"] for step in steps(tmp_path / "run")] == [False] * 3
    assert "Of these, 2 held no patch" in result.stderr


def test_prose_in_debugging_is_no_patch_and_not_a_bad_one():
    with pytest.raises(PatchError) as refusal:
        read_action("It looks fine.", {})
    said = {"answer": "It looks fine.", "feedback": str(refusal.value), "finish": "stop"}
    assert cause_of(Step.model_construct(**said)) == Cause.NO_PATCH


def test_half_is_not_most_but_overflow_is_always_named():
    assert warnings_for(Counter({Cause.NO_PATCH: 5}), 10, smaller=RepairMetrics.shorter_prompt) == []
    most, overflow = warnings_for(
        Counter({Cause.OVERFLOW: 1, Cause.CUT_OFF: 5}), 10, smaller=SiteMetrics.shorter_prompt
    )
    assert most.startswith("6 of 10 answers did not apply. Of these, 5 stopped")
    assert overflow.startswith("1 of 10") and "prompt.max_pixels" in overflow
