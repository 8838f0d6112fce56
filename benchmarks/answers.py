"""How often real models' pages are wrongly refused or wrongly applied.

python benchmarks/answers.py DESIGN2CODE [development|held-out]

DESIGN2CODE holds `testset_100` and `predictions_100` of NoviScl/Design2Code at b5a4ae4. The first three rows
take the predictions as they are stored. The others put them into answers whose right result is known.
"""

import re
import sys
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

from web2code_gym.errors import PatchError
from web2code_gym.workspace import Workspace, apply_patch

MODELS = "gpt4v_direct_prompting", "gpt4v_visual_revision_prompting", "websight", "finetuned_v0"
LEAD_INS = "### Page {n} ({name})", "**{n}. {name}**", "Here is `{name}`:", "Now I write {name}. It is short:"
REMARKS = "rest unchanged", "same as original", "more items here", "Rest bleibt gleich", "其余内容不变"
COMMENTS = "existing content is cleared on load", "prices stay unchanged", "Main part", "主要内容"
RUN_OF_RULES = re.compile(r"(?<=\})(?:\s*[^{}@<]+\{[^{}]*\}){2}")
ELEMENT = re.compile(r"<(ul|nav|footer|header|section|table|form)\b.*?</\1>", re.S)


def is_complete(page):
    return page.rstrip().endswith("</html>")


def edited(page):
    return page.replace("</style>", "a { outline: 0 }\n</style>", 1)


def cases(root, number):
    """The kind, the page before, the answer, and the files it means or None if it has to be refused."""
    rng = Random(number)
    pages = [(root / "predictions_100" / each / f"{number}.html").read_text() for each in MODELS]
    reference = (root / "testset_100" / f"{number}.html").read_text()
    for page in pages:
        meant = {"index.html": page} if is_complete(page) else None
        yield "stored, as a first page", None, page, meant
        yield "stored, over the reference", reference, page, meant
        for other in pages:
            if other is not page and is_complete(other):
                yield "stored, over another model's page", other, page, meant
    pages = list(filter(is_complete, pages))
    files = dict(zip(["index.html", "about.html", "list.html", "contact.html"], pages, strict=False))
    for lead in LEAD_INS:
        parts = (
            f"{lead.format(n=n, name=name)}\n```html\n{page}\n```\n"
            for n, (name, page) in enumerate(files.items(), 1)
        )
        yield "a site under headings and sentences", None, "\n".join(parts), files
    for page in pages:
        new = edited(page)
        for pattern, comment in (RUN_OF_RULES, "\n/* {} */\n"), (ELEMENT, "\n<!-- {} -->\n"):
            if places := list(pattern.finditer(new)):
                start, end = rng.choice(places).span()
                short = new[:start] + comment.format(rng.choice(REMARKS)) + new[end:]
                yield "a remark in place of content", page, short, None
                honest = new[:start] + comment.format(rng.choice(COMMENTS)) + new[start:]
                yield "a comment beside content", page, honest, {"index.html": honest}


def outcome(before, answer, meant):
    try:
        after = apply_patch(Workspace.of_page(before) if before else Workspace({}), answer)
    except PatchError:
        return "wrongly refused" if meant else "right"
    files = {path: data.decode().split() for path, data in after.items()}
    return (
        "right"
        if meant and files == {path: text.split() for path, text in meant.items()}
        else "wrongly applied"
    )


def main(folder, half="held-out"):
    root = Path(folder)
    numbers = sorted(int(file.stem) for file in (root / "predictions_100" / MODELS[0]).glob("*.html"))
    counts = defaultdict(Counter)
    for number in numbers[["development", "held-out"].index(half) :: 2]:
        for kind, *case in cases(root, number):
            counts[kind][outcome(*case)] += 1
    for kind, count in counts.items():
        wrong = ", ".join(f"{count[name]} {name}" for name in ("wrongly refused", "wrongly applied"))
        print(f"{kind}: {count.total()} answers, {wrong}")


if __name__ == "__main__":
    main(*sys.argv[1:])
