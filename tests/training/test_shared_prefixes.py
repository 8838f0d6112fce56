"""Shared prefixes and the vision cache change only the cost of GRPO. On a tiny random SmolVLM."""

import pytest
import torch
from models.small_model import download
from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor
from transformers.models.idefics3.modeling_idefics3 import Idefics3VisionEmbeddings

from web2code_gym import ConfigError
from web2code_gym.training.train_config import TrlConfig
from web2code_gym.training.trl import TrlTasks, trainer
from web2code_gym.training.trl.prefix_tree import PrefixTree

TILE = {"longest_edge": 128}
PROCESSOR = {"do_image_splitting": False, "size": TILE, "max_image_size": TILE}
TRL = {"per_device_train_batch_size": 6, "num_generations": 3, "max_completion_length": 5}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    torch.set_num_threads(1)
    folder, config = tmp_path_factory.mktemp("smolvlm"), AutoConfig.from_pretrained(download())
    source = AutoProcessor.from_pretrained(download(), **PROCESSOR)
    tokenizer = source.tokenizer.train_new_from_iterator(["<div class=color: px; margin"], 400)
    processor = type(source)(source.image_processor, tokenizer, 4, source.chat_template)
    config.image_token_id = tokenizer.convert_tokens_to_ids("<image>")
    config.pad_token_id = config.text_config.pad_token_id = tokenizer.pad_token_id
    config.vocab_size = config.text_config.vocab_size = len(tokenizer)
    # Large weights, so that what a token attends to shows in what it predicts.
    small = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "initializer_range": 0.5}
    config.text_config.update(small | {"num_hidden_layers": 2, "head_dim": 8, "num_key_value_heads": 1})
    config.vision_config.update(small | {"num_hidden_layers": 1})
    torch.manual_seed(0)
    AutoModelForImageTextToText.from_config(config, dtype=torch.float32).save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def tasks(shop_tasks):
    env = {"tasks": shop_tasks, "excerpt": 200, "turns": 2}
    with TrlTasks(env=env, prompt={"difference": 4, "brief": True}) as opened:
        yield opened


@pytest.fixture
def grpo(model, tasks, tmp_path):
    def make(share, targets=".*text_model.*_proj", **trl):
        given = {"lora": {"targets": targets}, "share_prefixes": share, "trl": TRL | trl}
        config = TrlConfig(version=1, method="grpo", model=str(model), steps=1, **given)
        torch.manual_seed(0)
        return trainer.make_trainer(config, trainer.trl_arguments(config, tmp_path), tasks)

    return make


def group_rows(tasks):
    """The last two groups have one text and different pictures."""
    first, second = (tasks.dataset("grpo")[row] for row in (0, 1))
    return [*[first] * 3, *[second] * 3, *[second | {"images": first["images"]}] * 3]


@pytest.fixture
def encoded(monkeypatch):
    """How many tiles each pass of the vision tower had."""
    counts, forward = [], Idefics3VisionEmbeddings.forward

    def counted(self, pixel_values, patch_attention_mask):
        counts.append(len(pixel_values))
        return forward(self, pixel_values, patch_attention_mask)

    monkeypatch.setattr(Idefics3VisionEmbeddings, "forward", counted)
    return counts


def test_a_tree_holds_a_shared_beginning_once_and_hides_other_branches():
    tree = PrefixTree([[7, 8, 9], [7, 8, 5], [7]], ["a", "a", "b"])
    inputs = tree.inputs(2, torch.float32)
    assert inputs["input_ids"].tolist() == [[9, 5, 7]] and inputs["position_ids"].tolist() == [[2, 2, 0]]
    seen = (inputs["attention_mask"][0, 0] == 0).tolist()
    assert seen == [[1, 1, 1, 0, 0], [1, 1, 0, 1, 0], [0, 0, 0, 0, 1]]


def test_the_gradient_is_that_of_plain_trl(grpo, tasks, monkeypatch):
    shared = grpo(True, temperature=0.7)
    monkeypatch.setattr(trainer, "cache_vision_tower", lambda model: None)
    plain = grpo(None, temperature=0.7)
    batch = shared._generate_and_score_completions(group_rows(tasks))
    # Answers that are equal, that begin alike, and that end early.
    batch["completion_ids"][1] = batch["completion_ids"][0]
    batch["completion_ids"][2:7, :2] = batch["completion_ids"][0, :2]
    batch["completion_mask"][4, 3:] = 0
    batch["advantages"] = torch.linspace(-1, 2, 9)
    gradients = []
    for each in shared, plain:
        each.current_gradient_accumulation_steps = 1
        each.compute_loss(each.model.train(), batch).backward()
        gradients.append(torch.cat([p.grad.flatten() for p in each.model.parameters() if p.requires_grad]))
    assert (gradients[0] - gradients[1]).norm() < 1e-3 * gradients[1].norm()
    assert shared._metrics["train"]["entropy"] == pytest.approx(plain._metrics["train"]["entropy"], rel=1e-4)


def test_near_temperature_zero_the_answers_are_those_of_plain_trl(grpo, tasks):
    shared, plain = (grpo(share, temperature=1e-5) for share in (True, None))
    rows = group_rows(tasks)
    expected = plain._generate_and_score_completions(rows)["completion_ids"].tolist()
    assert expected[3] != expected[6]
    assert shared._generate_and_score_completions(rows)["completion_ids"].tolist() == expected
    shared.eos_token_ids = [end := expected[0][1]]
    batch = shared._generate_and_score_completions(rows)
    answers = [
        ids[mask == 1].tolist()
        for ids, mask in zip(batch["completion_ids"], batch["completion_mask"], strict=True)
    ]
    assert answers == [each[: each.index(end) + 1] if end in each else each for each in expected]


def test_the_answers_of_a_group_are_sampled_apart(grpo, tasks):
    answers = grpo(True)._generate_and_score_completions(group_rows(tasks))["completion_ids"]
    assert len(answers[:3].unique(dim=0)) == 3


@pytest.mark.parametrize(
    ("share", "targets", "passes"),
    [(True, ".*text_model.*_proj", [2]), (None, ".*text_model.*_proj", [2]), (True, "all-linear", [2, 2])],
)
def test_only_a_frozen_tower_reads_each_picture_once_in_a_step(grpo, encoded, share, targets, passes):
    grpo(share, targets).train()
    assert encoded == passes


@pytest.mark.parametrize("setting", [{"top_p": 0.9}, {"top_k": 5}, {"repetition_penalty": 1.1}])
def test_sampling_settings_that_would_be_ignored_are_refused(grpo, setting):
    with pytest.raises(ConfigError, match=f"leave out trl.{min(setting)}"):
        grpo(True, **setting)
