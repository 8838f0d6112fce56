import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workspace.answering import block, document, fenced, notes, refusal, written

from web2code_gym.errors import PatchError
from web2code_gym.workspace.linked_files import unloaded_notes

PAGE = document("Home")
FILES, BLOCK = {"index.html": PAGE}, block("Menu", "Links")
INSERT = block("</body>", "<p>New</p>\n</body>")


@pytest.mark.parametrize(
    ("answer", "named"),
    [
        (BLOCK + fenced("h1 { top: 0 }\n", "css"), "h1 { top: 0 }"),
        (f"{BLOCK}Also add\n<div>Tea</div>\n", "<div>Tea</div>"),
        (f'{BLOCK}{{"path": "a.js", "lines": "go()"}}', "go()"),
        (BLOCK + fenced("-a\n+b\n", "diff"), "no @@ line"),
        (BLOCK + document("Other"), "blocks for that file too"),
        (f"{block('Home', 'x')}<answer>{BLOCK}</answer>", "`Home` was not used: it is outside <answer>"),
        (f"{BLOCK}cat >> a.css <<EOF\na {{}}\nEOF\n", "cat >> a.css"),
        (f"{BLOCK}SHELL python3 - <<EOF\nprint()\nEOF\n", "SHELL python3"),
        (f'{BLOCK}{{"css": "b {{}}"}}', "b {}"),
    ],
)
def test_code_that_is_not_used_is_named(answer, named):
    assert written(answer, FILES, one_page=True) == {"index.html": PAGE.replace("Menu", "Links")}
    assert named in notes(answer, FILES, one_page=True)


def test_prose_and_reasoning_bring_no_note():
    assert notes(f"<think>{INSERT}{fenced('a', 'css')}</think>So:\n{BLOCK}That is all.", FILES) == ""


def test_blocks_may_edit_the_listing_before_them():
    answer = document("Shop") + block("<h1>Shop", "<h1>Tea")
    assert written(answer, FILES) == {"index.html": document("Shop").replace("<h1>Shop", "<h1>Tea")}


PARTS = [
    lambda word: block("</body>", f"{word}\n</body>"),
    lambda word: fenced(f"{word} {{}}\n", "css"),
    lambda word: f"Add this to a.css:\n{fenced(word + ' {}' + chr(10), 'css')}",
    lambda word: f"a.css\n{fenced(word + ' {}' + chr(10))}",
    lambda word: fenced(f"-{word}\n+x\n", "diff"),
    lambda word: f'<file path="b.js">\n{word}()\n</file>\n',
    lambda word: f"cat > b.js <<EOF\n{word}()\nEOF\n",
    lambda word: f"<html><body>{word}</body></html>\n",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=5))
def test_every_piece_of_code_is_written_or_named_unless_all_is_refused(parts):
    answer = "And then\n\n".join(part(f"word{at}") for at, part in enumerate(parts))
    try:
        seen = str(written(answer, FILES)) + notes(answer, FILES)
    except PatchError:
        return
    assert all(f"word{at}" in seen for at in range(len(parts)))


@pytest.mark.parametrize(
    "again",
    [INSERT, fenced(INSERT, "html"), f"index.html\n{INSERT}", "@@ -7 +7,2 @@\n+<p>New</p>\n </body>\n"],
)
def test_a_repeated_block_is_applied_once(again):
    answer = f"{INSERT}{BLOCK}Final answer:\n{again}{BLOCK}"
    assert written(answer, FILES) == written(INSERT + BLOCK, FILES)
    assert "applied once" in notes(answer, FILES)


def test_a_block_that_was_undone_may_be_made_again():
    assert written(BLOCK + block("Links", "Menu") + BLOCK, FILES) == written(BLOCK, FILES)


@pytest.mark.parametrize(
    ("whole", "start"),
    [
        (
            "*** Begin Patch\n*** Update File: index.html\n@@\n-<nav>Menu</nav>\n+<p>Tea</p>\n*** End Patch",
            15,
        ),
        ("@@ -5 +5,2 @@\n-<nav>Menu</nav>\n+<p>Tea</p>\n+<p>Cups</p>", 47),
        ('@@\n-<nav>Menu</nav>\n+<nav class="a">Tea</nav', 22),
        ('<file path="a.css">\na { top: 0 }\n</file>', 19),
        ("SHELL cat > a.css <<'EOF'\na { top: 0 }\nEOF", 25),
        ('{"path": "a.css", "content": "a { top: 0 }"}', 29),
        (BLOCK.strip(), 5),
    ],
)
def test_a_patch_is_refused_wherever_it_is_cut(whole, start):
    for end in range(start, len(whole)):
        assert "cut off" in refusal(whole[:end], FILES), whole[:end]


def test_a_hunk_that_lacks_the_lines_it_announced_is_cut_off():
    assert "cut off" in refusal("@@ -5 +5 @@\n-<nav>Menu</nav>\n", FILES)


def unloaded(files, **options):
    found = unloaded_notes({}, {path: text.encode() for path, text in files.items()}, **options)
    return [note.split()[2].rstrip(",") for note in found]


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({"index.html": "<p>a.css</p>", "a.css": ""}, ["a.css"]),
        ({"index.html": "<link href=a.css?v=2><script src='/js/b.js'>", "a.css": "", "js/b.js": ""}, []),
        ({"index.html": '<link href="a.css">', "css/a.css": ""}, ["css/a.css"]),
        ({"index.html": '<!-- <link href="a.css"> -->', "a.css": ""}, ["a.css"]),
        ({"p/a.html": '<link href="../a.css">', "a.css": "@import url(b.css);", "b.css": ""}, []),
        ({"index.html": "", "a.js": "import './b.js'", "b.js": "import './a.js'"}, ["a.js", "b.js"]),
    ],
)
def test_a_file_that_no_page_loads_is_named(files, wanted):
    assert unloaded(files) == wanted


def test_a_server_may_load_a_file_from_anywhere():
    files = {
        "start.sh": "node s.js",
        "s.js": "require('./db'); '/static/a.css'",
        "db.js": "",
        "web/a.css": "",
    }
    assert unloaded(files | {"b.css": "/* b.css */"}, served=True) == ["b.css"]
    assert unloaded({"package.json": "{}", "pages/about.js": ""}, served=True) == []
