"""The registry, users' own defects and the choice of operators."""

import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cloudpickle
import pytest
from released import pinning
from samples import SHOP

from web2code_gym import plugins
from web2code_gym.corruption import operators
from web2code_gym.corruption.datasets import open_tasks
from web2code_gym.corruption.difficulty import Difficulty
from web2code_gym.corruption.locating import follow_box
from web2code_gym.corruption.operators import find_operator, find_operators, register_operator, traits_of
from web2code_gym.corruption.sampling import CorruptionConfig, sample_task
from web2code_gym.corruption.task import RELEASED_OPERATORS
from web2code_gym.corruption.task_set import TaskSet
from web2code_gym.envs.render_cache import RenderCache
from web2code_gym.envs.repair.excerpt import excerpt
from web2code_gym.envs.repair.scoring import guarded_info
from web2code_gym.envs.repair.state import RepairState
from web2code_gym.errors import ConfigError
from web2code_gym.pages.generator import generate_page
from web2code_gym.pages.page import Page
from web2code_gym.workspace import Workspace, apply_edits

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_defect.py"
NOTE = """<!DOCTYPE html><html><head></head><body style="font: 20px sans-serif">
<h1>Opening hours</h1>
<p id="note" style="margin: 8px">Closed on every public holiday &amp; Sunday<b>!</b></p>
<p>Ask at the desk</p>
</body></html>"""


@pytest.fixture(autouse=True)
def _own_registry(monkeypatch):
    monkeypatch.setattr(operators, "_registry", dict(operators._registry))
    monkeypatch.setattr(plugins, "local_modules", set())


def on_note(rewrite, dimension="text"):
    @register_operator("own", dimension=dimension)
    def own(element, rng):
        return rewrite(element) if element.attributes.get("id") == "note" else None

    return own


def draw(browser, *chosen, page=None, turns=1):
    page = page or Page("note", "shop", Workspace.of_page(NOTE))
    return sample_task(page, CorruptionConfig(turns, operators=find_operators(chosen)), 0, browser)


def reward(browser, task, html):
    renders, state = RenderCache(browser, 1, 4, paint=True), RepairState.at_turn(task, 0, 0)
    return guarded_info(state, state.start.with_html(html), renders)["guarded"]


def test_the_default_operators_are_frozen():
    released = "realign reorder resize remove reword restyle_text recolour_text recolour_fill respace"
    assert " ".join(RELEASED_OPERATORS) == released


def test_a_further_operator_changes_no_task():
    before = pinning.pin("micro-easy")
    register_operator("blur", dimension="colour")(lambda element, rng: element.with_style("opacity: 0.2"))
    assert pinning.pin("micro-easy") == before


@pytest.mark.parametrize(
    ("dimension", "defect", "partly_mended"),
    [
        (
            "text",
            lambda e: e.with_text(e.text.upper()),
            lambda e: e.with_text(e.text[:20] + e.text[20:].upper()),
        ),
        ("text", lambda e: e.with_style("font-size: 32px"), lambda e: e.with_style("font-size: 24px")),
        ("colour", lambda e: e.with_style("color: #f00"), lambda e: e.with_style("color: #600")),
        ("colour", lambda e: e.with_style("background: #8cf"), lambda e: e.with_style("background: #def")),
        ("spacing", lambda e: e.with_style("margin-left: 90px"), lambda e: e.with_style("margin-left: 30px")),
        ("element", lambda e: "", lambda e: e.with_style("color: #800")),
        (
            "element",
            lambda e: e.html.replace("</b>", "</b><i> New</i> <u>Sale</u>"),
            lambda e: e.html.replace("</b>", "</b><i> New</i>"),
        ),
        # The reward goes by what shows, whatever the dimension.
        ("layout", lambda e: e.with_style("color: #f00"), lambda e: e.with_style("color: #600")),
    ],
)
def test_the_guarded_reward_pays_for_the_share_mended(browser, dimension, defect, partly_mended):
    partly = draw(browser, on_note(partly_mended, dimension)).stages[1].html
    task = draw(browser, on_note(defect, dimension))
    corrupted = task.stages[1].html
    assert apply_edits(corrupted, task.repairs(1)) == NOTE
    assert [reward(browser, task, html) for html in (corrupted, NOTE)] == [0, 1]
    assert 0.1 < reward(browser, task, partly) < 0.95
    assert reward(browser, task, corrupted.replace("Opening hours", "")) < 0


def test_an_edit_is_as_small_as_the_change_and_text_stays_text(browser):
    task = draw(browser, on_note(lambda e: e.with_text(e.text.replace("every", "<any>"))))
    [[defect]] = task.steps
    assert [(NOTE[start:end], text) for start, end, text in defect.edits] == [("every", "&lt;any&gt;")]
    assert (defect.operator, traits_of(defect).dimension) == ("own", "text")


def test_positions_follow_defects_that_change_the_tree(browser):
    @register_operator("badge", dimension="element")
    def badge(element, rng):
        return element.html.replace(">", "><b>New</b> <i>now</i> ", 1) if element.text else None

    task = draw(browser, badge, "remove", "reorder", "reword", page=generate_page(1), turns=4)
    assert "badge" in {defect.operator for step in task.steps for defect in step}
    for stage, step in enumerate(task.steps, 1):
        before, after = (browser.render_cached(task.stages[at]).layout for at in (stage - 1, stage))
        for defect in step:
            for old, new in zip(defect.target, defect.corrupted, strict=False):
                assert (before[old].tag, before[old].attributes) == (after[new].tag, after[new].attributes)


@pytest.mark.parametrize("name", ["shout", "highlight", "drop_link"])
def test_the_excerpt_holds_the_defects_of_the_example(browser, name):
    tasks = open_tasks("micro", None, "train", 1, None, False, [find_operator(f"{EXAMPLE}:{name}")])
    task = tasks.task(0, browser)
    target, corrupted = map(browser.render_cached, task.stages)
    box = follow_box(task.steps[0], target, corrupted, corrupted)
    shown = excerpt(task.stages[1], corrupted, box, 4000, browser, "micro")
    assert {defect.operator for defect in task.steps[0]} == {name}
    assert all(any(a <= start and end <= b for a, b in shown) for start, end, _ in task.repairs(1))


def test_order_and_duplicates_of_the_choice_change_nothing(browser, shop_tasks):
    def steps(*chosen):
        return (
            open_tasks("micro", TaskSet(shop_tasks), "train", 1, None, False, chosen).task(0, browser).steps
        )

    drawn = steps("reword", "recolour_text")
    assert drawn == steps("recolour_text", "reword", "reword")
    assert {defect.operator for defect in drawn[0]} <= {"reword", "recolour_text"}
    assert find_operators(sorted(RELEASED_OPERATORS)) == operators.DEFAULT_OPERATORS


def test_one_operator_can_fill_a_turn(browser):
    config = CorruptionConfig(1, Difficulty(1), operators=find_operators(["reword"]))
    assert len(sample_task(generate_page(0), config, 0, browser).steps[0]) > 1


def test_a_defect_that_only_peers_can_have_is_always_found(browser):
    @register_operator("dim", dimension="colour")
    def dim(element, rng):
        return element.with_style("color: red") if element.tag == "li" else None

    html = NOTE.replace("<h1>", "<ul><li>Monday</li><li>Tuesday</li><li>Wednesday</li></ul><h1>")
    page = Page("days", "shop", Workspace.of_page(html))
    config = CorruptionConfig(1, operators=find_operators([dim]))
    assert all(sample_task(page, config, seed, browser).steps for seed in range(4))


def test_another_page_stands_in_for_one_without_the_defect(browser, monkeypatch):
    pages = [Page("shop", "shop", Workspace.of_page(SHOP)), Page("note", "shop", Workspace.of_page(NOTE))]
    monkeypatch.setattr(
        "web2code_gym.corruption.datasets.generate_page", lambda index, _, varied: pages[index % 2]
    )

    def first(rewrite):
        return open_tasks("micro", None, "train", 1, None, False, [on_note(rewrite)]).task(0, browser)

    assert first(lambda e: e.with_text("Open")) == first(lambda e: e.with_text("Open"))
    assert first(lambda e: e.with_text("Open")).page.name == "note"
    monkeypatch.setattr("web2code_gym.corruption.datasets._MOST_STAND_INS", 3)
    with pytest.raises(ConfigError, match=r"None of 4 generated pages.*shows in a render \(operators: own\)"):
        first(lambda e: e.with_attribute("title", "unseen"))


def test_a_process_that_never_registered_it_draws_and_scores_the_same(browser):
    function = on_note(lambda e: e.with_style("color: red"), "colour")
    task = draw(browser, function)
    script = """
import pickle, sys
from web2code_gym.browser import Browser
from web2code_gym.corruption.operators import find_operator, traits_of
from web2code_gym.corruption.sampling import CorruptionConfig, sample_task
task = pickle.load(sys.stdin.buffer)
assert traits_of(task.steps[0][0]).dimension == "colour"
operator, function = pickle.load(sys.stdin.buffer)
assert find_operator("own") == find_operator(function) == operator
with Browser() as browser:
    assert sample_task(task.page, CorruptionConfig(1, operators=(operator,)), 0, browser) == task
"""
    sent = pickle.dumps(task) + cloudpickle.dumps((find_operator(function), function))
    subprocess.run([sys.executable, "-c", script], input=sent, check=True)


def test_a_reference_is_imported_and_its_module_sent_along(tmp_path):
    file = tmp_path / "my_operators.py"
    file.write_text(
        "from web2code_gym.corruption.operators import register_operator\n"
        "@register_operator('loud', dimension='text')\n"
        "def shouting(element, rng): ...\n"
    )
    found = find_operator(f"{file}:shouting")
    assert found == find_operator(f"{file}:loud") == pickle.loads(pickle.dumps(found))
    assert found != replace(found, name="quiet")
    assert (found.name, found.dimension, found.reference) == ("loud", "text", f"{file}:shouting")
    assert [module.__name__ for module in plugins.local_modules] == ["my_operators"]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: register_operator(lambda element, rng: None), "Write @register_operator"),
        (lambda: register_operator("a:b", dimension="text"), "letters, digits"),
        (lambda: register_operator("a", dimension="color"), "one of layout, element, text, colour, spacing"),
        (lambda: register_operator("a", dimension="text")(lambda element: None), r"of \(element, rng\)"),
        (lambda: register_operator("remove", dimension="text")(lambda e, rng: None), "a built-in operator"),
        (lambda: on_note(str) and register_operator("own", dimension="text")(lambda e, rng: ""), "on_note"),
        (lambda: find_operator("shuot"), "Choose among realign, reorder"),
        (lambda: find_operator("json:loads"), "is not an operator"),
        (lambda: find_operator(print), "@register_operator"),
        (lambda: find_operators([]), "one or more"),
        (lambda: find_operators("reword"), "a list"),
        (lambda: open_tasks("macro", None, "train", 1, None, False, ["reword"]), "Only micro"),
    ],
)
def test_a_bad_registration_or_choice_is_explained(mistake, message):
    with pytest.raises(ConfigError, match=message):
        mistake()


@pytest.mark.parametrize(
    ("rewrite", "message"),
    [
        (lambda e: 1 / 0, "own, given '<p id=.*raised ZeroDivisionError"),
        (lambda e: False, "returned False"),
        (lambda e: e.text, "HTML of one element"),
        (lambda e: e.html * 2, "HTML of one element"),
        (lambda e: "<p>never closed", "HTML of one element"),
    ],
)
def test_a_bad_result_is_explained(browser, rewrite, message):
    with pytest.raises(ConfigError, match=message):
        draw(browser, on_note(rewrite))
