import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workspace.answering import block, document, fenced, notes, refusal, written

HOME, LIST = document("Home"), document("List")
CSS, JS = "h1 { color: red }\np { margin: 0 }\n", "const menu = `${1}`;\nopen(menu);\n"
FILES = {"index.html": HOME, "list.html": LIST, "css/site.css": CSS, "app.js": JS}
LEAD_INS = [
    "### Page 3 ({})",
    "## 2. The next file: `{}`",
    "### Step 2 — {} (the rest)",
    "**Page 3 ({})**",
    "**2. Next - {}:**",
    "3. The next one ({})",
    "### 📄 {}",
    "=== FILE {} ===",
    "Next({})",
    "[{0}]({0})",
    "### {}\n\nIt is short. Links go to index.html and other.html.\n",
    "### Part 2 ({})\n**Code:**",
    "Here is {}:",
    "Here's the complete `{}`, which matches index.html:",
    "That is done. Now I create {} with the same menu as index.html.",
    "Next comes {}. It is short:",
    "Save this as **{}**",
    "Voici le fichier {} :",
    "下面是{}的内容：",
    "这是{}：",
]


def suffix(path):
    return path.rpartition(".")[2]


def added(text):
    return "".join(f"+{line}\n" for line in text.splitlines())


FORMS = [
    *(
        lambda path, text, lead=lead: f"{lead.format(path)}\n{fenced(text, suffix(path))}"
        for lead in LEAD_INS
    ),
    lambda path, text: fenced(text, f'{suffix(path)} filename="{path}" linenums'),
    lambda path, text: f'<file path="{path}">\n{text}</file>\n',
    lambda path, text: f"<file name='{path}'>\n{fenced(text)}</file>\n",
    lambda path, text: f'<file path="{path}"><![CDATA[\n{text}]]></file>\n',
    lambda path, text: f'<boltAction type="file" filePath="{path}">{text}</boltAction>\n',
    lambda path, text: (
        f"<write_to_file>\n<path>{path}</path>\n<content>\n{text}</content>\n</write_to_file>\n"
    ),
    lambda path, text: f"<parameter=path>\n{path}\n</parameter>\n<parameter=content>\n{text}</parameter>\n",
    lambda path, text: fenced(f'<file path="{path}">\n{text}</file>\n', "xml"),
    lambda path, text: f"SHELL cat > {path} <<'EOF'\n{text}EOF\n",
    lambda path, text: f"SHELL mkdir -p css && cat <<END > ./{path}\n{text}END\n",
    lambda path, text: fenced(f'mkdir -p css\ntee "{path}" << "EOF"\n{text}EOF\n', "bash"),
    lambda path, text: json.dumps({path: text}) + "\n",
    lambda path, text: fenced(
        json.dumps({"files": [{"path": path, "content": text}]}, indent=1) + "\n", "json"
    ),
    lambda path, text: "<tool_call>{}</tool_call>\n".format(
        json.dumps({"name": "write", "arguments": json.dumps({"file_path": path, "content": text})})
    ),
    lambda path, text: f"*** Begin Patch\n*** Add File: {path}\n{added(text)}*** End Patch\n",
    lambda path, text: (
        f"apply_patch <<'P'\n*** Begin Patch\n*** Add File: {path}\n{added(text)}*** End Patch\nP\n"
    ),
]


@pytest.mark.parametrize("form", FORMS, ids=lambda form: ascii(form("a.css", "")[:30]))
def test_a_site_is_written_in_every_form(form):
    answer = "\n".join(form(*file) for file in FILES.items())
    assert written(answer) == written(answer.replace("\n", "\r\n")) == FILES
    assert notes(answer) == ""


@settings(max_examples=200)
@given(st.permutations(list(FILES)), st.lists(st.sampled_from(FORMS), min_size=4, max_size=4))
def test_forms_can_be_mixed(paths, forms):
    assert (
        written("\n".join(form(path, FILES[path]) for path, form in zip(paths, forms, strict=True))) == FILES
    )


@pytest.mark.parametrize("lead", LEAD_INS)
def test_a_bare_document_is_named_too(lead):
    assert written(f"{lead.format('list.html')}\n{LIST}", {"index.html": HOME}) == {"list.html": LIST}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("list.html", f"<!-- Page 3: list.html -->\n{LIST}"),
        ("list.html", LIST.replace("\n", "\n<!-- list.html -->\n", 1)),
        ("site.css", f"/* site.css - shared by all pages */\n{CSS}"),
        ("js/app.js", f"/**\n * js/app.js\n */\n{JS}"),
        ("start.sh", "#!/bin/bash\n# start.sh\npython3 server.py\n"),
    ],
)
def test_a_comment_at_the_top_names_the_file(path, text):
    assert written(fenced(text, suffix(path))) == {path: text}


def test_one_fence_may_hold_several_files():
    code = (
        f"<!-- index.html -->\n{HOME}\n<!-- list.html -->\n{LIST}/* css/site.css */\n{CSS}\n// app.js\n{JS}"
    )
    assert {path: text.strip() for path, text in written(fenced(code)).items()} == {
        path: text.strip() for path, text in FILES.items()
    }


def test_a_lone_stylesheet_without_a_name_is_the_one_that_the_page_lacks():
    page = document("Home", '<link rel="stylesheet" href="css/site.css">')
    assert written(fenced(page, "html") + fenced(CSS, "css")) == {"index.html": page, "css/site.css": CSS}


@pytest.mark.parametrize(
    "lead",
    [
        "The home page, which links to list.html:",
        "I didn't touch list.html.",
        "It loads app.js and site.css:",
    ],
)
def test_a_file_that_is_only_referred_to_is_not_written(lead):
    assert written(f"{lead}\n{fenced(HOME, 'html')}") == {"index.html": HOME}


@pytest.mark.parametrize("lead", ["J'ai corrigé le lien vers list.html :", "I mended the list.html link:"])
def test_where_one_page_is_shown_a_mention_takes_no_document_from_it(lead):
    assert written(f"{lead}\n{LIST}", {"index.html": HOME}, one_page=True) == {"index.html": LIST}


@pytest.mark.parametrize(
    "aside",
    [
        "Run start.sh like this:\n```bash\nbash start.sh\n```\n",
        "The output of app.js:\n```\nready\n```\n",
        "Add this to css/site.css:\n```css\nb { top: 0 }\n```\n",
        "In list.html the heading is:\n```html\n<h1>List</h1>\n```\n",
        "It runs on Node.js:\n```js\nrun()\n```\n",
    ],
)
def test_a_remark_s_code_replaces_no_file_and_is_named(aside):
    answer, files = f"{aside}new.txt\n```\nnew\n```", FILES | {"start.sh": "python3 server.py\n"}
    assert written(answer, files) == {"new.txt": "new\n"}
    assert aside.split("\n")[2] in notes(answer, files)


def test_a_script_keeps_its_own_here_document_and_data_its_json():
    script, data = "cat > a.txt <<EOF\na\nEOF\n", '{"path": "a.txt", "content": "a"}\n'
    answer = f"Here is start.sh:\n{fenced(script, 'bash')}data.json\n{fenced(data, 'json')}"
    assert written(answer) == {"start.sh": script, "data.json": data}


@pytest.mark.parametrize(
    "answer",
    [
        HOME + LIST,
        fenced(HOME + LIST, "html"),
        f"### Home\n{fenced(HOME)}### The list\n{fenced(LIST)}",
        f"index.html\n{fenced(HOME)}And the list:\n{fenced(LIST)}",
        f"### list.html\n{fenced(LIST)}And the home page:\n{fenced(HOME)}Once more:\n{fenced(LIST)}",
        f"list.html follows the style of about.html:\n{fenced(LIST)}",
        json.dumps({"pages": [HOME, LIST]}),
    ],
)
def test_different_documents_never_share_a_file_by_default(answer):
    assert "Put each file's path" in refusal(answer)


@pytest.mark.parametrize(
    ("answer", "options"), [(f"index.html\n{HOME}index.html\n{LIST}", {}), (HOME + LIST, {"one_page": True})]
)
def test_of_two_versions_the_last_counts_and_the_other_is_named(answer, options):
    assert written(answer, **options) == {"index.html": LIST}
    assert "another version" in notes(answer, **options)


def test_a_nameless_document_that_replaces_another_page_is_named():
    assert "another page" in notes(LIST, {"index.html": HOME})
    assert notes(HOME.replace("Menu", "Links"), {"index.html": HOME}) == ""


def test_a_listing_of_the_file_as_it_was_does_not_undo_the_new_one():
    assert written(f"New:\n{LIST}It was:\n{HOME}", {"index.html": HOME}) == {"index.html": LIST}


@pytest.mark.parametrize(
    ("lead", "quote", "path"),
    [
        ("In css/site.css, change:", "red", "css/site.css"),
        ("In list.html:", "Menu", "list.html"),
        ("### Page 2 (list.html)\nFirst the menu:", "Menu", "list.html"),
        ("So that it looks like list.html:", "Menu", "index.html"),
        ("The rule in css/site.css is right, so:", "Menu", "index.html"),
        ("In styles.css:", "Menu", "index.html"),
    ],
)
def test_a_block_goes_to_the_mentioned_file_that_holds_its_quote(lead, quote, path):
    assert written(f"{lead}\n{block(quote, 'new')}", FILES) == {path: FILES[path].replace(quote, "new")}


def test_one_block_under_two_headings_changes_both_pages():
    answer = "".join(f"### Menu ({path})\n{block('Menu', 'Links')}" for path in ("index.html", "list.html"))
    assert written(answer, FILES).keys() == {"index.html", "list.html"}


def test_a_block_is_never_guessed_into_a_page():
    assert "could be for" in refusal(f"In list.html and index.html:\n{block('Menu', 'x')}", FILES)
    assert "(list.html)" in refusal(f"In list.html:\n{block('<h1>Home', 'x')}", FILES)


@pytest.mark.parametrize(
    "value",
    [
        {"html": LIST, "why": "It was wrong."},
        LIST,
        {"patch": block(HOME.strip(), LIST.strip())},
        {"edits": [{"file": "index.html", "old_string": HOME, "new_string": LIST}]},
    ],
)
@pytest.mark.parametrize("wrap", ["{}", "Here:\n```json\n{}\n```", "<answer>{}</answer>"])
def test_json_is_decoded(value, wrap):
    assert written(wrap.format(json.dumps(value)), {"index.html": HOME}) == {"index.html": LIST}


@pytest.mark.parametrize(
    "answer",
    [
        json.dumps({"html": LIST.replace("\n", "")})[:-2],
        f'{{"html": "{LIST}"}}',
        f"html = {json.dumps(LIST.replace(chr(10), ''))}",
        fenced(json.dumps(LIST)[1:-1] + "\n", "html"),
    ],
)
def test_what_can_t_be_decoded_is_refused(answer):
    assert "as plain text" in refusal(answer)


def test_an_envelope_updates_and_deletes():
    answer = (
        "*** Begin Patch\n*** Update File: list.html\n@@ <body>\n-<nav>Menu</nav>\n+<nav>Links</nav>\n"
        "*** End of File\n*** Delete File: app.js\n*** Update File: css/site.css\n-p { margin: 0 }\n"
        "*** End Patch"
    )
    wanted = {"list.html": LIST.replace("Menu", "Links"), "app.js": None, "css/site.css": CSS[:18]}
    assert written(answer, FILES) == written(fenced(f"{answer}\n", "diff"), FILES) == wanted
    assert "move" in refusal(answer.replace("@@ <body>", "*** Move to: a.html"), FILES)


@pytest.mark.parametrize(
    "answer",
    [
        f"{fenced(LIST)}Save it as `list.html`.",
        f"```\nlist.html\n```\n{fenced(LIST)}",
        f"Files:\n```\nindex.html\napp.js\n```\n### list.html\n{fenced(LIST)}",
        f"````markdown\n### list.html\n{fenced(LIST, 'html')}````",
    ],
)
def test_a_name_may_stand_apart_from_its_document(answer):
    assert written(answer, {"index.html": HOME, "app.js": JS}) == {"list.html": LIST}


def test_a_part_under_a_file_s_name_never_replaces_it_in_silence():
    part = fenced("b { top: 0; left: 0; right: 0 }\n", "css")
    assert "looks like a part" in refusal(f"### css/site.css\nAdd this:\n{part}", FILES)
    assert "keeps less than half" in notes(f"css/site.css\n{part}", FILES)


def test_a_doctype_after_words_on_its_line_is_kept():
    assert written(f"Sure! {HOME}") == {"index.html": HOME}
