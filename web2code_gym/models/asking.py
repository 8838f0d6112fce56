"""A question -> a validated answer: from the cache, or asked for until it is usable."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from web2code_gym.models.answers import Form, UnusableAnswer, read_form, without_thinking
from web2code_gym.models.cache import remembered
from web2code_gym.models.client import complete
from web2code_gym.models.connection import quote
from web2code_gym.models.endpoint import Endpoint
from web2code_gym.models.messages import Prompt, user_message

T = TypeVar("T")

ASKS = 3


def ask(
    endpoint: Endpoint,
    prompt: Prompt,
    read: Callable[[str], T],
    *,
    allow_cut_off: bool = False,
    **options: Any,
) -> T:
    """`read` raises `UnusableAnswer` to have the model told why and asked again.

    An answer that was cut off and may be a draft is unusable too. With `allow_cut_off`, only one that is
    known to be reasoning is.
    `options` go into the request. Every failure is a `ModelError`.
    """
    insist = partial(_insist, endpoint, prompt, read, allow_cut_off, options)
    return read(remembered(endpoint, prompt, options, insist))


def ask_for(endpoint: Endpoint, prompt: Prompt, form: type[Form]) -> Form:
    """The prompt must describe `form` too, since some servers ignore `response_format` or refuse it."""
    schema = form.model_json_schema() | {"additionalProperties": False}
    wanted = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}}
    return ask(endpoint, prompt, lambda text: read_form(text, form), response_format=wanted)


def _insist(
    endpoint: Endpoint, prompt: Prompt, read: Callable[[str], T], allow_cut_off: bool, options: dict[str, Any]
) -> str:
    messages = [user_message(prompt)]
    for _ in range(ASKS):
        reply = complete(endpoint, messages, **options)
        answer = without_thinking(reply.text)
        try:
            if reply.is_draft and (reply.reasoning or not allow_cut_off):
                raise UnusableAnswer("It was cut off, so it may be a draft.")
            read(answer)
            return answer
        except UnusableAnswer as fault:
            reason = str(fault)
        # At temperature 0, the same messages would only bring the same answer.
        messages += [
            {"role": "assistant", "content": answer or "(nothing)"},
            user_message([f"That answer can't be used. {reason} Answer again, in the form I asked for."]),
        ]
    advice = f" It stopped at max_tokens={endpoint.max_tokens}." if reply.finish == "length" else ""
    raise UnusableAnswer(
        f"{endpoint.label} gave no usable answer in {ASKS} tries."
        f" The last was {quote(reply.text or reply.refusal, endpoint)}. {reason}{advice}"
    )
