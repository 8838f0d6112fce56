"""An answer -> changes and commands, whether they are written as text or as tool calls."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from web2code_gym.envs.debug.tools import TOOLS, Submit, Tool
from web2code_gym.errors import PatchError
from web2code_gym.limits import MAX_PATCH_BYTES
from web2code_gym.models.replies import CALL_CLOSES, CALL_OPENS, as_call
from web2code_gym.workspace.changes import Change
from web2code_gym.workspace.feedback import opening
from web2code_gym.workspace.reading import read_answer
from web2code_gym.workspace.reasoning import check_not_cut_off

MOST_COMMANDS = 8
_LONGEST_COMMAND = 1000
_NAMES = "|".join(name.upper() for name in TOOLS if name != "patch")
_COMMAND = re.compile(rf"[ \t]*+(?:[-*>$] |\d\. )?(?P<wrap>[`*]*+)(?P<name>{_NAMES})(?![\w'’-])(?P<rest>.*)")


class Action(NamedTuple):
    changes: list[Change]
    tools: list[Tool]
    submits: bool
    notes: list[str]


def read_action(answer: str, files: Mapping[str, bytes], left: int = MOST_COMMANDS) -> Action:
    """So many commands are `left` in the episode."""
    if len(answer) > MAX_PATCH_BYTES:
        raise PatchError(f"The answer is over the limit of {MAX_PATCH_BYTES:,} bytes.")
    check_not_cut_off(answer)
    text, called = _without_calls(answer)
    reading = read_answer(text, files)
    changes, notes, tools = list(reading.changes), list(reading.notes), list[Tool]()
    for found in filter(None, map(_COMMAND.fullmatch, reading.prose.splitlines())):
        words = found["rest"].strip()
        words = words.replace(found["wrap"], "", 1) if found["wrap"] else words
        try:
            if len(words) > _LONGEST_COMMAND:
                raise ValueError("it is too long")
            tools.append(TOOLS[found["name"].lower()].parse(words.removeprefix(":").strip()))
        except ValueError as error:
            notes.append(f"{opening(found[0])} was not run: {_reason(error)}")
    for call in called:
        tool = _called(call)
        if patch := tool.as_patch():
            changes += read_answer(patch, files).changes
        else:
            tools.append(tool)
    looks = [each for each in tools if not isinstance(each, Submit)]
    if len(looks) > (most := min(left, MOST_COMMANDS)):
        notes.append(f"Only the first {most} commands were run." if most else "No commands are left.")
    if not (changes or tools):
        raise PatchError("\n".join(["The answer holds no patch and no command.", *notes[:5]]))
    return Action(changes, looks[:most], len(looks) < len(tools), notes)


def _without_calls(answer: str) -> tuple[str, list[Any]]:
    """A call in the reasoning is only a draft."""
    text, calls, done = "", list[Any](), 0
    while (start := answer.find(CALL_OPENS, done or max(0, answer.rfind("</think>")))) >= 0:
        if len(calls) > 10 * MOST_COMMANDS:
            raise PatchError("The answer has too many tool calls.")
        try:
            call, end = json.JSONDecoder(strict=False).raw_decode(answer, answer.index("{", start))
        except (ValueError, RecursionError):
            raise PatchError(f"A tool call must hold JSON, as in {as_call('list', path='src')}") from None
        text, done = text + answer[done:start], end
        calls.append(call)
    return (text + answer[done:]).replace(CALL_CLOSES, "") if calls else answer, calls


def _called(call: dict[str, Any]) -> Tool:
    name, arguments = str(call.get("name")).lower(), call.get("arguments", call.get("parameters")) or {}
    if name not in TOOLS:
        raise PatchError(f"There is no tool {name!r:.60}. There are: {', '.join(TOOLS)}.")
    try:
        if isinstance(arguments, str):
            return TOOLS[name].model_validate_json(arguments)
        return TOOLS[name].model_validate(arguments)
    except ValueError as error:
        raise PatchError(f"The call of {name} is wrong: {_reason(error)}") from None


def _reason(error: ValueError) -> str:
    if errors := getattr(error, "errors", None):
        first = errors()[0]
        return f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()[:300]
    return str(error)
