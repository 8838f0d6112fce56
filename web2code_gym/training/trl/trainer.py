"""SFT and GRPO from a config."""

import json
from collections.abc import Container
from contextlib import suppress
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig
from transformers import AutoProcessor, TrainerCallback
from transformers.trainer import TRAINER_STATE_NAME
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from web2code_gym.envs.curriculum import Curriculum
from web2code_gym.errors import ConfigError, ModelError
from web2code_gym.training.train_config import PromptedDataConfig, TrlConfig
from web2code_gym.training.trl.shared_prefixes import SharedPrefixTrainer
from web2code_gym.training.trl.tasks import TrlTasks
from web2code_gym.training.vision_cache import cache_vision_tower
from web2code_gym.validation import refuse_unknown

_CURRICULUM = "curriculum.json"


def train(config: TrlConfig, out: Path) -> None:
    """Goes on from the last whole checkpoint in `out`, and ends with the whole model in `out/model`."""
    arguments, checkpoint = trl_arguments(config, out), _last_whole_checkpoint(config, out)
    with TrlTasks(**config.model_dump(include=set(PromptedDataConfig.model_fields))) as tasks:
        if checkpoint and tasks.curriculum:
            tasks.curriculum = Curriculum(**json.loads(Path(checkpoint, _CURRICULUM).read_bytes()))
        trainer = make_trainer(config, arguments, tasks)
        with suppress(_Finished):
            trainer.train(resume_from_checkpoint=checkpoint)
    trainer.save_state()
    if config.lora:
        trainer.save_model(out / "adapter")
        if trainer.is_world_process_zero():
            # Added in bfloat16, a small update would be rounded away.
            exact = trainer.accelerator.unwrap_model(trainer.model).to("cpu", torch.float32)
            exact.merge_and_unload().save_pretrained(out / "model")
            trainer.processing_class.save_pretrained(out / "model")
    else:
        trainer.save_model(out / "model")


def _last_whole_checkpoint(config: TrlConfig, out: Path) -> str | None:
    """Transformers would take the latest, also if Ctrl-C or a full disk has cut it short."""
    written_last = _CURRICULUM if config.curriculum else TRAINER_STATE_NAME
    whole = {}
    for folder in out.glob("checkpoint-*"):
        with suppress(FileNotFoundError, NotADirectoryError, ValueError):
            json.loads((folder / written_last).read_bytes())
            whole[int(folder.name.partition("-")[2])] = str(folder)
    return whole[max(whole)] if whole else None


def trl_arguments(config: TrlConfig, out: Path) -> Any:
    kind = SFTConfig if config.method == "sft" else GRPOConfig
    on_gpu = torch.cuda.is_available()
    ours: dict[str, Any] = {
        "output_dir": str(out),
        "max_steps": config.steps,
        "seed": config.seed,
        "remove_unused_columns": False,
        "dataloader_num_workers": 0,
        # Rows are in random order already, and reading them in turn lets the workers draw ahead.
        "train_sampling_strategy": "sequential",
    }
    defaults = {
        "report_to": "tensorboard",
        "logging_steps": 1,
        "save_steps": 50,
        "save_total_limit": 2,
        "use_cpu": not on_gpu,
        "bf16": on_gpu,
        "activation_checkpointing": on_gpu,
        # Cutting a prompt short would part it from its pictures.
        **({"max_length": None} if config.method == "sft" else {"shuffle_dataset": False}),
    }
    try:
        if taken := config.trl.keys() & ours.keys():
            raise ValueError(f"{min(taken)} is set by web2code.")
        types = {each.name: each.type for each in fields(kind) if each.init}
        given = {_as_named_in(types, key): value for key, value in (defaults | config.trl).items()}
        refuse_unknown(given, types)
        for key, value in given.items():
            if isinstance(value, str) and types[key] in (bool, bool | None):
                raise ValueError(f"{key} is true or false, not the text {value!r}.")
        return kind(**given | ours)
    except (TypeError, ValueError) as error:
        raise ConfigError(f"trl: {error}") from None


def _as_named_in(known: Container[str], key: str) -> str:
    """Transformers 5.23 renamed an argument, and vLLM holds it to an earlier version."""
    old, new = "gradient_checkpointing", "activation_checkpointing"
    return key.replace(old, new) if new in known else key.replace(new, old)


def make_trainer(config: TrlConfig, arguments: Any, tasks: TrlTasks) -> Any:
    try:
        processor = AutoProcessor.from_pretrained(config.model, padding_side="left", **config.processor)
    except (OSError, ValueError, ImportError) as error:
        raise ModelError(f"{config.model} can't be loaded: {error}") from None
    batch = arguments.train_batch_size * arguments.gradient_accumulation_steps * arguments.world_size
    rows = max(batch * config.steps, getattr(arguments, "generation_batch_size", 1))
    given = {
        "model": config.model,
        "args": arguments,
        "processing_class": processor,
        "train_dataset": tasks.dataset(config.method, rows, short_labels=bool(config.short_labels)),
        "peft_config": config.lora
        and LoraConfig(r=config.lora.rank, lora_alpha=config.lora.alpha, target_modules=config.lora.targets),
        "callbacks": [_StopIfFinished(), _SaveCurriculum(tasks)],
    }
    if config.method == "sft":
        return SFTTrainer(**given)
    episodes = {"environment_factory": tasks.environment_factory} if config.method == "grpo-episodes" else {}
    kind = SharedPrefixTrainer if config.share_prefixes else GRPOTrainer
    try:
        trainer = kind(reward_funcs=tasks.reward, **given, **episodes)
    except ValueError as error:
        raise ConfigError(f"TRL refuses {config.model} for {config.method}: {error}") from None
    # Where weights are sharded, every process has to run every module.
    if not (trainer.is_fsdp_enabled or trainer.is_deepspeed_enabled):
        cache_vision_tower(trainer.model)
    return trainer


class _Finished(Exception):
    """The checkpoint has been loaded, and holds all the steps."""


class _StopIfFinished(TrainerCallback):
    """A resumed trainer would take one more step before it counts them."""

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.global_step >= args.max_steps:
            raise _Finished


class _SaveCurriculum(TrainerCallback):
    def __init__(self, tasks: TrlTasks) -> None:
        self._tasks = tasks

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._tasks.curriculum and state.is_world_process_zero:
            file = Path(args.output_dir, f"checkpoint-{state.global_step}", _CURRICULUM)
            file.write_text(json.dumps(asdict(self._tasks.curriculum)))
