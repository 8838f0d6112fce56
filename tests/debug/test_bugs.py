from contextlib import closing
from random import Random

import bakery
import gymnasium
import pytest
from hypothesis import given
from hypothesis import strategies as st

from web2code_gym.browser.views import Step
from web2code_gym.corruption.bugs import slips_in
from web2code_gym.corruption.bugs.slip import FAMILY_OF, SourceFile
from web2code_gym.envs.debug.commands import read_action
from web2code_gym.envs.debug.tools import TOOLS, tool_schemas
from web2code_gym.errors import PatchError
from web2code_gym.models.replies import as_call
from web2code_gym.projects.builder import Builder
from web2code_gym.projects.generated import generate_project
from web2code_gym.projects.project import Project
from web2code_gym.workspace import Workspace, apply_edits


@pytest.fixture(scope="module")
def builder():
    with closing(Builder()) as shared:
        yield shared


def parsed(builder, texts):
    project = Project("some", Workspace({path: text.encode() for path, text in texts.items()}))
    return [SourceFile(path, text, builder.outline(project, path)) for path, text in project.sources.items()]


def test_every_operator_has_a_place_and_slips_leave_the_source_readable(builder):
    operators = set()
    for index in 0, 1, 3:
        made = generate_project(index, "train").files
        texts = {path: data.decode() for path, data in made.items()}
        slips = list(slips_in(parsed(builder, texts), Random(0)))
        operators |= {each.operator for each in slips}
        structural = [each for each in slips if each.operator in ("remove", "duplicate", "reorder")]
        for slip in Random(0).sample(slips, 60) + structural:
            [file] = parsed(builder, {slip.path: apply_edits(texts[slip.path], [slip.edit])})
            assert any(each for _, each in file.outline), slip
    assert FAMILY_OF.keys() - operators == {"when_open"}


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n")])
def test_places_are_right_after_wide_letters_and_however_a_file_is_saved(builder, save):
    texts = {
        "a.html": '<h1>🥐</h1>\n<p class="mb-4">Bread</p>',
        "a.tsx": '// 🥐\nconst A = () => <p className="mb-4">Bread</p>;',
        "a.vue": '<!-- 🥐 -->\n<template><p class="mb-4">Bread</p></template>',
        "a.css": "/* 🥐 */\np { @apply mb-4; color: red }",
    }
    for file in parsed(builder, {path: save(text) for path, text in texts.items()}):
        assert [word[0] for _, word in file.classes()] == ["mb-4"], file.path
        assert all(file.of(each.value) == "red" for each in file.outline.declarations)
        assert all(each.anchor.endswith(":2") for each in file.outline.texts if file.of(each) == "Bread")


@pytest.mark.parametrize(("index", "family"), [(0, "behaviour"), (1, "width"), (3, "far")])
def test_each_stack_gives_a_task_that_a_render_confirms(index, family):
    with gymnasium.make(bakery.DEBUG, operators=[family], steps=1) as env:
        seen, _ = env.reset(options={"task": index})
        assert (seen["expected"][0] != seen["actual"][0]).any()
        path = env.unwrapped.state().task.bugs[0].path
        last = env.unwrapped.core.files(env.unwrapped.state())[path].decode()
        padded = f"{path}\n````\n\n{env.unwrapped.core.dataset.project(index).sources[path]}````"
        _, reward, _, _, info = env.step(padded)
        assert last in seen["source"] and reward == 1 and info["views"]
        assert info["defects"][0]["dimension"] == family


@pytest.mark.parametrize(
    ("line", "name", "arguments"),
    [
        ("`READ src/A b.tsx:10-20`", "read", {"path": "src/A b.tsx", "first": 10, "last": 20}),
        ("- **LIST** src", "list", {"path": "src"}),
        ("SEARCH px-4 py-2", "search", {"text": "px-4 py-2"}),
        ('SEARCH "log in" in src/a', "search", {"text": "log in", "path": "src/a"}),
        ("SCREENSHOT target /a at mobile", "screenshot", {"of": "target", "route": "/a", "size": "mobile"}),
        ("SCREENSHOT /zoom zoom 1, 2, 3, 4", "screenshot", {"route": "/zoom", "zoom": [1, 2, 3, 4]}),
        ("CLICK 10 20", "click", {"x": 10, "y": 20}),
        ('CLICK "Page 1 2"', "click", {"name": "Page 1 2"}),
        ("PRESS escape", "press", {"key": "Escape"}),
    ],
)
def test_a_command_and_its_tool_call_mean_the_same(line, name, arguments):
    wanted = [TOOLS[name](**arguments)]
    assert read_action(f"Let me look.\n{line}", {}).tools == wanted
    assert read_action(f"<think>{as_call('list')}</think>{as_call(name, **arguments)}", {}).tools == wanted


def test_every_usage_is_a_command_and_every_tool_has_a_schema():
    assert all(read_action(each.usage, {}) for each in TOOLS.values() if each.usage)
    assert [each["function"]["name"] for each in tool_schemas()] == list(TOOLS)


NAMES = st.text("ab \"'\\1é", min_size=1, max_size=12).filter(lambda name: name == name.strip())


@given(st.sampled_from(["click", "hover", "type"]), NAMES, NAMES, st.sampled_from([(None, None), (3, 40)]))
def test_a_report_s_step_can_be_sent_as_it_is_written(action, name, text, place):
    step = Step(action, name, text * (action == "type"), *place)
    assert read_action(str(step), {}).tools[0].step() == step


PIECES = [
    *(f"\n{name.upper()} " for name in TOOLS),
    '"',
    "1 ",
    "/",
    "zoom",
    "<tool_call>",
    "{",
    "}",
    "\0",
    "\ud800",
]


@given(st.lists(st.sampled_from([*PIECES, '{"name": "read", "arguments": 3}', "`", "\\"]), max_size=8))
def test_any_answer_is_read_or_refused(pieces):
    try:
        action = read_action("".join(pieces), {})
    except PatchError as error:
        assert str(error)
    else:
        assert action.changes or action.tools or action.submits
