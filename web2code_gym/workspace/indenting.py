"""Carries a replacement from the indentation of its SEARCH text over to that of the file."""

from web2code_gym.workspace.lines import indent_of

# More whitespace than this is not copied onto new lines, where it could multiply the size of a patch.
MAX_INDENT = 200


def reindented(replace: list[str], search: list[str], matched: list[str]) -> list[str]:
    """`search` and `matched` are the same lines, none blank, as the block and as the file have them."""
    filled = [line for line in replace if line.strip()]
    already_right = filled and indent_of(filled[0]) == indent_of(matched[0]) != indent_of(search[0])
    if already_right or any(len(line) - len(line.strip()) > MAX_INDENT for line in matched):
        return replace

    pairs = list(zip(search, matched, strict=True))
    unchanged = dict(reversed(pairs))
    indents = {indent_of(quoted): indent_of(actual) for quoted, actual in reversed(pairs)}
    partners = iter(pairs if len(filled) == len(pairs) else [])
    anchor = indent_of(search[0])

    def moved(line: str) -> str:
        nonlocal anchor
        indent = indent_of(line)
        quoted, actual = next(partners, (line, unchanged.get(line, "")))
        if actual and indent_of(quoted) == indent:
            anchor, indents[indent] = indent, indent_of(actual)
            return actual if quoted == line else indent_of(actual) + line.lstrip()
        if indent in indents:
            anchor = indent
        base = indents[anchor]
        if len(indent) >= len(anchor):
            return base + line[len(anchor) :]
        return base[: len(indent) - len(anchor)] + line.lstrip()

    return [moved(line) if line.strip() else "" for line in replace]
