import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workspace.answering import block, fenced, notes, refusal, written

RULES = ".card { padding: 8px }\n.foot { color: gray }\n"
CARDS = '<div class="card"><p>Tea</p></div>\n<div class="card"><p>Cups</p></div>\n'
FOOTER = '<footer class="foot">Open daily</footer>\n'
PAGE = (
    f"<!DOCTYPE html>\n<html>\n<head>\n<style>\nh1 {{ color: red }}\n{RULES}</style>\n</head>\n<body>\n"
    f'<h1>Shop</h1>\n<main>\n<div class="card"><p>Pots</p></div>\n{CARDS}</main>\n{FOOTER}</body>\n</html>\n'
)
MENDED, FILES = PAGE.replace("red", "blue"), {"index.html": PAGE}
WORDINGS = ["same as original", "other styles", "Rest bleibt gleich", "其余内容不变", "snip", "etc."]
SCRIPT = "".join(f"function f{i}() {{\n  return {i};\n}}\n" for i in range(8))


@pytest.mark.parametrize("words", WORDINGS)
@pytest.mark.parametrize(
    ("gone", "remark"),
    [
        (RULES, "/* {} */"),
        (CARDS, "<!-- {} -->"),
        (FOOTER, "<!-- {} -->"),
        (CARDS, "[{}]"),
        (CARDS, "<p>({})</p>"),
        (CARDS, "{}"),
        (CARDS, "... {} ..."),
    ],
)
def test_a_remark_where_content_is_missing_is_refused_in_any_words(gone, remark, words):
    message = refusal(MENDED.replace(gone, remark.format(words) + "\n"), FILES)
    assert "leaves content out" in message and words in message


@settings(max_examples=150)
@given(st.integers(3, PAGE.count("\n") - 1), st.sampled_from([*WORDINGS, "...", "rest unchanged"]))
def test_any_comment_is_applied_where_nothing_is_missing(at, words):
    lines = MENDED.split("\n")
    page = "\n".join([*lines[:at], f"/* {words} */" if 3 < at < 8 else f"<!-- {words} -->", *lines[at:]])
    assert written(page, FILES) == {"index.html": page}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (CARDS, ""),
        (CARDS, "<!-- removed the two extra cards -->\n"),
        (CARDS, f"<!-- {CARDS} -->\n"),
        (CARDS, "<!-- one wide card -->\n<section><h2>All</h2></section>\n"),
        (f"{CARDS}</main>\n", "</main>\n<!-- Footer -->\n"),
        ("padding: 8px", "/* no padding */"),
        ("padding: 8px", "padding: 4px; /* the rest stays the same */"),
        ("<p>Tea</p>", "<p>[sold out]</p>"),
        ("<p>Tea</p>", "<p>...</p>"),
        ("<p>Tea</p>", "Coming soon"),
    ],
)
def test_an_honest_change_is_applied(old, new):
    page = MENDED.replace(old, new)
    assert written(page, FILES) == {"index.html": page}


def test_a_remark_before_a_new_rule_still_stands_for_the_old_ones():
    page = PAGE.replace(RULES, "/* rest unchanged */\na { outline: 0 }\n")
    assert "leaves content out" in refusal(page, FILES)


def test_moved_content_is_not_missing():
    page = PAGE.replace(CARDS, "<!-- the other cards are below -->\n").replace(FOOTER, FOOTER + CARDS)
    assert written(page, FILES) == {"index.html": page}


@pytest.mark.parametrize(
    ("path", "old", "comment"),
    [
        ("app.js", SCRIPT, "// {}"),
        ("app.py", "".join(f"def f{i}():\n    return {i}\n" for i in range(8)), "# {}"),
    ],
)
def test_code_is_judged_the_same_way(path, old, comment):
    first = old[: old.index("f1")].rpartition("\n")[0].replace("return 0", "return 9") + "\n"
    short = f"{first}{comment.format('les autres fonctions')}\n"
    assert "leaves content out" in refusal(f"{path}\n{fenced(short)}", {path: old})
    for body in old, "start()\n":
        honest = f"{comment.format('clear existing content, and leave the rest unchanged')}\n{body}"
        assert written(f"{path}\n{fenced(honest)}", {path: old}) == {path: honest}


def test_a_block_may_not_leave_out_what_it_quotes_but_may_delete_it():
    quote = f"{CARDS}</main>"
    assert "leaves content out" in refusal(block(quote, "<!-- wie zuvor -->\n</main>\n<hr>"), FILES)
    assert "leaves content out" in refusal(block(quote, "<!-- ... -->\n</main>"), FILES)
    assert "Cups" not in written(block(quote, "<!-- one card is enough -->\n</main>"), FILES)["index.html"]


def test_a_file_that_loses_most_of_itself_without_a_remark_is_named():
    assert "less than half" in notes("<!DOCTYPE html>\n<html><body><h1>Shop</h1></body></html>", FILES)
