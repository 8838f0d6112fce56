"""LIST, SEARCH and READ. They are given only the policy's own files."""

from collections.abc import Mapping

from rapidfuzz import fuzz, process

from web2code_gym.envs.debug.tools import List, Read, Search
from web2code_gym.projects.project import Project, as_source

_MOST_NAMES, _MOST_MATCHES, _MOST_LINES, _MOST_CHARS, _LONGEST_MATCH = 300, 40, 400, 24_000, 240


def readable(files: Mapping[str, bytes]) -> dict[str, bytes]:
    hidden = "package-lock.json", "yarn.lock", "pnpm-lock.yaml"
    return {path: data for path, data in sorted(files.items()) if path not in hidden and path[0] != "."}


def list_files(tool: List, files: Mapping[str, bytes]) -> str:
    names = _under(tool.path, files)
    more = [f"and {len(names) - _MOST_NAMES} more. List a folder."] * (len(names) > _MOST_NAMES)
    return "\n".join(names[:_MOST_NAMES] + more) or f"There is nothing under {tool.path}."


def search(tool: Search, project: Project, files: Mapping[str, bytes]) -> str:
    wanted, matches = tool.text.lower(), []
    for path in filter(project.is_editable, _under(tool.path, files)):
        for number, line in enumerate((as_source(files[path]) or "").split("\n"), 1):
            if (column := line.lower().find(wanted)) >= 0:
                start = max(0, min(column - _LONGEST_MATCH // 2, len(line) - _LONGEST_MATCH))
                end = start + _LONGEST_MATCH
                shown = "…" * bool(start) + line[start:end].strip() + "…" * (end < len(line))
                matches.append(f"{path}:{number}: {shown}")
    more = [f"and {len(matches) - _MOST_MATCHES} more"] * (len(matches) > _MOST_MATCHES)
    return (
        "\n".join(matches[:_MOST_MATCHES] + more) or "No line holds this text. It is not read as a pattern."
    )


def read(tool: Read, files: Mapping[str, bytes]) -> str:
    """Lines have no numbers before them, so that a patch can quote them as they are."""
    if (path := _plain(tool.path)) not in files:
        nearest = process.extractOne(path, list(files), scorer=fuzz.partial_ratio)
        return f"There is no such file.{f' Did you mean {nearest[0]}?' if nearest else ''}"
    if (text := as_source(files[path])) is None:
        return "It is too large, minified or not text."
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    chosen, room = [], _MOST_CHARS
    for line in lines[tool.first - 1 : tool.last][:_MOST_LINES]:
        if (room := room - len(line)) < 0:
            break
        chosen.append(line)
    if not chosen:
        return f"The file has {len(lines)} lines."
    return "\n".join([f"Lines {tool.first} to {tool.first + len(chosen) - 1} of {len(lines)}:", *chosen])


def _plain(path: str) -> str:
    return path.removeprefix("./").strip("/").removesuffix(".")


def _under(folder: str, files: Mapping[str, bytes]) -> list[str]:
    folder = _plain(folder)
    return [path for path in files if not folder or f"{path}/".startswith(f"{folder}/")]
