"""The test graph, the folders and the generator. Nothing here is played."""

import json
import shutil

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sites.small import WORKFLOWS

from web2code_gym import TaskSetError
from web2code_gym.envs.sites.actions import whole_files
from web2code_gym.pages.sites.folders import read_task, task_folders, write_task
from web2code_gym.pages.sites.generated import generate_site
from web2code_gym.pages.sites.graph import Node, cut
from web2code_gym.pages.sites.workflows import Case, Resolution, read_workflows
from web2code_gym.verifier.step_parser import read_action, read_validation
from web2code_gym.workspace import apply_patch


def node(module, name, **links):
    return Node(module, Case(objective=name, validations=("seen",)), **links)


def test_modules_are_decoupled_and_share_their_set_up():
    nodes = [
        node("others", "look", after=("buy",)),
        node("account", "enter"),
        node("shop", "buy", follows="enter", prototype="basket"),
        node("shop", "rate", follows="enter"),
    ]
    account, shop, others = cut(nodes, Resolution())
    assert [(case.objective, bool(case.validations)) for case in shop.content] == [
        ("enter", False),
        ("buy", True),
        ("rate", True),
    ]
    assert shop.prototype["basket"].idx == 2 and others.depends_on == (1,) and len(account.content) == 1


@pytest.mark.parametrize(
    "nodes",
    [
        [node("m", "a", follows="b"), node("m", "b", after=("a",))],
        [node("m", "a"), node("n", "b", after=("a",)), node("m", "c", after=("b",))],
    ],
)
def test_a_cycle_is_an_error(nodes):
    with pytest.raises(TaskSetError, match="circle"):
        cut(nodes, Resolution())


@pytest.fixture
def folder(data_set, tmp_path):
    return shutil.copytree(data_set / "frontend/tea", tmp_path / "tea")


def test_a_data_set_a_level_or_one_task_can_be_given(data_set):
    for root in data_set, data_set / "frontend", data_set / "frontend/tea":
        assert task_folders(root, 2) == [data_set / "frontend/tea"]
    with pytest.raises(TaskSetError, match="no Level 3 task"):
        task_folders(data_set / "frontend", 3)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_people_save_them_read_the_same(folder, encoding):
    clean = read_task(folder)
    (folder / "workflow.json").write_bytes(
        json.dumps(WORKFLOWS, indent=2).replace("\n", "\r\n").encode(encoding)
    )
    (folder / "prompt.txt").write_bytes(b"\xef\xbb\xbfTea")
    (folder / "prototypes/home.jpg").rename(folder / "prototypes/home.JPG")
    for clutter in "prototypes/._home.jpg", "resources/.DS_Store":
        (folder / clutter).write_bytes(b"\0")
    assert read_task(folder) == clean


@pytest.mark.parametrize(
    ("workflows", "message"),
    [
        ("[{", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ('[{"content": [{"actions": "Click"}]}]', "0.content.0.actions"),
        ('[{"depends_on": [1]}, {"depends_on": [0]}]', "circle"),
        ('[{"prototype": {"gone": {}}}]', "'gone'"),
        ("[]", "nothing can be scored"),
    ],
    ids=range(6),
)
def test_a_wrong_workflow_is_named(folder, workflows, message):
    (folder / "workflow.json").write_text(workflows)
    with pytest.raises(TaskSetError, match=message):
        read_task(folder)


@pytest.mark.parametrize(
    ("meant", "slip"),
    [
        ("validations", "validation"),
        ("validations", "Validations"),
        ("actions", "action"),
        ("content", "contents"),
        ("prototype", "prototypes"),
        ("fullpage", "full_page"),
        ("depends_on", "dependsOn"),
        ("width", "widht"),
    ],
)
def test_a_misspelled_key_is_named(folder, meant, slip):
    (folder / "workflow.json").write_text(json.dumps(WORKFLOWS).replace(f'"{meant}"', f'"{slip}"'))
    with pytest.raises(TaskSetError, match=f"workflow.json is wrong at '0.*'{slip}' should be '{meant}'"):
        read_task(folder)


@given(st.data())
def test_any_one_typo_in_a_key_of_a_case_is_named(data):
    meant = data.draw(st.sampled_from(["objective", "actions", "validations"]))
    at, letter = data.draw(st.integers(0, len(meant))), data.draw(st.text("aeinost_S", max_size=1))
    slip = meant[:at] + letter + meant[at + data.draw(st.integers(0, 1)) :]
    assume(slip != meant)
    with pytest.raises(TaskSetError, match=f"should be '{meant}'"):
        read_workflows(json.dumps([{"content": [{slip: ["Wait"]}]}]).encode(), "workflow.json")


def test_checks_under_an_unknown_name_get_a_warning(folder):
    (folder / "workflow.json").write_text(json.dumps(WORKFLOWS).replace('"validations"', '"assertions"'))
    with pytest.warns(
        UserWarning, match="'0.content.0' has no 'validations', and its 'assertions' is ignored"
    ):
        read_task(folder)


@pytest.mark.parametrize(
    ("meant", "slip"),
    [
        ("prompt.txt", "Prompt.TXT"),
        ("prompt.txt", "prompt.md"),
        ("prompt.txt", "prompt.txt.txt"),
        ("resources", "Resources"),
        ("resources", "resource"),
        ("prototypes", "prototype"),
        ("solution", "solutions"),
        ("workflow.json", "workflows.json"),
    ],
)
def test_a_misnamed_file_is_named_and_its_task_is_not_passed_over(folder, meant, slip):
    shutil.copytree(folder, folder.with_name("sound"))
    (folder / meant).rename(folder / slip)
    for read in lambda: read_task(folder), lambda: task_folders(folder.parent, 2):
        with pytest.raises(TaskSetError, match=f"tea, '{slip}' should be named '{meant}'"):
            read()


def test_a_misnamed_level_is_named(data_set, tmp_path):
    shutil.copytree(data_set / "frontend", tmp_path / "Frontend")
    with pytest.raises(TaskSetError, match="'Frontend' should be named 'frontend'"):
        task_folders(tmp_path, 2)


@pytest.mark.filterwarnings("error")
def test_extras_are_no_slips(folder):
    clean, [workflow] = read_task(folder), WORKFLOWS
    extras = {"id": 3, "description": "More", "tags": ["menu"], "context": "Tea"}
    more = {"content": [workflow["content"][0] | extras], "prototype": {"home": {"id": 1, "url": "/"}}}
    (folder / "workflow.json").write_text(json.dumps([workflow | extras | more]))
    for name in "README.md", "prompt.txt.bak", "prompt_zh.txt", "prd.txt", "meta.json":
        (folder / name).write_text("{}")
    assert read_task(folder) == clean and task_folders(folder.parent, 2) == [folder]


def test_a_task_is_written_as_it_is_read_and_over_nothing(folder, tmp_path):
    write_task(read_task(folder), tmp_path / "copy/tea")
    assert read_task(tmp_path / "copy/tea") == read_task(folder)
    with pytest.raises(TaskSetError, match="already exists"):
        write_task(read_task(folder), folder)


@pytest.mark.parametrize("level", [2, 3])
def test_generated_tests_are_decidable_and_their_data_varies(level):
    sites = [generate_site(level, index, split) for split in ("train", "test") for index in range(24)]
    assert (
        len({site.category for site in sites}) == 4 and len({site.name.split("-")[2] for site in sites}) == 8
    )
    for seed, site in enumerate(sites):
        cases = [each.case for each in site.tests(seed)]
        assert all(
            all(map(read_action, case.actions)) and all(map(read_validation, case.validations))
            for case in cases
        )
        assert site.tests(seed) == site.tests(seed) != site.tests(seed + 1)
        written = whole_files({path: data.decode() for path, data in site.solution.items()})
        assert apply_patch(site.resources, written) == site.resources.with_files(site.solution)
