"""Every TRL trainer, for real, on a tiny model."""

import asyncio
import json
import re
import runpy
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import bakery
import pytest
import torch
import yaml
from running import web2code
from safetensors.torch import load_file
from samples import SHOP
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from training import tiny_model
from transformers import AutoProcessor, Qwen3VLForConditionalGeneration

from web2code_gym import BrowserError, ConfigError
from web2code_gym.training.rollouts.worker import Worker
from web2code_gym.training.trl import TrlTasks, rows
from web2code_gym.training.trl.rows import decode_picture

ENV = {"excerpt": 200, "turns": 2}
PROCESSOR = cache(tiny_model.processor)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return tiny_model.save_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(autouse=True)
def _tiny_processor(monkeypatch):
    torch.set_num_threads(1)
    monkeypatch.setattr(AutoProcessor, "from_pretrained", lambda *_, **__: PROCESSOR())


@pytest.fixture(scope="module")
def tasks(shop_tasks):
    with TrlTasks(env={"tasks": shop_tasks, **ENV}) as opened:
        yield opened


def oracle_of(tasks, row):
    row = tasks.dataset("grpo")[row]
    return tasks._turns.request(row["task"], row["level"], 2, with_oracle=True).result()[row["turn"]].oracle


def tool_call(patch):
    call = json.dumps({"name": "submit_patch", "arguments": {"patch": patch}})
    return f"<tool_call>\n{call}\n</tool_call>"


@pytest.fixture
def script(monkeypatch):
    """Random weights never write a patch, so they would all earn the same. Sampling alone is replaced."""

    def answer_with(*texts):
        def generate(self, input_ids, **_):
            tokenizer = PROCESSOR().tokenizer
            said = [f"{texts[row % len(texts)]}<|im_end|>" for row in range(len(input_ids))]
            ids = tokenizer(said, padding=True, padding_side="right", return_tensors="pt")["input_ids"]
            return torch.cat([input_ids, ids], 1)

        monkeypatch.setattr(Qwen3VLForConditionalGeneration, "generate", generate)

    return answer_with


def train(out, model, shop_tasks, method, *sets, **more):
    trl = {"per_device_train_batch_size": 2, "learning_rate": 0.01, "optim": "sgd"}
    if method != "sft":
        trl |= {"num_generations": 2, "max_completion_length": 5000}
    recipe = {"version": 1, "method": method, "model": str(model), "steps": 1, "trl": trl, **more}
    file = out.with_suffix(".yaml")
    file.write_text(yaml.safe_dump({"env": {"tasks": str(shop_tasks), **ENV}, **recipe}))
    return web2code("train", file, "--out", out, *(part for each in sets for part in ("--set", each)))


def moved(model, out):
    before, after = (load_file(each / "model.safetensors") for each in (model, out / "model"))
    return torch.cat([(after[name] - before[name]).flatten() for name in sorted(before)])


def logged(out):
    events = EventAccumulator(str(next(out.glob("runs/*")))).Reload()
    return {tag.removeprefix("train/"): events.Scalars(tag)[-1].value for tag in events.Tags()["scalars"]}


@pytest.mark.parametrize("method", ["sft", "grpo", "grpo-episodes"])
def test_weights_change_and_the_pixels_reach_the_loss(model, shop_tasks, tasks, tmp_path, script, method):
    oracle = oracle_of(tasks, 0)
    script(*((oracle, "garbage") if method == "grpo" else (tool_call(oracle), "garbage")))
    steps = {}
    for name, blank in ("first", "false"), ("again", "false"), ("blank", "true"):
        assert train(tmp_path / name, model, shop_tasks, method, f"prompt.blank={blank}").exit_code == 0
        steps[name] = moved(model, tmp_path / name)
    assert steps["first"].any()
    assert torch.equal(steps["first"], steps["again"]) and not torch.equal(steps["first"], steps["blank"])
    if method != "sft":
        figures = logged(tmp_path / "first")
        assert figures["web2code/invalid"] == 0.5 and figures["frac_reward_zero_std"] == 0
        assert figures["web2code/no_op"] == 0 and figures["web2code/score"] > 0.5


def test_a_run_resumes_with_its_curriculum_and_refuses_another(model, shop_tasks, tmp_path, script):
    script("garbage")
    out, pacing = tmp_path / "run", {"level": 0.5, "window": 2}
    for steps in 1, 2, 2:
        assert train(out, model, shop_tasks, "grpo", f"steps={steps}", curriculum=pacing).exit_code == 0
    history = json.loads((out / "trainer_state.json").read_text())["log_history"]
    assert [each["web2code/difficulty"] for each in history if "reward" in each] == [0.375, 0.25]
    other = train(out, model, shop_tasks, "grpo", "seed=1", curriculum=pacing)
    assert other.exit_code == 1 and "seed was 0 and is now 1" in other.output


@pytest.mark.parametrize(("cut", "curriculum"), [("trainer_state.json", None), ("curriculum.json", {})])
def test_a_checkpoint_that_was_cut_short_is_passed_over(model, shop_tasks, tmp_path, script, cut, curriculum):
    script("garbage")
    assert train(tmp_path, model, shop_tasks, "grpo", "steps=1", curriculum=curriculum).exit_code == 0
    whole = (tmp_path / "checkpoint-1" / cut).stat().st_mtime_ns
    (tmp_path / "checkpoint-2").mkdir()
    (tmp_path / "checkpoint-2" / cut).write_text('{"a')
    (tmp_path / "checkpoint-3").mkdir()
    assert train(tmp_path, model, shop_tasks, "grpo", "steps=1", curriculum=curriculum).exit_code == 0
    assert (tmp_path / "checkpoint-1" / cut).stat().st_mtime_ns == whole


@pytest.mark.parametrize(
    ("reward", "produced"), [("paper", set()), ("guarded", {"guarded"}), ("strict", {"guarded", "strict"})]
)
def test_only_what_the_reward_produces_is_logged(shop_tasks, reward, produced):
    figures = {}
    with TrlTasks(env={"tasks": shop_tasks, "reward": reward, **ENV}) as tasks:
        tasks.reward(["garbage"], [0], [0], [None], log_metric=figures.__setitem__)
    assert figures.keys() == {f"web2code/{name}" for name in ("score", "invalid", "no_op", *produced)}


def test_garbage_never_beats_an_honest_try(tasks):
    row = tasks.dataset("grpo")[0]
    answers = [oracle_of(tasks, 0), "<!DOCTYPE html><html><body></body></html>", "garbage", "garbage"]
    columns = {name: [row[name]] * len(answers) for name in ("task", "turn", "level")}
    assert tasks.reward(completions=answers, **columns) == [1, -1, -1, -1]


@pytest.mark.parametrize(
    ("answer", "cut_off", "invalid"),
    [
        ("{oracle}", False, 0),
        ("{oracle}", True, 1),
        ("[THINK]{oracle}[/THINK]Nothing to do.", False, 1),
        ("[THINK]garbage[/THINK]{oracle}", True, 0),
    ],
)
def test_a_draft_earns_nothing_though_trl_strips_its_markers(
    shop_tasks, tasks, tmp_path, monkeypatch, answer, cut_off, invalid
):
    processor = tiny_model.processor()
    processor.tokenizer.add_special_tokens(
        {"extra_special_tokens": [*tiny_model.SPECIAL, "[THINK]", "[/THINK]"]}
    )
    tiny_model.random_model(processor.tokenizer).save_pretrained(tmp_path / "model")
    said = answer.replace("{oracle}", oracle_of(tasks, 0)) + ("" if cut_off else "<|im_end|>")
    ids = processor.tokenizer([said] * 2, return_tensors="pt")["input_ids"]
    monkeypatch.setattr(AutoProcessor, "from_pretrained", lambda *_, **__: processor)
    monkeypatch.setattr(
        Qwen3VLForConditionalGeneration, "generate", lambda _, input_ids, **__: torch.cat([input_ids, ids], 1)
    )
    assert train(tmp_path / "run", tmp_path / "model", shop_tasks, "grpo").exit_code == 0
    assert logged(tmp_path / "run")["web2code/invalid"] == invalid


def test_shared_prefixes_are_refused_for_another_kind_of_model(model, shop_tasks, tmp_path):
    result = train(tmp_path, model, shop_tasks, "grpo", share_prefixes=True)
    assert result.exit_code == 1 and "needs a SmolVLM model" in result.output


def test_a_grpo_step_decodes_each_picture_once(model, shop_tasks, tmp_path, script, monkeypatch):
    decoded = []
    monkeypatch.setattr(rows, "decode_picture", lambda png: decoded.append(png) or decode_picture(png))
    script("garbage")
    assert train(tmp_path, model, shop_tasks, "grpo", "trl.gradient_accumulation_steps=2").exit_code == 0
    # TRL also looks at the first row when it starts.
    assert sorted(Counter(decoded).values())[:-2] == [1] * 6 and len(decoded) <= 10


def test_a_batch_that_is_read_again_keeps_its_level_and_shares_no_prompt():
    with TrlTasks(env={"turns": 1}, curriculum={}) as paced:
        dataset = paced.dataset("grpo")
        first = dataset[[0, 0]]
        first["prompt"][0][0]["content"].clear()
        paced.curriculum.level = 0.125
        again = dataset[[0, 0]]
        assert again["level"] == [0, 0] and again["prompt"] == [first["prompt"][1]] * 2
        assert dataset[1]["level"] == 0.125


def test_sft_never_teaches_a_quote_that_the_excerpt_leaves_out(tasks, monkeypatch):
    def shows(row, patch):
        shown = "".join(block.get("text", "") for block in row["prompt"][0]["content"])
        quotes = "".join(re.findall(r"SEARCH\n(.*?)=======", patch, re.S))
        return all(line.strip() in shown for line in quotes.splitlines())

    assert not shows(tasks.dataset("grpo")[0], oracle_of(tasks, 0))
    assert all(shows(row, row["completion"][0]["content"][0]["text"]) for row in tasks.dataset("sft", 2))
    monkeypatch.setattr("web2code_gym.training.turns.Turns._teaches", lambda *_: False)
    with pytest.raises(ConfigError, match="give SFT too little"):
        tasks.dataset("sft")[0]


def play(tasks, *patches):
    async def all_at_once():
        return await asyncio.gather(*map(episode.submit_patch, patches), return_exceptions=True)

    row, episode = tasks.dataset("grpo-episodes")[0], tasks.environment_factory()
    shown = [episode.reset(**row), *asyncio.run(all_at_once())]
    return shown, tasks.reward([""], [row["task"]], [0], [None], [episode])[0]


def test_an_episode_shows_fresh_pictures_and_quitting_does_not_pay(tasks):
    oracles = [oracle_of(tasks, row) for row in (0, 1)]
    (first, second, last, beyond), reward = play(tasks, *oracles, "one too many")
    assert reward == 1 and last == beyond
    assert first[1]["image"].tobytes() != second[1]["image"].tobytes()
    assert [play(tasks, *some)[1] for some in (oracles[:1], [], ["garbage"] * 2)] == [0, -1, -1]


def test_our_fault_in_a_tool_call_is_raised_and_not_scored(tasks, monkeypatch):
    def step(*_):
        raise BrowserError("Chromium keeps failing")

    monkeypatch.setattr(Worker, "step", step)
    monkeypatch.setattr("web2code_gym.training.rollouts.pool.RESTART_SECONDS", 0)
    with pytest.raises(BrowserError):
        play(tasks, "anything")


@pytest.mark.parametrize("name", ["trl_sft", "trl_grpo", "trl_grpo_episodes"])
def test_an_example_trains(model, tmp_path, monkeypatch, script, name):
    file = Path(__file__).parents[2] / "examples" / f"{name}.py"
    script("garbage")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [name, str(model), "1"])
    runpy.run_path(str(file))
    assert list(tmp_path.glob("runs/*/checkpoint-1/model.safetensors"))


def test_a_whole_page_is_trained_on(model, shop_tasks, tmp_path, script):
    script(SHOP, "garbage")
    page = {"env_id": "Web2Code-page-v0", "env": {"tasks": str(shop_tasks)}}
    assert train(tmp_path / "run", model, shop_tasks, "grpo", **page).exit_code == 0
    figures = logged(tmp_path / "run")
    assert moved(model, tmp_path / "run").any() and figures["web2code/strict"] == pytest.approx(0.5)


def test_a_bug_is_trained_on_in_one_answer_or_with_tools(model, shop_tasks, tmp_path, script):
    folder, mend = str(bakery.write_tasks(tmp_path / "tasks")), bakery.block("site.css", "#1e50b0", "#b03a1e")
    script(mend, "garbage")
    debug = {"env_id": bakery.DEBUG, "env": {"tasks": folder, "operators": ["token"], "steps": 1}}
    assert train(tmp_path / "run", model, shop_tasks, "grpo", **debug).exit_code == 0
    assert moved(model, tmp_path / "run").any() and logged(tmp_path / "run")["reward"] == pytest.approx(0.45)
    with TrlTasks(bakery.DEBUG, env={"tasks": folder, "operators": ["token"]}) as tasks:
        shown, reward = play(tasks, "READ site.css\nSCREENSHOT own", mend)
    assert (
        reward == 1 and "#1e50b0" in str(shown[1]) and [each["type"] for each in shown[1]].count("image") == 1
    )


def test_a_site_is_trained_on_in_one_answer_or_in_several():
    with TrlTasks("Vision2Web-L1-v0") as sites:
        oracle, row = oracle_of(sites, 0), sites.dataset("grpo")[0]
        files = oracle.removesuffix("SUBMIT\n")
        assert len(row["images"]) == 3
        assert sites.reward([files, "garbage"], [row["task"]] * 2, [0, 0], [None] * 2) == [1, -0.1]
        shown, reward = play(sites, files, "SUBMIT")
    assert reward == 1 and [block["type"] for block in shown[1]].count("image") == 1
