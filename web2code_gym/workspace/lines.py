"""Lines, as patches count them: only LF and CRLF end one."""

from collections.abc import Iterator


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves form feeds and Unicode separators alone."""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def lines_from(text: str, start: int) -> Iterator[tuple[int, str]]:
    """The offset and content of each line from `start` on."""
    while start < len(text):
        end = line_end(text, start)
        yield start, text[start:end].removesuffix("\r")
        start = end + 1


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def line_number(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def offset_of_line(text: str, number: int) -> int | None:
    parts = text.split("\n", max(number - 1, 0))
    return len(text) - len(parts[-1]) if len(parts) == number else None


def newline_of(text: str) -> str:
    return "\r\n" if text.endswith("\r", 0, max(text.find("\n"), 0)) else "\n"


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def dedented(lines: list[str], indent: str) -> list[str]:
    """Without `indent`, if every line that isn't blank has it."""
    if indent and all(line.startswith(indent) or not line.strip() for line in lines):
        return [line.removeprefix(indent) for line in lines]
    return lines


def squeezed(text: str) -> str:
    """Without any white space."""
    return "".join(text.split())
