"""The tools' arguments. Each class reads its text command, and is the schema of its tool call."""

import re
import shlex
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from web2code_gym.browser.live.input import KEYS
from web2code_gym.browser.views import Step
from web2code_gym.limits import MAX_PAGE_HEIGHT
from web2code_gym.workspace import Viewport
from web2code_gym.workspace.blocks import format_block


def _printable(text: str) -> str:
    if not text.replace("\t", " ").replace("\xa0", " ").isprintable():
        raise ValueError("it must be plain text on one line")
    return text


def _size(text: str) -> str:
    return text and Viewport.parse(text).name


def _route(text: str) -> str:
    if text and not re.fullmatch(r"/(?!/)[^\s\\]*", text):
        raise ValueError("a route begins with one /")
    return text


def _key(text: str) -> str:
    if not (key := next((each for each in KEYS if each.lower() == text.lower()), None)):
        raise ValueError(f"the keys are {', '.join(KEYS)}")
    return key


Words = Annotated[str, Field(max_length=300), AfterValidator(_printable)]
Pixel = Annotated[int, Field(ge=0, le=MAX_PAGE_HEIGHT)]
Line = Annotated[int, Field(ge=1)]


class Tool(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    usage: ClassVar[str] = ""

    @classmethod
    def parse(cls, words: str) -> Self:
        if (arguments := cls.arguments(words)) is None:
            raise ValueError(f"write it as {cls.usage}")
        return cls.model_validate({name: each for name, each in arguments.items() if each is not None})

    @classmethod
    def arguments(cls, words: str) -> dict[str, Any] | None:
        return None

    def as_patch(self) -> str:
        return ""


class List(Tool):
    """Lists the files in a folder and below it."""

    usage = "LIST src/components"
    path: Words = ""

    @classmethod
    def arguments(cls, words: str) -> dict[str, Any]:
        return {"path": _unquoted(words)}


class Search(Tool):
    """Finds text in the source files, in upper or lower case."""

    usage = 'SEARCH "some text" in src'
    text: Annotated[Words, Field(min_length=1)]
    path: Words = ""

    @classmethod
    def arguments(cls, words: str) -> dict[str, Any]:
        found = re.fullmatch(r"""(["'`])(?P<text>.+)\1(?: +(?:in +)?(?P<path>\S+))?""", words)
        return found.groupdict() | {"text": found["text"].replace('\\"', '"')} if found else {"text": words}


class Read(Tool):
    """Shows a file, or some of its lines, up to 400."""

    usage = "READ src/App.tsx 10-60"
    path: Words
    first: Line = 1
    last: Line | None = None

    @classmethod
    def arguments(cls, words: str) -> dict[str, Any] | None:
        found = re.fullmatch(
            r"(?P<path>.+?)(?:[: ](?:lines? )?(?P<first>\d+)(?:[-–: ](?P<last>\d+))?)?", words
        )
        return found and found.groupdict() | {"path": _unquoted(found["path"])}


class Open(Tool):
    """Goes to the state that a report describes, with its steps."""

    usage = "OPEN 1"
    report: Line

    @classmethod
    def arguments(cls, words: str) -> dict[str, Any] | None:
        found = re.fullmatch(r"(?:report )?(?P<report>\d+)", words)
        return found and found.groupdict()


class Screenshot(Tool):
    """Shows own, target or both. It may take a route, which loads afresh, a size, and x y width height."""

    usage = "SCREENSHOT both /about 375x812 zoom 0 400 375 200"
    of: Literal["own", "target", "both"] = "own"
    route: Annotated[Words, AfterValidator(_route)] = ""
    size: Annotated[Words, AfterValidator(_size)] = ""
    zoom: Annotated[list[Pixel], Field(min_length=4, max_length=4)] | None = None

    @classmethod
    def arguments(cls, words: str) -> dict[str, Any] | None:
        rest, _, zoom = f" {words}".partition(" zoom")
        found: dict[str, Any] = {"zoom": zoom.replace(",", " ").strip(" =").split() or None}
        for word in rest.split():
            if word != "at":
                name = "route" if word[0] == "/" else "of" if word in ("own", "target", "both") else "size"
                found[name] = word
        return found


class _Pointing(Tool):
    name: Words = ""
    x: Pixel | None = None
    y: Pixel | None = None

    @classmethod
    def arguments(cls, words: str) -> dict[str, Any] | None:
        found = re.fullmatch(r"(?P<name>.*?) *(?:(?:^|(?<= ))(?:at )?(?P<x>\d+),? (?P<y>\d+))?", words)
        return found.groupdict() | {"name": _unquoted(found["name"])} if found and words else None

    def model_post_init(self, _: object) -> None:
        if (self.x is None) != (self.y is None) or not (self.name or self.x is not None):
            raise ValueError("give a name, or both x and y")


class Click(_Pointing):
    """Clicks the control with this name, or else at a place on the whole page."""

    usage = 'CLICK "Save"'

    def step(self) -> Step:
        return Step("click", self.name, "", self.x, self.y)


class Hover(_Pointing):
    """Moves the pointer over a control in the first screen."""

    usage = "HOVER at 640 32"

    def step(self) -> Step:
        return Step("hover", self.name, "", self.x, self.y)


class Type(_Pointing):
    """Replaces what is in a field, or picks an option."""

    usage = 'TYPE "Email" "ada@example.com"'
    text: Words

    @classmethod
    def arguments(cls, words: str) -> dict[str, Any] | None:
        found = re.fullmatch(r'(.+) ("(?:[^"\\]|\\.)*")', words)
        field = found and super().arguments(found[1])
        return field | {"text": _unquoted(found[2])} if found and field else None

    def step(self) -> Step:
        return Step("type", self.name, self.text, self.x, self.y)


class Press(Tool):
    """Presses a key."""

    usage = "PRESS Enter"
    key: Annotated[str, AfterValidator(_key)]

    @classmethod
    def arguments(cls, words: str) -> dict[str, Any]:
        return {"key": _unquoted(words)}

    def step(self) -> Step:
        return Step("press", text=self.key)


class Inspect(_Pointing):
    """Gives an element of your page, by its text or place: its source line, its ancestors and its rules."""

    usage = "INSPECT at 320 180"


class Patch(Tool):
    """Replaces text that occurs once in a file."""

    path: Annotated[Words, Field(min_length=1)]
    old: str
    new: str

    def as_patch(self) -> str:
        return f"{self.path}\n{format_block(self.old, self.new)}"


class Submit(Tool):
    """Hands the work in."""

    usage = "SUBMIT"

    @classmethod
    def arguments(cls, words: str) -> dict[str, Any] | None:
        return None if words.strip(".!") else {}


TOOLS: dict[str, type[Tool]] = {
    each.__name__.lower(): each
    for each in (List, Search, Read, Open, Screenshot, Click, Hover, Type, Press, Inspect, Patch, Submit)
}


def tool_schemas() -> list[dict[str, Any]]:
    """As OpenAI's API and chat templates take them."""
    return [
        {
            "type": "function",
            "function": {"name": name, "description": each.__doc__, "parameters": each.model_json_schema()},
        }
        for name, each in TOOLS.items()
    ]


def _unquoted(words: str) -> str:
    if len(words) > 1 and words[0] == words[-1] == '"':
        return " ".join(shlex.split(words))
    return words[1:-1] if len(words) > 1 and words[0] == words[-1] in "'`" else words
