"""Tells file names from prose, and keeps them inside the workspace."""

import re
from collections.abc import Collection

from web2code_gym.errors import PatchError

MAX_PATH_BYTES = 255

_DECORATION = " \t\r`*\"'[]()#:="
_LEAD_IN = re.compile(r"(?:\d+[.)]|[-+]|<!--|/\*|//)[ \t]+|<!--")
_LABEL = re.compile(r"(?:(?:new|update|updated) )?(?:file[ _]?(?:name|path)?|path|title)[*` ]*[:=]", re.I)
_PATH_ATTRIBUTE = re.compile(r"\b(?:file|file_?name|file_?path|name|path|title)=[\"']?([^\s\"'}]++)", re.I)
_REMARK = re.compile(r"(?:-->|\*/| \([\w ]+\):?)$")
# A list of suffixes, because `h2.title` above a block is a selector.
TEXT_SUFFIX = (
    r"\.(?:html?|css|s[ac]ss|less|[cm]?[jt]sx?|json|svg|xml|vue|svelte|md|txt|csv|py|sh|sql"
    r"|ya?ml|toml|ini|cfg|conf|env|php|gitignore)"
)
_FILE_LIKE = re.compile(
    rf"[^\s<>]*(?:{TEXT_SUFFIX}|\.(?:png|jpe?g|gif|webp|ico|woff2?))"
    r"|(?:[\w./-]*/)?(?:Dockerfile|Makefile)|(?:\.\.?|~|[a-z]:)?[/\\][\w.][^\s<>]*",
    re.I,
)
# Scripts that put no space between words, with their punctuation.
UNSPACED = r"\u0e00-\u0e7f\u3000-\u9fff\uff00-\uffef"
# As in `Home(index.html)`, `[a.html](a.html)` and a Chinese sentence that ends in a name.
_WORDS_AND_NAME = re.compile(rf"[\w\]][(`*\"]|\w\w[:=]|[{UNSPACED}\U0001f300-\U0001faff][a-z(`]", re.I)


def file_named_by(line: str, existing: Collection[str]) -> str | None:
    """The path, if the line holds one and nothing else but decoration."""
    name = line.strip().lstrip(_DECORATION)
    if lead_in := _LEAD_IN.match(name):
        name = name[lead_in.end() :]
    name = _REMARK.sub("", name).strip(_DECORATION)
    if label := _LABEL.match(name):
        name = name[label.end() :].strip(_DECORATION)
    labelled = label and re.fullmatch(r"\S+|[^.]+\.\w+", name) and not label[0].lower().startswith("title")
    if labelled or name in existing or (_FILE_LIKE.fullmatch(name) and not _WORDS_AND_NAME.search(name)):
        return without_prefix(name, existing)
    return None


def file_named_by_fence(info: str, existing: Collection[str]) -> str | None:
    """The path in an info string such as `css style.css`, `css:style.css` or `css title="style.css"`."""
    after_language = re.sub(r"^\w{2,}[ \t:]+", "", info.strip())
    attribute = _PATH_ATTRIBUTE.search(info)
    candidates = after_language, info, attribute[1] if attribute else ""
    return next(filter(None, (file_named_by(each, existing) for each in candidates)), None)


def without_prefix(path: str, existing: Collection[str]) -> str:
    """Drop `./`, and the `a/` or `b/` of diffs unless the workspace has such a folder."""
    if path.startswith(("a/", "b/")) and not any(other.startswith(path[:2]) for other in existing):
        path = path[2:]
    return path.removeprefix("./")


def check_path(path: str) -> None:
    if (
        not path.isprintable()
        or len(path.encode()) > MAX_PATH_BYTES
        or re.search(r"[\\:]|^~", path)
        or {"", ".", ".."} & set(path.split("/"))
    ):
        raise PatchError(
            f"{path[:100]!r} is not a usable path. Give a relative path inside the workspace, with forward "
            f"slashes, no '..' and at most {MAX_PATH_BYTES} bytes, such as css/style.css."
        )


def check_no_file_is_a_folder(paths: Collection[str]) -> None:
    for path in paths:
        folder = path
        while folder := folder.rpartition("/")[0]:
            if folder in paths:
                raise PatchError(f"{folder} can't be both a file and the folder that holds {path}.")
