"""How models mark their reasoning and wrap their final answer. Drafts inside reasoning never count."""

import re
from collections.abc import Iterable

from web2code_gym.errors import PatchError
from web2code_gym.workspace.lines import lines_from

_WORDS = "think", "thinking", "thought", "thoughts", "reasoning", "analysis", "scratchpad"
# Vendors add to the word, as in `seed:think` and `ifm|think_fast`. A hyphen would make it a custom element.
TAG_NAME = rf"(?i:(?:[a-z\d]{{1,20}}+[_:|])?(?:{'|'.join(_WORDS)})(?:[_:]\w{{1,20}}+)?)"
# What opens reasoning, and what ends it.
_REASONING = {
    **{f"<{name}>": f"</{name}>" for name in _WORDS},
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

_MARKER_TOKENS = frozenset(
    part
    for marker in (*_REASONING, *_REASONING.values())
    for part in (marker, *re.findall(r"<\|\w+\|>", marker))
)


def _any_of(markers: Iterable[str]) -> str:
    return "|".join(map(re.escape, markers))


# Without its special tokens, gpt-oss writes `analysisWe…assistantfinal…`.
REASONING_START = rf"{_any_of(_REASONING)}|<{TAG_NAME}(?: [^<>\n]{{0,200}}+(?<!/))?>|\Aanalysis(?=[A-Z])"
REASONING_END = (
    rf"{_any_of(_REASONING.values())}|</{TAG_NAME}>|assistantfinal"
    r"|<\|channel\|>final ?<\|constrain\|>\w{1,20}<\|message\|>"
)

# How chat front ends and Ollama show reasoning. A page may hold the same, so these count only in prose.
_SHOWN_START = (
    rf"(?m:^ {{0,3}}(?:`{{3,20}}+|~{{3,20}}+) ?{TAG_NAME}[ \t\r]*+$)|\AThinking\.\.\.(?=\r?\n)"
    rf"|<details [^<>]{{0,200}}?\btype=[\"']?{TAG_NAME}\b[^<>]{{0,200}}+>"
    r"|<details(?: open)?>\s{0,20}+<summary>\W{0,8}+(?i:thinking|thoughts?|reasoning)\b"
)
_OLLAMA_END = r"(?m:^)\.\.\.done thinking\."


def _unquoted(marker: str) -> str:
    """In prose, a marker between backticks or quotes is only mentioned."""
    return rf"(?:{marker})(?![`\"'])|(?<!(?<!``)`)(?<![\"'])(?:{marker})"


START_IN_PROSE = rf"(?<!`)(?:{REASONING_START}|{_SHOWN_START})"
END_IN_PROSE = _unquoted(f"{REASONING_END}|{_OLLAMA_END}")

_START, _END = re.compile(START_IN_PROSE), re.compile(END_IN_PROSE)
_HARMONY_END = r"assistantfinal|<\|channel\|>final[^\n]{0,40}?<\|message\|>"
_TAG = re.compile(rf"<({TAG_NAME})[ >]")
_CLOSING_TAG = re.compile(_unquoted(f"</{TAG_NAME}>"))
_DETAILS = re.compile(r"(?<!`)<(/?)details\b")
# Blocks are matched only to be kept. A wide one may hold other markers, so all that follows it is kept.
_WRAPPER = re.compile(
    rf"((?<!<)<{{16,}}+ SEARCH.*|<<< ?SEARCH.*?(?:>>> ?REPLACE|\Z))|{_any_of(_WRAPPERS)}", re.S
)
# Granite's reasoning is marked by two sentences, and either one alone is ordinary prose.
_LEAD = re.compile(
    r"\s*+Here(?:'s| is) my thought process:.*?Here(?:'s| is) my response:|final(?=[A-Z<`{])", re.S
)
_CUT_OFF = "\n\n[stopped at the token limit]"


def marks_reasoning(token: str) -> bool:
    """Whether a special token is a marker, or a part of one. A decoder must not strip it."""
    return token in _MARKER_TOKENS or bool(re.fullmatch(rf"</?{TAG_NAME}>", token))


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
    if opener.startswith("<details"):
        return _end_of_details(text, start)
    if fence := re.match(r" *(`+|~+)", opener):
        return _end_of_fence(text, fence[1], start)
    if tag := _TAG.match(opener):
        closers = _CLOSING_TAG.finditer(text, start)
        return next((each.end() for each in closers if each[0].lower() == f"</{tag[1].lower()}>"), None)
    if opener.startswith(("analysis", "<|channel|>")):
        pattern = _HARMONY_END
    else:
        pattern = re.escape(_REASONING[opener]) if opener in _REASONING else _OLLAMA_END
    found = re.compile(_unquoted(pattern)).search(text, start)
    return found.end() if found else None


def _end_of_details(text: str, start: int) -> int | None:
    depth = 1
    for tag in _DETAILS.finditer(text, start):
        depth += -1 if tag[1] else 1
        if not depth:
            return tag.end() + text.startswith(">", tag.end())
    return None


def _end_of_fence(text: str, fence: str, start: int) -> int | None:
    """A draft's own fence may be as wide. It opens with a language, or after a colon."""
    depth, previous = 1, ""
    for offset, line in lines_from(text, start):
        content = line.strip()
        if content.startswith(fence):
            opens = content.strip(fence[0]) or (depth == 1 and previous.endswith(":"))
            depth += 1 if opens else -1
            if not depth:
                return offset + len(line)
        previous = content or previous
    return None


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
    offset = 0
    while (start := _START.search(text, offset)) and (end := end_of_reasoning(text, start[0], start.end())):
        offset = end
    text = text[offset : start.start() if start else None]
    return re.sub(r"\A<(answer|response)>(.*)</\1>\Z", r"\2", text.strip(), flags=re.S).strip()
