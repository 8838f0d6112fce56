"""Models that run in this process: the driver's, or a Ray actor's."""

from typing import Any

import numpy as np

from web2code_gym.envs.prompts import Chat
from web2code_gym.errors import ModelError
from web2code_gym.models.faults import is_overflow
from web2code_gym.models.replies import Answer, Tokens, read_finish
from web2code_gym.training.messages import openai_messages
from web2code_gym.training.policies.batching import Generation
from web2code_gym.training.policies.decoding import AnswerDecoder
from web2code_gym.training.run_config import Engine, RunConfig


class VllmEngine:
    def __init__(self, config: RunConfig, engine: Engine) -> None:
        from vllm import LLM

        self._config = config
        sharding = {"tensor_parallel_size": max(1, int(engine.gpus))}
        processor = {"mm_processor_kwargs": engine.processor} if engine.processor else {}
        self._llm = LLM(config.policy, **sharding | processor | engine.options)
        self._decode = AnswerDecoder(self._llm.get_tokenizer())

    def generate(self, requests: list[Generation]) -> list[list[Answer]]:
        try:
            outputs = self._llm.chat(
                [openai_messages(chat) for chat, _ in requests],
                [self.sampling(self._config, seeds) for _, seeds in requests],
                use_tqdm=False,
            )
        except Exception as error:
            # A larger batch fails as a whole, and comes back in halves.
            if len(requests) == 1 and is_overflow(str(error)):
                return [[Answer("", "overflow") for _ in requests[0][1]]]
            raise
        return [
            [self._answer(output, each) for each in output.outputs] * (len(seeds) // len(output.outputs))
            for output, (_, seeds) in zip(outputs, requests, strict=True)
        ]

    @staticmethod
    def sampling(config: RunConfig, seeds: tuple[int, ...]) -> Any:
        from vllm import SamplingParams

        return SamplingParams(
            # vLLM refuses several greedy answers, which would all be the same.
            n=len(seeds) if config.temperature else 1,
            seed=seeds[0],
            temperature=config.temperature,
            top_p=config.sampling.top_p,
            max_tokens=config.sampling.max_tokens,
            logprobs=0 if config.sampling.tokens else None,
        )

    def _answer(self, output: Any, completion: Any) -> Answer:
        tokens = None
        if self._config.sampling.tokens:
            ids = list(completion.token_ids)
            logprobs = [place[token].logprob for token, place in zip(ids, completion.logprobs, strict=True)]
            tokens = Tokens(prompt_ids=output.prompt_token_ids, ids=ids, logprobs=logprobs)
        return Answer(self._decode(completion.token_ids), read_finish(completion.finish_reason), tokens)


class TransformersEngine:
    """One answer at a time, so that each depends on its seed alone. vLLM is the fast one."""

    def __init__(self, config: RunConfig, engine: Engine) -> None:
        import torch
        from transformers import AutoModelForImageTextToText, AutoProcessor

        from web2code_gym.training.vision_cache import cache_vision_tower

        self._config = config
        loader: Any = AutoProcessor
        self._processor = loader.from_pretrained(config.policy, **engine.processor)
        self._decode = AnswerDecoder(self._processor.tokenizer)
        device = "cuda" if engine.gpus and torch.cuda.is_available() else "cpu"
        options = {"device_map": "auto" if device == "cuda" else device} | engine.options
        self._model: Any = AutoModelForImageTextToText.from_pretrained(config.policy, **options)
        cache_vision_tower(self._model.requires_grad_(False))
        self._context = self._model.config.get_text_config().max_position_embeddings

    def generate(self, requests: list[Generation]) -> list[list[Answer]]:
        return [self._answers(chat, seeds) for chat, seeds in requests]

    def _answers(self, chat: Chat, seeds: tuple[int, ...]) -> list[Answer]:
        # Chat templates for pictures expect a list of parts in every message.
        messages = [
            each | {"content": [{"type": "text", "text": each["content"]}]}
            if isinstance(each["content"], str)
            else each
            for each in openai_messages(chat)
        ]
        inputs = self._processor.apply_chat_template(
            messages, add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors="pt"
        ).to(self._model.device, self._model.dtype)
        room = min(self._config.sampling.max_tokens, self._context - inputs["input_ids"].shape[1])
        return [self._sample(inputs, room, seed) if room > 0 else Answer("", "overflow") for seed in seeds]

    def _sample(self, inputs: Any, room: int, seed: int) -> Answer:
        import torch

        config, prompt = self._config, inputs["input_ids"][0].tolist()
        how = {"temperature": config.temperature, "top_p": config.sampling.top_p, "top_k": 0}
        torch.manual_seed(seed)
        output = self._model.generate(
            **inputs,
            **(how if config.temperature else {}),
            do_sample=config.temperature > 0,
            repetition_penalty=1.0,
            max_new_tokens=room,
            return_dict_in_generate=True,
            output_logits=config.sampling.tokens,
        )
        ids, tokens = output.sequences[0, len(prompt) :].tolist(), None
        if config.sampling.tokens:
            steps = zip(ids, output.logits, strict=True)
            logprobs = [logits[0].float().log_softmax(-1)[token].item() for token, logits in steps]
            tokens = Tokens(prompt_ids=prompt, ids=ids, logprobs=logprobs)
        ended = len(ids) < room or ids[-1] in np.ravel(self._model.generation_config.eos_token_id)
        return Answer(self._decode(ids), "stop" if ended else "length", tokens)


class LazyEngine:
    """Loads the model on first use, so that a failure is an answer and not a Ray actor that never starts."""

    def __init__(self, config: RunConfig) -> None:
        self._config = config
        self._engine: VllmEngine | TransformersEngine | None = None

    def generate(self, requests: list[Generation]) -> list[list[Answer]]:
        config = self._config
        if self._engine is None:
            assert config.engine
            kind = VllmEngine if config.engine.name == "vllm" else TransformersEngine
            try:
                self._engine = kind(config, config.engine)
            except Exception as error:
                raise ModelError(
                    f"{config.policy} can't be loaded: {type(error).__name__}: {error}"
                ) from None
        return self._engine.generate(requests) if requests else []
