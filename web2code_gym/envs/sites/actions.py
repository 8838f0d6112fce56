"""An answer -> changes and commands. A command is told from prose about it, and freed of markdown."""

import re
from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

from web2code_gym.browser.live import Viewport
from web2code_gym.envs.sites.prompts import HOW_TO_ANSWER
from web2code_gym.errors import PatchError
from web2code_gym.limits import MAX_PAGE_WIDTH
from web2code_gym.workspace import DEVICES
from web2code_gym.workspace.changes import Change
from web2code_gym.workspace.feedback import opening
from web2code_gym.workspace.lines import line_end
from web2code_gym.workspace.listings import fence_around
from web2code_gym.workspace.reading import read_answer
from web2code_gym.workspace.tags_and_heredocs import read_heredoc

_PREVIEW = re.compile(
    r"(?:(?:(?:http://)?localhost:3000)?(?P<path>/\S*|[\w./-]+\.html\S*))?"
    r" ?(?:(?:at|on) )?(?:(?P<device>[A-Za-z]+)|(\d{3,4}) ?[x×] ?(\d{3,4}))?"
)
_MOST_COMMANDS, _LONGEST_COMMAND, _LEAST_SIDE = 8, 20_000, 200
_PREVIEW_HELP = (
    "PREVIEW takes a path and a size, as in `PREVIEW /about 1280x800`."
    f" A size is {', '.join(DEVICES)}, or has sides from {_LEAST_SIDE} to {MAX_PAGE_WIDTH}."
)
_BULLET = r"(?:[-*+•]|\d{1,3}[.)])[ \t]"
_LIST_ITEM = re.compile(rf"[ \t]*+{_BULLET}")
_COMMAND = re.compile(
    rf"[ \t]*+(?:{_BULLET}|#{{1,6}} |[>$] )?[ \t]*+"
    r"(?:\**+(?i:commands?|action|(?:final )?answer)\**+:\**+ *+)?"
    r"(?P<wrap>[`*_\[<\"]{0,5}+)(?P<name>SHELL|PREVIEW|SUBMIT)(?![^\W_]|[-_'’]\w)(?P<rest>.*)"
)
_CLOSERS = str.maketrans("[<", "]>")
# `SUBMIT` as a sentence of its own at the end of a line.
_LAST_SENTENCE = re.compile(r"[.!。] ++[`*]{0,3}+SUBMIT[`*.!]{0,4}+(?: \([^()]*+\))?\s*+$")
_LOWER_CASE = re.compile(r"[`*]{0,3}[Ss]ubmit[`*.!]{0,4}")
_HANDS_IN = re.compile(
    r"(?: ?(?:now|it|(?:the|my|this) (?:web)?site|hands the site in))*+(?:\W*+$| *+[(（\[:.,;!#–—-]| // )"
)
_PUTS_OFF = re.compile(r"\?|\b(?:later|yet|next|once|when|if|unless|until|after\w*+|will|not now)\b", re.I)
# A sentence that announces `SUBMIT` for another answer has both a condition and an intention.
_CONDITION = re.compile(
    r"\b(?:later|once|when|if|unless|until|after\w*+|assuming|as soon as"
    r"|next (?:answer|turn|step|message))\b",
    re.I,
)
_SENDS = r"(?:send|submit|hand|finish|reply|answer|issue)"
_INTENTION = re.compile(
    rf"\b(?:I|we)(?:['’]ll|['’]d| will| would| can| shall)(?: \w++){{0,2}} (?:{_SENDS}\b|\w++\W*:\W*$)"
    rf"|\b(?:{_SENDS}(?: \w++){{0,2}}|(?:will|would) be)\W*:\W*$",
    re.I,
)
# To bash, brackets after a word are a syntax error, so they can only be a remark.
_REMARK = re.compile(r"(?<=[^\s&|;(){!=$<>\\])(?<!\bthen)(?<!\bdo)(?<!\belse)(?<!\btime) ++\([^()]*+\)\.?$")
_NOT_YET = "The site was not handed in: the sentence before SUBMIT puts it off. Send SUBMIT alone."


class Preview(NamedTuple):
    path: str | None
    viewport: Viewport | None


class Action(NamedTuple):
    changes: list[Change]
    shell: list[str]
    preview: Preview | None
    submits: bool


def read_action(answer: str, files: Mapping[str, bytes]) -> tuple[Action, list[str]]:
    """Only prose holds commands: a line of a file or of a thought is none. Notes name what is not done."""
    reading = read_answer(answer, files, has_shell=True)
    commands, notes = _read_commands(reading.prose)
    shell = [each.rest for each in commands if each.name == "SHELL"]
    to_run = [each for each in shell if not written_by(each)]
    if len(to_run) > _MOST_COMMANDS or not all(map(_can_be_run, to_run)):
        raise PatchError(
            f"An answer takes up to {_MOST_COMMANDS} SHELL lines, each with a command of plain text and at"
            f" most {_LONGEST_COMMAND:,} characters."
        )
    previews = []
    for words in (each.rest for each in commands if each.name == "PREVIEW"):
        if preview := _preview(words):
            previews.append(preview)
        else:
            notes.append(f"{opening(f'PREVIEW {words}')} could not be read. {_PREVIEW_HELP}")
    if len(set(previews)) > 1:
        notes.append("An answer shows one page, so only the last PREVIEW was carried out.")
    submits = any(each.name == "SUBMIT" for each in commands)
    action = Action(reading.changes, shell, previews[-1] if previews else None, submits)
    if not any(action):
        reasons = [*notes, *reading.notes][:5]
        raise PatchError("\n".join(["The answer holds no file, patch or command.", *reasons, HOW_TO_ANSWER]))
    return action, notes + reading.notes


def whole_files(files: Mapping[str, str]) -> str:
    """As a policy would write them."""
    listings = []
    for path, text in files.items():
        fence = fence_around(text)
        listings.append(f"File: {path}\n{fence}\n{text.removesuffix(chr(10))}\n{fence}\n")
    return "\n".join(listings)


def _can_be_run(command: str) -> bool:
    return 0 < len(command) <= _LONGEST_COMMAND and not re.search("[\0\ud800-\udfff]", command)


def _preview(words: str) -> Preview | None:
    """Brackets may hold the size or an explanation."""
    if len(words) >= _LONGEST_COMMAND or not words.replace("\t", " ").isprintable():
        return None
    words = " ".join(re.sub(r"[`*\"]", "", words).split())
    bare = re.split(r"(?:^| )(?:\(|[-–—#] |to [a-z])", words)[0]
    for candidate in re.sub(r" \((\w+)\)", r" \1", words), bare:
        if found := _PREVIEW.fullmatch(candidate.rstrip(".!;").replace(", ", " ")):
            size = (
                (int(found[3]), int(found[4])) if found[3] else DEVICES.get((found["device"] or "").lower())
            )
            if (size or not found["device"]) and all(
                _LEAST_SIDE <= side <= MAX_PAGE_WIDTH for side in size or ()
            ):
                return Preview(found["path"], Viewport(*size) if size else None)
            if found[3]:
                break
    return None


class _Command(NamedTuple):
    name: str
    rest: str


def _read_commands(prose: str) -> tuple[list[_Command], list[str]]:
    """The commands in order, and notes on lines that look like one and are not."""
    commands, notes = [], []
    lines = _logical_lines(prose.strip())
    previous = ""
    for is_list, run in groupby(lines, key=lambda line: bool(_LIST_ITEM.match(line))):
        found = [(line, _command(line)) for line in run]
        # A list that has other items too is a plan.
        is_plan = is_list and not all(command for _, command in found)
        for line, command in found:
            lead_in, previous = previous, "" if command else line or previous
            if command and command.name == "SUBMIT" and _announces(lead_in):
                notes.append(_NOT_YET)
            elif command and not is_plan:
                commands.append(command)
            elif _COMMAND.match(line) or re.search(r"\bSUBMIT\W*+$", line):
                notes.append(f"{opening(line)} was read as prose. A command stands alone on its line.")
    if lines and _LOWER_CASE.fullmatch(lines[-1].strip()):
        if _announces("\n".join(lines[:-1]).rstrip().rpartition("\n")[2]):
            notes.append(_NOT_YET)
        else:
            commands.append(_Command("SUBMIT", ""))
    return commands, notes


def written_by(command: str) -> str | None:
    """The file, if the shell command is a here-document that only writes one."""
    first = command.partition("\n")[0]
    body = read_heredoc(command, first, len(first), ())
    return body.path if body and body.closed else None


def _announces(line: str) -> bool:
    sentence = re.split(r"[.!?] ", line[-300:])[-1]
    return bool(_CONDITION.search(sentence) and _INTENTION.search(sentence))


def _logical_lines(prose: str) -> list[str]:
    """A shell command goes on after a backslash, and through its here-document."""
    lines, start = [], 0
    while start < len(prose):
        end = line_end(prose, start)
        if prose[start:end].lstrip().startswith("SHELL"):
            while end < len(prose) and prose.endswith(("\\", "\\\r"), start, end):
                end = line_end(prose, end + 1)
            if body := read_heredoc(prose, prose[start:end], end, ()):
                end = body.end
        lines.append(prose[start:end].replace("\r\n", "\n").rstrip())
        start = end + 1
    return lines


def _command(line: str) -> _Command | None:
    first, newline, more = line.partition("\n")
    found = _COMMAND.match(first)
    if not found:
        ending = _LAST_SENTENCE.search(line)
        return _Command("SUBMIT", "") if ending and not _PUTS_OFF.search(ending[0]) else None
    name, rest, closer = found["name"], found["rest"], found["wrap"][::-1].translate(_CLOSERS)
    if name == "SUBMIT":
        rest = re.sub(r"[`*_\"\]>]", "", rest)
        return _Command(name, "") if _HANDS_IN.match(rest) and not _PUTS_OFF.search(rest) else None
    if closer and rest.removeprefix(":").startswith(closer):
        # Only the command's name is wrapped.
        rest = rest.replace(closer, "", 1)
    elif closer and closer in rest:
        # An explanation after it may have code spans too, and a command may have `**`.
        rest = (rest.partition if "`" in closer else rest.rpartition)(closer)[0]
    rest = rest.removeprefix(":").strip()
    if name == "SHELL" and not newline:
        rest = _REMARK.sub("", rest)
        rest = rest[1:].partition("`")[0] if re.fullmatch(r"`[^`]++`(?:\.| [-–—] .*)?", rest) else rest
    return _Command(name, rest + newline + more)
