"""Answers that can be read in two ways are applied as meant, or refused."""

import difflib
import random
import re

import pytest
from workspace.answering import block, document, fenced, notes, refusal, written

CSS = ".card {\n  margin: 0;\n  padding: 8px;\n}\n.btn {\n  padding: 8px;\n}\n.tag {\n  padding: 8px;\n}\n"
PAGE = document("Home").replace("</body>", "<ul>\n  <li>Two</li>\n</ul>\n<p>Price 10</p>\n</body>")
FILES = {"index.html": PAGE, "a.css": CSS}
LINKS = block("Menu", "Links")


def page(answer, text=PAGE):
    return written(answer, {"index.html": text})["index.html"]


@pytest.mark.parametrize("seed", range(4))
def test_a_diff_joins_no_lines_even_with_blank_context_that_the_file_lacks(seed):
    draw = random.Random(seed)
    for _ in range(150):
        old = [f"{' ' * draw.choice([0, 2])}old{at}();" for at in range(6)]
        # The writer remembers blank lines that are not there.
        seen = [each for line in old for each in [""] * draw.randrange(2) + [line]] + [""]
        new, at = seen.copy(), draw.randrange(len(seen) + 1)
        new[at : at + draw.randrange(2)] = ["// a", "// b"][: draw.randint(1, 2)]
        diff = list(difflib.unified_diff(seen, new, "a.js", "a.js", n=draw.randint(1, 3), lineterm=""))
        if not any(line.startswith((" ", "-")) and "old" in line for line in diff):
            continue
        text = "\n".join(line.rstrip() for line in diff) + "\n"
        answer = fenced(re.sub("@@.*", "@@", text) if draw.randrange(2) else text, "diff")
        result = written(answer, {"a.js": "\n".join([*old, ""])})["a.js"]
        assert list(filter(None, map(str.strip, result.split("\n")))) == [
            each.strip() for each in new if each
        ]
        assert result.endswith("\n")


THREE = block("<li>Two</li>", "<li>Two</li>\n  <li>Three</li>")


@pytest.mark.parametrize(
    "answer",
    [
        block("Price 10", "Price 100") + block("Price 10", "Price 105"),
        block("<p>Price 10</p>", "<p>Price 100</p>") + LINKS + block("Price 10", "Price 105"),
        block("Price 10", "Price 10 USD") + block("Price 10", "Price 10 EUR"),
        f"{THREE}Use this instead:\n{THREE.replace('Three', 'Four')}",
    ],
)
def test_a_block_that_may_revise_another_is_refused(answer):
    assert "Send one block for that place" in refusal(answer, FILES)


@pytest.mark.parametrize("hunk", ["   <li>Two</li>\n+  <li>Three</li>\n", "+  <li>Three</li>\n </ul>\n"])
def test_an_insertion_that_is_restated_is_made_once(hunk):
    answer = f"{THREE}Or as a diff:\n" + fenced(f"@@\n{hunk}", "diff")
    assert page(answer) == page(THREE) and "applied once" in notes(answer, FILES)


def test_blocks_may_build_on_each_other():
    answer = block("</body>", "<hr>\n</body>") + "And a script:\n" + block("</body>", "<br>\n</body>")
    assert page(answer) == PAGE.replace("</body>", "<hr>\n<br>\n</body>")
    assert "all were applied" in notes(answer, FILES)
    answer = block("<p>Price 10</p>", "<h2>Price 10</h2>") + block("Price 10", "Price 11")
    assert page(answer) == PAGE.replace("<p>Price 10</p>", "<h2>Price 11</h2>")


def test_the_last_answer_section_counts():
    answer = f"<answer>\n{THREE}</answer>\nWait, no.\n<answer>\n{LINKS}</answer>"
    assert page(answer) == page(LINKS) and "later <answer>" in notes(answer, FILES)
    assert "in one" in refusal(answer.replace(THREE, f"a.css\n{block('margin', 'top')}"), FILES)


@pytest.mark.parametrize("dress", ["```html\n{}\n```", "REPLACE WITH:\n{}", "REPLACE:\n```\n{}\n```"])
def test_what_only_presents_the_new_text_is_dropped(dress):
    assert page(block("Menu", dress.format("Links"))) == page(LINKS)
    assert written(f"b.js\n{block('', dress.format('go()'))}") == {"b.js": "go()\n"}
    assert page(block("x", dress.format("a")), "<pre>\nx\n</pre>") == f"<pre>\n{dress.format('a')}\n</pre>"
    assert dress.format("a") in page(block("Menu", dress.format("a"), 16))


@pytest.mark.parametrize("new", ["a\n```", "```html\na", "Menu\nREPLACE WITH:\na", "Replace with:\na"])
def test_a_line_that_may_be_content_is_refused(new):
    assert "16 characters wide" in refusal(block("Menu", new), FILES)


@pytest.mark.parametrize("new", ["<div>\n```js\na\n```\n</div>", "Replace with:"])
def test_a_tutorial_s_text_is_content(new):
    assert page(block("Menu", new)) == PAGE.replace("Menu", new)


@pytest.mark.parametrize(
    "other",
    [
        "**<<<<<<< SEARCH**\na\n=======\nb\n**>>>>>>> REPLACE**\n",
        "------- SEARCH\na\n=======\nb\n+++++++ REPLACE\n",
        "SEARCH: a\nREPLACE: b\n",
        "<search>a</search>\n<replace>b</replace>\n",
    ],
)
def test_an_edit_in_another_form_is_refused(other):
    for answer in LINKS + other, other + LINKS, fenced(LINKS + other), f"a.css\n{fenced(other)}":
        assert "form that can't be read" in refusal(answer, FILES)


@pytest.mark.parametrize("other", ["Find: teal\nReplace with: red", "-teal\n+red"])
def test_what_may_be_an_edit_is_named(other):
    assert "teal" in notes(LINKS + other, FILES)


@pytest.mark.parametrize(
    "form",
    [
        "File: a.css (add at the end)\n```css\n{}```",
        "### a.css (append)\n```css\n{}```",
        "```css a.css (additions)\n{}```",
        "```css\n/* a.css (add this) */\n{}```",
        '<file path="a.css" mode="append">\n{}</file>',
    ],
)
def test_a_part_does_not_replace_its_file(form):
    assert "looks like a part" in refusal(form.format("i { left: 0 }\n"), FILES)
    assert written(form.format(CSS + "i {}\n"), FILES)["a.css"].endswith(CSS + "i {}\n")


def test_a_block_that_fits_several_pages_goes_to_the_one_spoken_of_or_gets_a_note():
    site = FILES | {"about.html": document("About")}
    assert list(written(f"On the About page:\n{LINKS}", site)) == ["about.html"]
    for answer in LINKS, f"Add a link to the About page:\n{LINKS}":
        assert list(written(answer, site)) == ["index.html"] and "not about.html" in notes(answer, site)
    assert notes(f"index.html\n{LINKS}", site) == notes(f"On the home page:\n{LINKS}", site) == ""


def envelope(header, old="padding: 8px"):
    return f"*** Begin Patch\n*** Update File: a.css\n{header}\n-  {old};\n+  top: 0;\n*** End Patch"


@pytest.mark.parametrize("header", ["@@ .btn {", "@@ .btn", "@@ .btn { @@", "@@ .card {\n@@ }"])
def test_a_hunk_applies_after_its_anchor(header):
    assert written(envelope(header), FILES) == {"a.css": CSS.replace("n {\n  padding: 8px", "n {\n  top: 0")}


def test_an_anchor_that_does_not_fit_settles_nothing():
    assert "ambiguous" in refusal(envelope("@@ the button"), FILES)
    assert "not after `.btn {`" in refusal(envelope("@@ .btn {", "margin: 0"), FILES)
