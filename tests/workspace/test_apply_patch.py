import difflib
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workspace.answering import fenced

from web2code_gym.errors import PatchError
from web2code_gym.limits import MAX_FEEDBACK_CHARS, MAX_HTML_BYTES, MAX_PATCH_BYTES
from web2code_gym.workspace import Workspace, apply_patch
from web2code_gym.workspace.scanning import MAX_CHANGES

PAGE = """<!DOCTYPE html>
<html>
<body>
  <main>
    <h1>Old</h1>

    <p>Text</p>
  </main>
</body>
</html>
"""
MENDED = PAGE.replace("Old", "New")
SITE = Workspace.of_page(PAGE, {"style.css": b"a {}\nb {}\n", "img/logo.png": b"\x89PNG\0"})


def block(search, replace):
    return "\n".join(filter(None, ["<<<<<<< SEARCH", search, "=======", replace, ">>>>>>> REPLACE\n"]))


def patched(text, action):
    return apply_patch(Workspace.of_page(text), action).html


def changed_files(action):
    return apply_patch(SITE, action).changes_from(SITE)


def refusal(action, text=None):
    with pytest.raises(PatchError) as caught:
        apply_patch(SITE if text is None else Workspace.of_page(text), action)
    return str(caught.value)


def cases(names, table):
    return pytest.mark.parametrize(names, table.values(), ids=table.keys())


BLOCK = block("    <h1>Old</h1>", "    <h1>New</h1>")
DRAFT = block("    <p>Text</p>", "    <p>Draft</p>")
HUNK = "   <main>\n-    <h1>Old</h1>\n+    <h1>New</h1>\n \n     <p>Text</p>\n"
HEADER = "--- a/index.html\n+++ b/index.html\n"
DIFF = f"{HEADER}@@ -4,4 +4,4 @@\n{HUNK}"
CSS_BLOCK = block("a {}", "i {}")


@cases(
    "form",
    {
        "block": BLOCK,
        "fenced block": fenced(BLOCK, "html"),
        "block in a diff fence": fenced(BLOCK, "diff"),
        "diff": DIFF,
        "fenced diff": fenced(DIFF, "diff"),
        "fenced diff without @@": fenced(HUNK, "diff"),
        "document": MENDED,
        "fenced document": fenced(MENDED, "html"),
    },
)
@cases(
    "wrap",
    {
        "alone": str,
        "in prose": "The heading is wrong.\n\n{}\nThat mends it:\n- one\n+ two\n".format,
        "before bullets": "{}\n- Changed the heading\n".format,
        "named": "index.html\n{}".format,
        "after thinking": f"<think>\n{DRAFT}</think>\n{{}}".format,
        "right after thinking": f"<thinking>{DRAFT}</thinking>{{}}".format,
        "after a lone closer": f"Try:\n{DRAFT}</think>\n{{}}".format,
        "after a broken block": "<<<<<<< SEARCH\nx\nno.</think>\n{}".format,
        "after a broken fence": "```html\n<div>\nno.</think>\n{}".format,
        "after a broken document": "<!DOCTYPE html>\n<html>\n<p>\n</think>\n{}".format,
        "after a broken fenced document": "```html\n<!DOCTYPE html>\n<html>\n</think>\n{}".format,
        "after a broken diff": "```diff\n@@ @@\n-x\nno.</think>\n{}".format,
        "in answer tags": f"{DRAFT}<answer>\n{{}}</answer>".format,
        "tight in answer tags": lambda form: f"<answer>{form.rstrip()}</answer>",
        "before an answer in words": "{}<answer>Done</answer>".format,
        "before a remark on tags": "{}\nI left the `<think>` and <think> tags alone.".format,
        "among snippets": "Now:\n```html\n<h1>Old</h1>\n```\nFix:\n{}\nSo:\n```css\nh1 {{}}\n```".format,
        "CRLF": lambda form: form.replace("\n", "\r\n"),
        "after a surrogate": "\ud800\0\n{}".format,
    },
)
def test_every_form_in_every_wrapping(form, wrap):
    result = changed_files(wrap(form))
    assert result.keys() == {"index.html"}
    assert result["index.html"].decode().removesuffix("\n") == MENDED.removesuffix("\n")


@cases(
    "action",
    {
        "short markers": "<<<< SEARCH\nOld\n====\nNew\n>>>>> REPLACE",
        "long markers": "<<<<<<<<<SEARCH \nOld\n========== \nNew\n>>>>>>>> replace ",
        "doubled divider": "<<<<<<< SEARCH\nOld\n=======\nNew\n=======\n>>>>>>> REPLACE",
        "opener after prose": f"Here: {BLOCK}",
        "no indentation": block("<h1>Old</h1>", "<h1>New</h1>"),
        "too much indentation": block("\t\t<h1>Old</h1>", "\t\t<h1>New</h1>"),
        "only SEARCH misindented": block("\t<h1>Old</h1>", "    <h1>New</h1>"),
        "trailing spaces": block("  <main>  \n    <h1>Old</h1> ", "  <main>  \n    <h1>New</h1>"),
        "flattened": block("<main>\n<h1>Old</h1>", "<main>\n<h1>New</h1>"),
        "extra blank ends": block("\n\n  <main>\n    <h1>Old</h1>", "\n\n  <main>\n    <h1>New</h1>"),
        "indented block": textwrap.indent(fenced(BLOCK), "   "),
        "indented diff": textwrap.indent(fenced(DIFF, "diff"), "   "),
        "indented document": textwrap.indent(fenced(MENDED), "   "),
        "unclosed fence, whole block": f"```html\n{BLOCK}",
        "unclosed fence, whole diff": f"```diff\n{DIFF}",
        "unclosed fence, whole document": f"```html\n{MENDED}",
        "tilde fence": f"~~~html\n{MENDED}~~~",
        "document after prose on its line": f"Here it is: {MENDED}I closed it with </html>\n",
        "last document counts": fenced(PAGE.replace("Old", "Draft")) + "Or better:\n" + fenced(MENDED),
        "document beside blocks": BLOCK + "Giving:\n" + fenced("<html><body>...</body></html>\n"),
        "named snippet beside blocks": "index.html\n" + fenced("<h1>Old</h1>\n") + BLOCK,
        "sketch of a diff beside blocks": fenced("-Old\n+New\n", "diff") + BLOCK,
        "blocks in sequence": block("Old", "Mid") + block("Mid", "New"),
        "wrong hunk numbers": f"{HEADER}@@ -90,1 +7,33 @@ main\n{HUNK}",
        "no hunk numbers": f"{HEADER}@@ ... @@\n{HUNK}",
        "no headers": f"@@\n{HUNK}",
        "headers only": HEADER + HUNK,
        "git headers": f"diff --git a/index.html b/index.html\nindex 1a..2b 100644\n{DIFF}",
        "timestamps": f"--- index.html\t2025-01-01\n+++ index.html.new\t2025-01-02\n@@ @@\n{HUNK}",
        "placeholder headers": f"--- original\n+++ modified\n@@ @@\n{HUNK}",
        "blank context without its space": DIFF.replace("\n \n", "\n\n"),
        "context without its space": f"@@ @@\n<html>\n<body>\n{HUNK}",
        "update file envelope": f"*** Begin Patch\n*** Update File: index.html\n@@\n{HUNK}*** End Patch",
        **{
            f"after {prose!r}": f"{prose}\n{BLOCK}"
            for prose in ["I won't touch style.css", "**h1.title**", "Done.", "</div>"]
        },
    },
)
def test_slips_with_one_meaning_are_forgiven(action):
    assert changed_files(action) == {"index.html": MENDED.encode()}


@cases(
    ("action", "reason"),
    {
        "empty": ("", "SEARCH/REPLACE blocks, a unified diff, or the whole file"),
        "prose": ("I would change the heading.", "No patch found"),
        "only a draft": (f"<think>{BLOCK}</think>", "No patch found"),
        "only a draft, lone closer": (f"{BLOCK}</think>Done", "No patch found"),
        "unclosed thinking": (f"<think>\n{BLOCK}", "<think> is never closed"),
        "unclosed block": (f"{BLOCK}<<<<<<< SEARCH\na\n=======\nb", "cut off"),
        "half an opener": (f"{BLOCK}<<<<<<< SEA", "cut off"),
        "unclosed wide block": (f"{'<' * 16} SEARCH\nOld\n=======\n>>>>>>> REPLACE", "needs 16 '='"),
        "no opener": (f"{BLOCK}a\n=======\nb\n>>>>>>> REPLACE", "belongs to no SEARCH block"),
        "no divider": ("<<<<<<< SEARCH\nOld\n>>>>>>> REPLACE", "no ======= line"),
        "two dividers": (block("Old", "New\n=======\nNewer"), "more than one ======= line"),
        "empty SEARCH": (block("", "<p>"), "the file exists"),
        "cut-off document": (MENDED[:-20], "cut off before </html>"),
        "cut-off fenced document": (f"```html\n{MENDED[:-20]}", "cut off before </html>"),
        "cut-off file": ("app.js\n```js\nlet a", "app.js is cut off"),
        "cut-off diff": (f"```diff\n{DIFF[:-30]}", "diff is cut off"),
        "cut-off snippet": (f"{BLOCK}```html\n<p", "cut off"),
        "fragment": (fenced("<h1>New</h1>\n", "html"), "fragment"),
        "named fragment": ("index.html\n" + fenced("<h1>New</h1>\n"), "fragment, not a whole document"),
        "unknown file": (f"app.js\n{BLOCK}", "The files are: img/logo.png, index.html, style.css"),
        "binary file": (f"img/logo.png\n{block('PNG', 'GIF')}", "binary"),
        "file as folder": (f"style.css/a.css\n{block('', 'x')}", "both a file and the folder"),
        "folder as file": (f"File: img\n{block('', 'x')}", "both a file and the folder"),
        "page deleted": ("--- a/index.html\n+++ /dev/null\n", "it is the page"),
        "nothing to delete": ("--- a/x.css\n+++ /dev/null\n", "no such file"),
        "rename": ("diff --git a/style.css b/x.css\nrename from style.css\nrename to x.css\n", "rename"),
        "hunk with no place": ("@@ ... @@\n+<p>\n", "Quote the lines next to the change"),
        "surrogate": (block("Old", "\udc00"), "\\udc00, which is not valid Unicode"),
        "second block misses": (BLOCK + block("absent", "x"), "Nothing was changed. Block 2"),
        "too long": ("é" * (MAX_PATCH_BYTES // 2) + BLOCK, "over the limit of 1,000,000 bytes"),
        "endless open fences": ("```a\n" * 2000 + BLOCK, "too many code fences"),
        "endless tags": ("</think>" * 20_000, "too many parts"),
        "too many blocks": (block("Old", "Old") * (MAX_CHANGES + 1), "more than 2000"),
    },
)
def test_anything_else_is_refused_with_its_reason(action, reason):
    assert reason in refusal(action)


@pytest.mark.parametrize(
    "elision", ["<!-- rest unchanged -->", "<!-- ... -->", "/* existing styles */", "// ... more", "..."]
)
def test_a_whole_file_may_not_leave_content_out(elision):
    page = PAGE.replace("<p>Text</p>", elision)
    assert "leaves content out" in refusal(page)
    assert patched(page, page.replace("Old", "New")) == page.replace("Old", "New")


@pytest.mark.parametrize(
    "content",
    [
        "<!-- Hero section -->",
        "<!--[if IE]>\n<html class=ie>\n<![endif]-->",
        "<p>Prices stay unchanged, see https://example.com/... for the rest of the page</p>",
        "<pre>\n```\ncode\n```\n</pre>",
        "<pre>\n<think>hm</think>\n</pre>",
        '<script>w.write("<html></html>");\nlet t = `\n<html>\n<p></p>\n</html>\n`</script>',
    ],
)
@pytest.mark.parametrize("wrap", [str, fenced])
def test_a_whole_file_may_hold_lookalikes(content, wrap):
    page = PAGE.replace("<p>Text</p>", content)
    assert patched(PAGE, wrap(page)) == page


@cases(
    ("text", "action", "expected"),
    {
        "no change": ("a\n", block("a", "a"), "a\n"),
        "lines removed": ("a\n  b\nc\n", block("b", ""), "a\nc\n"),
        "part removed": ("a b c\n", block(" b", ""), "a c\n"),
        "whole line outranks part": ("xa\na\n", block("a", "b"), "xa\nb\n"),
        "line added to a quote without indent": ("  a\n", block("a", "a\nb\n  c"), "  a\n  b\n    c\n"),
        "line added with its own indent": ("  a\n", block("a", "a\n  b"), "  a\n  b\n"),
        "shifted right": ("  a\n    b\n", block("a\n  b", "a\n  b\n    c\nd"), "  a\n    b\n      c\n  d\n"),
        "shifted left": ("  a\n", block("      a", "      a\n    b"), "  a\nb\n"),
        "spaces for tabs": ("\ta\n\t\tb\n", block("  a\n    b", "  a\n    c\n    b"), "\ta\n\t\tc\n\t\tb\n"),
        "flattened, line added": ("a\n  b\nc\n", block("a\nb\nc", "a\nb\nx\nc"), "a\n  b\n  x\nc\n"),
        "blank line skipped": ("a\n\nb\n", block("a\nb", "c"), "c\n"),
        "loose ends inside lines": ("x a\n  b y\n", block("a\nb", "A\nB"), "x A\n  B y\n"),
        "indented part of a line": ("xay\n", block("  a ", "  b "), "xby\n"),
        "CRLF file": ("a\r\nb\r\nc\r\n", block("a\nb", "x\ny"), "x\r\ny\r\nc\r\n"),
        "CRLF file, loosely": (" a\r\n b\r\n", block("a\nb", "x\ny"), " x\r\n y\r\n"),
        "mixed line ends": ("a\nb\r\nc\r\n", block("b\nc", "x"), "a\nx\r\n"),
        "divider in the page": ("a\n=======\nb\n", block("a\n=======\nb", "c\n======="), "c\n=======\n"),
        "longer rule in the page": ("a\n=========\n", block("a\n=========", "b"), "b\n"),
        "tags in the page": ("<think>\n```\n", block("<think>\n```", "</think>"), "</think>\n"),
        "empty page": ("", block("", "a"), "a\n"),
        "number settles a tie": ("a\na\na\n", "@@ -2 +2 @@\n-a\n+b\n", "a\nb\na\n"),
        "number settles a loose tie": (" a\n\n a\n", "@@ -3 +3 @@\n-\ta\n+\tb\n", " a\n\n b\n"),
        "number settles parts": ("xa\nya\n", "@@ -2 +2 @@\n-a\n+b\n", "xa\nyb\n"),
        "numbers are the old file's": (
            "t\na\na\na\n",
            "@@ -1 +1,2 @@\n t\n+u\n@@ -3 +4 @@\n-a\n+b\n",
            "t\nu\na\nb\na\n",
        ),
        "insertion by number": ("a\nb\n", "@@ -1,0 +2 @@\n+x\n", "a\nx\nb\n"),
        "insertion at the end": ("a", "@@ -1,0 +2 @@\n+x\n", "a\nx"),
        "newline added": ("a", "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+b\n", "b\n"),
        "newline removed": ("a\n", "@@ -1 +1 @@\n-a\n+b\n\\ No newline at end of file\n", "b"),
        "removed line of dashes": ("a\n-- b\n", "@@ @@\n a\n--- b\n+c\n", "a\nc\n"),
        "first hunk without @@": ("a\nb\n", fenced("-a\n+x\n@@\n-b\n+y\n", "diff"), "x\ny\n"),
        "bare context after a gap": ("a\n\n<b>\nc\n", "@@\n-a\n+x\n\n<b>\n-c\n+y\n", "x\n\n<b>\ny\n"),
        "huge indent is not copied": (" " * 300 + "a", block("a", "a\nb"), " " * 300 + "a\nb"),
        "fence as context": ("```\na\n", fenced("@@ @@\n ```\n-a\n+b\n", "diff"), "```\nb\n"),
    },
)
def test_result_of_a_match(text, action, expected):
    assert patched(text, action) == expected


@cases(
    ("text", "action", "places"),
    {
        "lines": ("a\nb\na\n", block("a", "c"), "2 places: line 1, line 3."),
        "columns": ("<b><b>", block("<b>", "c"), "line 1 column 1, line 1 column 4."),
        "overlapping": ("a\na\na\n", block("a\na", "c"), "line 1, line 2."),
        "loose": ("\n a\n\n  a\n", block("\ta", "c"), "line 2, line 4."),
        "many": ("a\n" * 99, block("a", "c"), "more than 8 places"),
        "number near a match": ("a\nb\nb\nb\na\n", "@@ -2 +2 @@\n-a\n+c\n", "line 1, line 5."),
        "number on a blank line": (" a\n\n a\n", "@@ -2 +2 @@\n-\ta\n+\tc\n", "line 1, line 3."),
        "number hits two": ("a a\n", "@@ -1 +1 @@\n-a\n+c\n", "column 1, line 1 column 3."),
    },
)
def test_an_ambiguous_match_is_refused_with_its_places(text, action, places):
    assert places in refusal(action, text)


def test_a_miss_shows_the_nearest_lines():
    assert refusal(block("<h1>Odd</h1>", "x")).endswith("are:\n4:   <main>\n5:     <h1>Old</h1>\n6: ")


def test_a_miss_on_a_long_line_shows_only_the_near_part():
    text = "".join(f'<p id="p{i}" class="a">text</p>' for i in range(1000))
    message = refusal(block('<p id="p700" class="b">', "x"), text)
    assert '<p id="p700" class="a">' in message
    assert len(message) < 500


@pytest.mark.parametrize(
    "action",
    [
        *(
            f"{name}\n{body}"
            for name in [
                *["style.css", "`style.css`", "**style.css**:", "File: style.css", "### 2. `./style.css`"],
                *["**File:** `b/style.css`", "/* style.css */", "style.css (updated)\n"],
            ]
            for body in [CSS_BLOCK, fenced(CSS_BLOCK, "css"), fenced("i {}\nb {}\n"), "@@\n-a {}\n+i {}\n"]
        ),
        *(
            fenced(body, info)
            for info in ["style.css", "css style.css", "css:style.css", 'css title="style.css"']
            for body in [CSS_BLOCK, "i {}\nb {}\n"]
        ),
        fenced(f"style.css\n{CSS_BLOCK}", "css"),
        fenced("/* style.css */\ni {}\nb {}\n", "css"),
        "style.css\n" + fenced(block("a {}", "u {}")) + "\n" + fenced(block("u {}", "i {}")),
        "--- a/style.css\n+++ b/style.css\n@@\n-a {}\n+u {}\n\n@@\n-u {}\n+i {}\n",
    ],
)
def test_another_file_is_named(action):
    assert changed_files(action) == {"style.css": b"i {}\nb {}\n"}


def test_a_name_does_not_reach_past_prose():
    assert changed_files(f"style.css\n{CSS_BLOCK}Now the page.\n{BLOCK}") == {
        "style.css": b"i {}\nb {}\n",
        "index.html": MENDED.encode(),
    }


def test_a_diff_creates_edits_and_deletes_files():
    action = (
        "--- /dev/null\n+++ b/js/app.js\n@@ -0,0 +1,2 @@\n+one\n+two\n\\ No newline at end of file\n"
        "diff --git a/empty.txt b/empty.txt\nnew file mode 100644\n"
        "diff --git a/style.css b/style.css\ndeleted file mode 100644\n"
        f"--- a/style.css\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-a {{}}\n-b {{}}\n{DIFF}"
    )
    assert changed_files(action) == {
        "js/app.js": b"one\ntwo",
        "empty.txt": b"",
        "style.css": None,
        "index.html": MENDED.encode(),
    }


def test_listings_and_empty_searches_create_files():
    readme = "Run:\n```sh\nls\n```\nDone.\n"
    action = (
        f"about.html\n{fenced(MENDED)}README.md\n{fenced(readme, 'md')}"
        f"start.sh\n{block('', 'ls')}{block('ls', 'pwd')}"
    )
    expected = {"about.html": MENDED.encode(), "README.md": readme.encode(), "start.sh": b"pwd\n"}
    assert changed_files(action) == expected


@pytest.mark.parametrize(
    "path",
    [
        *["../x.css", "a/../../x.css", "/tmp/x", "C:/x.css", "C:\\x.css", "css\\x.css", "~/x.css"],
        *["x\0.css", "\ud800.css", "css//x.css", "x" * 300 + ".css", "x" * 9000 + ".css"],
    ],
    ids=lambda path: ascii(path[:20]),
)
@pytest.mark.parametrize(
    "form", ["{}\n" + block("", "x"), "--- /dev/null\n+++ {}\n@@\n+x\n", "```{}\nx\n```"]
)
def test_no_path_leaves_the_workspace(path, form):
    assert "not a usable path" in refusal(form.format(path))


def test_a_result_over_the_limit_is_refused():
    text = "a" + "b" * (MAX_HTML_BYTES - 1)
    assert len(patched(text, block("a", "c"))) == MAX_HTML_BYTES
    assert "over the limit of 5,000,000 bytes" in refusal(block("a", "é"), text)


def test_many_blocks_on_a_large_file_are_refused():
    assert "too many blocks for a file of this size" in refusal(block("a", "a") * 200, "a" + "b" * 4_000_000)


FRAGMENTS = [
    *["<<<<<<< SEARCH\n", "=======\n", ">>>>>>> REPLACE\n", "<" * 16 + " SEARCH\n", "```", "```diff\n"],
    *["<think>", "</think>", "<answer>", "</answer>", "<!DOCTYPE html>", "<html>", "</html>", "@@ @@\n"],
    *["@@ -0,0 +1 @@\n", "@@ -5 +5 @@\n", "--- a/style.css\n", "--- /dev/null\n", "+++ /dev/null\n"],
    *["+++ b/x.js\n", "diff --git ", "\\ No newline\n", "style.css\n", "-", "+", " ", "\n", "\n", "\r"],
    *["\0", "\ud800", "Old\n", "<main>\n", "<", BLOCK, DIFF],
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=14).map("".join))
def test_any_answer_applies_or_is_refused_in_words(action):
    try:
        assert "index.html" in apply_patch(SITE, action)
    except PatchError as error:
        assert 0 < len(str(error).encode().decode()) <= MAX_FEEDBACK_CHARS


line_lists = st.lists(
    st.sampled_from(["a", "a", " a", "b", "", "-- c", "```", "@@"]), min_size=1, max_size=12
)


@settings(max_examples=300)
@given(line_lists, line_lists, st.integers(0, 3))
def test_a_correct_diff_gives_the_new_file(old, new, context):
    diff = "\n".join(difflib.unified_diff(old, new, "a/index.html", "b/index.html", n=context, lineterm=""))
    if diff:
        assert patched("\n".join([*old, ""]), diff) == "\n".join([*new, ""])


@pytest.mark.parametrize("text", ["<!DOCTYPE html>\n<h1>New</h1>\n", "<h1>New</h1>\n"])
def test_a_new_page_may_leave_out_optional_tags_and_a_rewritten_one_may_not(text):
    answer = "index.html\n" + fenced(text)
    assert apply_patch(Workspace({}), answer).html == text
    with pytest.raises(PatchError, match="Send the complete file"):
        apply_patch(SITE, answer)
