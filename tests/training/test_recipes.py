from pathlib import Path

import pytest
from running import web2code

from web2code_gym.training.recipe import TrlRecipe, read_recipe
from web2code_gym.training.trl.trainer import trl_arguments

CONFIGS = Path(__file__).parents[2] / "configs"
RECIPES = sorted(file for file in CONFIGS.iterdir() if "\nmethod:" in file.read_text())


@pytest.mark.parametrize("file", RECIPES, ids=lambda file: file.stem)
def test_a_config_is_valid_and_makes_garbage_the_worst_answer(file, tmp_path):
    recipe = read_recipe(file, {})
    assert (recipe.settings().reward, recipe.settings().invalid_penalty) == ("guarded", 1)
    if isinstance(recipe, TrlRecipe):
        assert trl_arguments(recipe, tmp_path).max_steps == recipe.steps


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("smoke-ppo", "stpes=1", "Did you mean 'steps'?"),
        ("smoke-ppo", "ppo.learning_rte=1", "Did you mean 'learning_rate'?"),
        ("smoke-ppo", "env.dificulty=easy", "Did you mean 'difficulty'?"),
        ("smoke-ppo", "env_id=MTWeb2Code-macro-v0", "only MTWeb2Code-micro-v0"),
        ("smoke-ppo", "curriculum={}", "sets env.difficulty itself"),
        ("smoke-ppo", "prompt.blank=true", "unknown key 'prompt'"),
        ("smoke-ppo", "game.budget=3", "no effect on ppo"),
        ("smoke-grpo", "prompt.history=full", "unknown key 'history'"),
        ("smoke-sft", "lora.rnak=4", "Did you mean 'rank'?"),
        ("smoke-grpo", "trl.num_generation=4", "Did you mean 'num_generations'?"),
        ("smoke-grpo", "trl.max_steps=4", "set by web2code"),
        ("smolvlm-sft", "trl.use_vllm=true", "on to vLLM"),
        ("captions", "seed=0", "is not a training config"),
    ],
)
def test_a_wrong_config_is_refused_by_name(tmp_path, name, change, message):
    result = web2code("train", CONFIGS / f"{name}.yaml", "--out", tmp_path, "--set", change)
    assert result.exit_code == 1 and message in result.output


def test_no_token_is_stored_with_a_run(tmp_path):
    secrets = "trl.hub_token", "trl.model_init_kwargs.token", "processor.token"
    sets = [f"--set={name}=hush" for name in secrets]
    web2code("train", CONFIGS / "smoke-sft.yaml", "--out", tmp_path, "--set=trl.unknown=1", *sets)
    assert "hush" not in (tmp_path / "recipe.json").read_text()
