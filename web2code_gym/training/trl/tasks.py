"""Tasks for TRL: rows are drawn and answers scored on the rollout workers."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, Self

from web2code_gym.envs.core import Transition
from web2code_gym.envs.curriculum import Curriculum, success
from web2code_gym.envs.registry import env_spec
from web2code_gym.extras import require
from web2code_gym.training.policies.decoding import AnswerDecoder
from web2code_gym.training.train_config import PromptedDataConfig
from web2code_gym.training.trl.episode import ToolEpisode
from web2code_gym.training.trl.rows import Block, Method, Rows
from web2code_gym.training.turns import Turns
from web2code_gym.validation import validated
from web2code_gym.workspace.reasoning import mark_cut_off

Log = Callable[[str, float], None]
Step = Transition[Any]
_TASKS_KEPT = 512


class TrlTasks:
    """`settings` are these keys of a training config: env, prompt, resources, curriculum and seed."""

    def __init__(self, env_id: str = "MTWeb2Code-micro-v0", **settings: Any) -> None:
        require("trl", "trl")
        config = validated(PromptedDataConfig, {"env_id": env_id, **settings})
        self.curriculum = Curriculum(**config.curriculum.model_dump()) if config.curriculum else None
        self._turns = Turns(
            env_spec(env_id, config.env_config()), config.prompt, config.seed, config.resources, _TASKS_KEPT
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._turns.pool.close()

    def dataset(self, method: Method, rows: int = 100_000, *, short_labels: bool = False) -> Any:
        """A `datasets.Dataset`. Rows are drawn when they are read, or ahead of that if read in order."""
        from datasets import Dataset

        if method not in ("sft", "grpo", "grpo-episodes"):
            raise ValueError(f"There is no method {method!r}. There are: sft, grpo, grpo-episodes.")
        if method != "sft":
            from web2code_gym.training.trl import vllm_prompts

            vllm_prompts.install()
        drawn = Rows(
            self._turns, method, lambda: self.curriculum.level if self.curriculum else None, short_labels
        )
        return Dataset.from_dict({"row": range(rows)}).with_transform(drawn)

    def environment_factory(self) -> ToolEpisode:
        return ToolEpisode(self._turns)

    def reward(
        self,
        completions: Sequence[Any],
        task: Sequence[int],
        turn: Sequence[int],
        level: Sequence[float | None],
        environments: Sequence[ToolEpisode] | None = None,
        log_metric: Log = lambda name, value: None,
        completion_ids: Sequence[Sequence[int]] | None = None,
        **_: Any,
    ) -> list[float]:
        if environments:
            return self._pay_episodes(environments, level, log_metric)
        questions = list(zip(task, turn, level, strict=True))
        steps = self._score(questions, _answers(completions, completion_ids, log_metric))
        self._report(steps, list(zip(steps, level, strict=True)), log_metric)
        return [each.reward for each in steps]

    def _score(self, questions: list[tuple[int, int, float | None]], answers: list[str]) -> list[Step]:
        """Equal answers are scored once, and a group is split only as far as workers would be idle."""
        groups: dict[tuple[int, int, float | None], dict[str, None]] = defaultdict(dict)
        for question, answer in zip(questions, answers, strict=True):
            groups[question][answer] = None
        shares = math.ceil(self._turns.pool.count / len(groups))
        asked = [
            (question, some, self._turns.score(self._turns.turn(*question), some))
            for question, distinct in groups.items()
            for share in range(shares)
            if (some := list(distinct)[share::shares])
        ]
        steps = {
            (question, answer): step
            for question, some, result in asked
            for answer, step in zip(some, result.result(), strict=True)
        }
        return [steps[each] for each in zip(questions, answers, strict=True)]

    def _pay_episodes(
        self, episodes: Sequence[ToolEpisode], levels: Sequence[float | None], log: Log
    ) -> list[float]:
        if fault := next(filter(None, (each.fault for each in episodes)), None):
            raise fault
        played = [each.trajectory for each in episodes]
        last = [
            (step, level)
            for each, level in zip(played, levels, strict=True)
            for step in dict(each.steps).values()
        ]
        log("web2code/unanswered", fmean(each.unanswered for each in played))
        self._report([step for each in played for _, step in each.steps], last, log)
        return [each.reward for each in played]

    def _report(self, steps: list[Step], last: list[tuple[Step, float | None]], log: Log) -> None:
        """`last` has each turn's last step, with its level."""
        from accelerate.utils import gather_object

        rows = [{**each.info, "invalid": not each.info["applied"], "no_op": each.no_op} for each in steps]
        for name in "score", "guarded", "strict", "invalid", "no_op":
            if known := [row[name] for row in rows if name in row]:
                log(f"web2code/{name}", fmean(known))
        if self.curriculum:
            # A group can lie across processes, so all of them have to be at one level.
            for earned, level in gather_object([(success(each.info), level) for each, level in last]):
                self.curriculum.record(earned, level)
            log("web2code/difficulty", self.curriculum.level)


def _answers(completions: Sequence[Any], ids: Sequence[Sequence[int]] | None, log: Log) -> list[str]:
    """TRL's texts may lack the reasoning markers, and don't say whether they were cut off."""
    # TRL passes no trainer, but `log_metric` is a method of it.
    trainer = getattr(log, "__self__", None)
    if ids is None or not (ends := getattr(trainer, "eos_token_ids", None)):
        return list(map(_text_of, completions))
    processor = trainer.processing_class  # type: ignore[union-attr]
    decode = AnswerDecoder(getattr(processor, "tokenizer", processor))
    return [decode(each[:-1]) if each[-1] in ends else mark_cut_off(decode(each)) for each in ids]


def _text_of(completion: str | list[Block]) -> str:
    content = completion if isinstance(completion, str) else completion[-1].get("content") or ""
    return content if isinstance(content, str) else "".join(block.get("text", "") for block in content)
