import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from web2code_gym.errors import PatchError
from web2code_gym.workspace import Edit, Workspace, apply_edits, apply_patch, write_patch
from web2code_gym.workspace.blocks import format_block as block

PIECES = [
    *["\n", "\n", "\r\n", "\r", " ", "  ", "\t", "a", "b", "é", "\0", "\u2028", "\ufeff", "<li>x</li>\n"],
    *["=======", "<<<<<<< SEARCH", ">>>>>>> REPLACE", "=" * 16, ">" * 16 + " REPLACE", "```", "@@"],
    *["<think>", "</think>", "</answer>", "<!DOCTYPE html>", "</html>", "<b>x</b>" * 50, "y" * 320],
]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=20)


@st.composite
def edited_texts(draw):
    text = draw(texts)
    cuts = sorted(draw(st.lists(st.integers(0, len(text)), max_size=8)))
    edits = [Edit(start, end, draw(texts)) for start, end in zip(cuts[::2], cuts[1::2], strict=False)]
    return text, draw(st.permutations(edits))


def edit_of(text, old, new, after=0):
    start = text.index(old, after)
    return Edit(start, start + len(old), new)


@settings(max_examples=400)
@given(edited_texts())
def test_patch_gives_exactly_the_edited_text(case):
    text, edits = case
    assert apply_patch(Workspace.of_page(text), write_patch(text, edits)).html == apply_edits(text, edits)


def test_edits_apply_in_any_order():
    assert apply_edits("abcdef", [Edit(4, 6, ""), Edit(0, 1, "XY"), Edit(2, 2, "-")]) == "XYb-cd"


def test_insertions_at_one_offset_keep_their_order():
    assert apply_edits("ab", [Edit(1, 2, "B"), Edit(1, 1, "z"), Edit(1, 1, "y")]) == "azyB"


@pytest.mark.parametrize(
    "edits", [[Edit(0, 2, ""), Edit(1, 3, "")], [Edit(2, 1, "")], [Edit(0, 9, "")], [Edit(-1, 1, "")]]
)
def test_overlapping_or_outlying_edits_are_a_bug_in_the_caller(edits):
    with pytest.raises(ValueError, match="overlaps another or lies outside"):
        apply_edits("abc", edits)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_short_line_is_quoted_whole(newline):
    text = newline.join(["<div>", '  <h2 class="title red">Hi</h2>', "</div>"])
    expected = block('  <h2 class="title red">Hi</h2>', '  <h2 class="title">Hi</h2>')
    assert write_patch(text, [edit_of(text, " red", "")]) == expected


def test_a_long_line_is_quoted_in_part():
    text = "".join(f'<p id="p{i}" class="a">text</p>' for i in range(1000))
    edit = edit_of(text, '"a"', '"b"', after=text.index("p500"))
    assert write_patch(text, [edit]) == block('<p id="p500" class="a">', '<p id="p500" class="b">')


def test_context_grows_only_until_the_match_is_unique():
    text = "".join(f"<h2>{i}</h2>\n<p>same</p>\n<hr>\n" for i in range(9))
    edit = edit_of(text, "same", "new", after=text.index("4"))
    assert write_patch(text, [edit]) == block("<h2>4</h2>\n<p>same</p>", "<h2>4</h2>\n<p>new</p>")


def test_among_identical_rows_context_runs_to_the_nearer_end():
    text = "<ul>\n" + "<li>x</li>\n" * 500 + "</ul>\n"
    edit = edit_of(text, "x", "y", after=len(text) - 28)
    assert write_patch(text, [edit]) == block(
        "<li>x</li>\n<li>x</li>\n</ul>", "<li>y</li>\n<li>x</li>\n</ul>"
    )


def test_neighbouring_edits_share_a_block_and_distant_ones_do_not():
    text = "one\ntwo\nthree\nfour\nfive\n"
    edits = [edit_of(text, word, word.upper()) for word in ("five", "one", "two")]
    assert write_patch(text, edits) == block("one\ntwo", "ONE\nTWO") + "\n" + block("five", "FIVE")


def test_a_later_block_allows_for_what_an_earlier_one_wrote():
    text = "a\n1\n2\n3\nb\n"
    assert write_patch(text, [Edit(0, 1, "b"), Edit(8, 9, "c")]) == block("a", "b") + "\n" + block(
        "3\nb", "3\nc"
    )


def test_no_edits_give_a_block_that_changes_nothing():
    assert write_patch("<html>\n</html>\n", []) == block("<html>", "<html>")


def test_edits_too_large_for_any_patch_are_refused():
    with pytest.raises(PatchError, match="over the limit"):
        write_patch("a", [Edit(0, 1, "b" * 1_000_001)])
