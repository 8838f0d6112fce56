"""How models mark their reasoning and wrap their final answer. Drafts inside reasoning never count."""

import re
from collections.abc import Iterable

from web2code_gym.errors import PatchError

_TAG_NAMES = (
    "think", "thinking", "thought", "reasoning", "analysis", "scratchpad",
    "seed:think", "mm:think", "ifm|think", "ifm|think_fast", "ifm|think_faster",
)  # fmt: skip
# What opens reasoning, and what ends it.
_REASONING = {
    **{f"<{name}>": f"</{name}>" for name in _TAG_NAMES},
    "[THINK]": "[/THINK]",  # Mistral
    "◁think▷": "◁/think▷",  # Kimi-VL
    "<|open|>think<|sep|>": "<|close|>think<|sep|>",  # Kimi K3
    "<|channel>": "<channel|>",  # Gemma
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",  # gpt-oss
    "<|START_THINKING|>": "<|END_THINKING|>",  # Command
    "<|begin_of_thought|>": "<|end_of_thought|>",  # OpenThinker
    "<|content_thinking|>": "<|content_text|>",  # Inkling
    "<|plamo:begin_think:plamo|>": "<|plamo:end_think:plamo|>",
    "to=self<|message|>": "to=user<|message|>",  # Muse
}
# What a final answer may be wrapped in. It says nothing of the text outside it: GLM boxes single words.
_WRAPPERS = (
    "<|begin_of_box|>", "<|end_of_box|>", "<|begin_of_solution|>", "<|end_of_solution|>",
    "<|START_RESPONSE|>", "<|END_RESPONSE|>", "<|START_TEXT|>", "<|END_TEXT|>",
    "<|open|>response<|sep|>", "<|close|>response<|sep|>", "<|close|>message<|sep|>",
)  # fmt: skip
_ENDS_OF_TURN = (
    "<|return|>", "<|end|>", "<|im_end|>", "<|endoftext|>", "<|eot_id|>", "<|eot|>", "<|end_message|>",
    "<end_of_turn>", "<turn|>", "<eos>", "<seed:eos>", "<｜end▁of▁sentence｜>",
)  # fmt: skip

REASONING_MARKERS = frozenset(
    part
    for marker in (*_REASONING, *_REASONING.values())
    for part in (marker, *re.findall(r"<\|\w+\|>", marker))
)
"""The markers, and the special tokens that they are made of. A decoder must not strip these."""


def _any_of(markers: Iterable[str]) -> str:
    return "|".join(map(re.escape, markers))


# Hunyuan's tags carry a suffix. Without its special tokens, gpt-oss writes `analysisWe…assistantfinal…`.
REASONING_START = rf"{_any_of(_REASONING)}|<think:\w{{1,20}}>|\Aanalysis(?=[A-Z])"
REASONING_END = (
    rf"{_any_of(_REASONING.values())}|</think:\w{{1,20}}>|assistantfinal"
    r"|<\|channel\|>final ?<\|constrain\|>\w{1,20}<\|message\|>"
)

# In prose, a marker between backticks is only mentioned.
START_IN_PROSE = rf"(?<!`)(?:{REASONING_START})"
END_IN_PROSE = rf"(?<!(?<!``)`)(?:{REASONING_END})|(?:{REASONING_END})(?!`)"

_START, _END = re.compile(START_IN_PROSE), re.compile(END_IN_PROSE)
_HARMONY_END = re.compile(r"assistantfinal|<\|channel\|>final[^\n]{0,40}?<\|message\|>")
# Blocks are matched only to be kept. A wide one may hold other markers, so all that follows it is kept.
_WRAPPER = re.compile(
    rf"((?<!<)<{{16,}}+ SEARCH.*|<<< ?SEARCH.*?(?:>>> ?REPLACE|\Z))|{_any_of(_WRAPPERS)}", re.S
)
# Granite's reasoning is marked by two sentences, and either one alone is ordinary prose.
_LEAD = re.compile(
    r"\s*+Here(?:'s| is) my thought process:.*?Here(?:'s| is) my response:|final(?=[A-Z<`{])", re.S
)
_CUT_OFF = "\n\n[stopped at the token limit]"


def mark_cut_off(answer: str) -> str:
    """For an answer that was stopped at the token limit: text that is refused unless its reasoning ended.

    A chat template may have opened the reasoning itself, so an answer without markers may be all draft.
    """
    if answer.endswith(_CUT_OFF) or _END.search(answer) or _LEAD.match(answer):
        return answer
    return answer + _CUT_OFF


def check_not_cut_off(answer: str) -> None:
    if answer.endswith(_CUT_OFF):
        raise PatchError(
            "The answer was stopped at the token limit. What it held may have been drafts, and drafts don't "
            "count. Reason more briefly, and send a shorter answer."
        )


def end_of_reasoning(text: str, opener: str, start: int) -> int | None:
    """The offset after the marker that ends the reasoning which `opener` began before `start`."""
    if opener.startswith(("analysis", "<|channel|>")):
        found = _HARMONY_END.search(text, start)
        return found.end() if found else None
    closer = _REASONING.get(opener) or f"</{opener[1:]}"
    offset = text.find(closer, start)
    return None if offset < 0 else offset + len(closer)


def unwrapped(answer: str) -> str:
    """Without the markers that only frame an answer."""
    if lead := _LEAD.match(answer):
        answer = answer[lead.end() :]
    if (stripped := answer.rstrip()).endswith(_ENDS_OF_TURN):
        answer = stripped[: stripped.rindex("<")]
    return _WRAPPER.sub(r"\1", answer)


def without_reasoning(text: str) -> str:
    """What follows the reasoning, for a reply that holds no code. Empty if the reasoning never ends."""
    if text.endswith(_CUT_OFF):
        return ""
    text = unwrapped(text)
    text = text[max((end.end() for end in _END.finditer(text)), default=0) :]
    if start := _START.search(text):
        text = text[: start.start()]
    return re.sub(r"\A<(answer|response)>(.*)</\1>\Z", r"\2", text.strip(), flags=re.S).strip()
