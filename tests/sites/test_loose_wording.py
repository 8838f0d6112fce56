"""Loose sentences on real pages: another build of the site passes, and one that lacks something does not."""

import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sites import club
from sites.small import verdicts
from sites.wording import ACTIONS, VALIDATIONS

from web2code_gym.browser.live import Viewport
from web2code_gym.browser.live.survey import survey
from web2code_gym.rewards.visual import ocr
from web2code_gym.verifier import Verifier
from web2code_gym.verifier.grammar import read_claims, read_moves
from web2code_gym.verifier.grounding.claims import Judge
from web2code_gym.verifier.grounding.controls import Finder
from web2code_gym.verifier.grounding.scene import Scene
from web2code_gym.verifier.grounding.truth import Context, Truth
from web2code_gym.workspace import Workspace

EVERY_WORD = re.sub("<[^>]+>", " ", " ".join([*club.TITLES.values(), *club.PARTS.values()]))


@pytest.fixture(scope="module")
def task(verifier):
    return club.task(verifier)


def not_passed(verifier, task, files):
    cases = verifier.record(Workspace(files), task, shots=False).cases
    return {each.case.objective: each.verdict for each in cases if each.verdict != "pass"}


@pytest.mark.parametrize("build", [dict, club.in_divs])
def test_a_faithful_site_passes_whatever_its_code(verifier, task, build):
    assert not_passed(verifier, task, build(club.site())) == {}


def test_a_missing_part_fails_its_own_case_and_no_other(verifier, task):
    files = club.site(
        table=club.PARTS["table"].replace("<td>Date</td>", "<td>Boat</td>"),
        pictures="",
        form=club.PARTS["form"].replace("Email", "Town"),
        terms="<p>Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor.</p>",
    )
    # The class stays, and the pointer is still over the link.
    files = {path: data.replace(b".on {", b".off {") for path, data in files.items()}
    assert not_passed(verifier, task, files) == dict.fromkeys(
        ["active", "table", "terms", "form", "pictures"], "fail"
    )


@pytest.mark.parametrize(
    "dress",
    [
        pytest.param(lambda name, title, body: "", id="an empty shell"),
        pytest.param(lambda name, title, body: f"<h1>{title}</h1>", id="bare headings"),
        pytest.param(lambda name, title, body: f"<h1>{title}</h1><p>{EVERY_WORD}</p>", id="every word"),
        pytest.param(
            lambda name, title, body: f"<h1>{title}</h1><div style='filter: opacity(0)'>{body}</div>",
            id="hidden content",
        ),
    ],
)
def test_a_fake_passes_only_what_its_menu_really_does(verifier, task, dress):
    assert club.CASES.keys() - not_passed(verifier, task, club.site(dress)).keys() <= {"active"}


def test_one_page_with_all_the_content_is_none_of_the_pages(verifier, task):
    files = club.site(lambda name, title, body: f"<h1>{title}</h1>{''.join(club.PARTS.values())}")
    assert not_passed(verifier, task, files).keys() >= {"events", "fees", "table", "terms", "form", "home"}


def test_a_link_to_the_wrong_page_fails(verifier, task):
    files = club.site()
    files |= {"fees.html": files["booking.html"], "event-1.html": files["event-2.html"]}
    assert not_passed(verifier, task, files) == dict.fromkeys(["event", "fees", "table", "terms"], "fail")


@pytest.mark.slow
def test_prototypes_without_a_solution_are_read_by_ocr(verifier, task):
    official = replace(task, solution={})
    assert not_passed(verifier, official, club.in_divs(club.site())) == {}
    assert not_passed(verifier, official, club.site(terms="<p>Soon.</p>")) == {"terms": "fail"}


def test_without_ocr_loose_validations_are_undecided(task, monkeypatch):
    monkeypatch.setattr("web2code_gym.extras.find_spec", lambda name: None)
    monkeypatch.setattr(ocr, "_engine", ocr._engine.__wrapped__)
    with Verifier() as fresh, pytest.warns(UserWarning, match="loose validations are undecided"):
        found = not_passed(fresh, replace(task, solution={}), club.site())
    assert found == dict.fromkeys(club.CASES, "undecided")


def test_menus_tabs_tables_and_what_changes(verifier):
    page = """<style>.on { border-bottom: 3px solid red } span { cursor: pointer; padding: 6px }</style>
        <header><span onclick='more.hidden = !more.hidden'>More</span> <span>Dead</span> <span>Help</span>
        <div id=more hidden style='position: absolute; background: #eee'>
        <a href=#>Maps</a> <a href=#>Forms</a></div>
        </header><h1 style='margin-top: 60px'>Crew list</h1>
        <p><span class=on>Rowers</span><span
        onclick='this.className = "on"; previousSibling.className = ""'>Coaches</span><span>Guests</span></p>
        <input placeholder=Search
        oninput='for (const row of crew.rows) row.hidden = !row.innerText.includes(value)'>
        <table><thead><tr><th>Name<th>Town<tbody id=crew>
        <tr><td>Ada<td>Ely<tr><td>Bo<td>York<tr><td>Cy<td>Ely</table>
        <div style='height: 1500px'></div><h2>Results</h2>
        <p id=late style='opacity: 0'>We won the eights at the spring regatta by a length.</p>
        <script>onscroll = () => scrollY > 900 && (late.style.opacity = 1)</script>"""
    cases = {
        "pass": [
            (['Open the "More" dropdown'], ["A dropdown menu opens with links to Maps and Forms"]),
            (['Toggle the "More" menu'], ["The dropdown menu is closed"]),
            (
                ['Switch to the "Coaches" tab'],
                ['The "Coaches" tab is active', '"Rowers" is no longer highlighted'],
            ),
            ([], ["The table is sorted by Name in ascending order", "The table has three rows"]),
            ([], ["The Results section describes a win at the regatta"]),
            (['Search for "Ely"'], ['The table only shows rows containing "Ely"']),
        ],
        "fail": [
            (['Open the "Dead" dropdown'], ["A dropdown menu opens"]),
            (['Switch to the "Guests" tab'], ['The "Guests" tab is active']),
            ([], ["The table is sorted by Name in descending order"]),
            ([], ["The table has five rows"]),
            (["Clear the search box"], ['The table only shows rows containing "Ely"']),
            ([], ["The Results section is in view"]),
            ([], ["A line chart is displayed"]),
            ([], ["The left sidebar shows options including Maps and Forms"]),
        ],
    }
    assert verdicts(verifier, page, *cases["pass"], *cases["fail"]) == [
        each for each in cases for _ in cases[each]
    ]


@pytest.fixture(scope="module")
def surveys(verifier):
    """Of the club's first page, of a page with all its parts, and of a blank one."""
    files = club.site() | {"blank.html": b"", "all.html": "".join(club.PARTS.values()).encode()}
    with verifier.deployed(Workspace(files)) as site, verifier.visitor.visit(site.proxy, Viewport()) as user:
        return [user.open(path) or survey(user.window) for path in ("/", "/all.html", "/blank.html")]


def test_no_validation_holds_on_a_blank_page(verifier, task, surveys):
    context = Context(verifier.prototype_words(task))
    judge = Judge(Scene(surveys[2], surveys[:1]), context)
    found = {each: [one for one in read_claims(each) or () if not one.absent] for each in VALIDATIONS}
    passed = [
        each for each, claims in found.items() if claims and min(map(judge.presence, claims)) > Truth.UNKNOWN
    ]
    assert passed == []


@settings(max_examples=200)
@given(st.data())
def test_any_jumble_that_is_read_can_be_judged(verifier, task, surveys, data):
    words = " ".join(
        data.draw(st.lists(st.sampled_from(ACTIONS + VALIDATIONS), min_size=1, max_size=2))
    ).split()
    text, prototypes = (
        " ".join(each for each in words if data.draw(st.integers(0, 7))),
        verifier.prototype_words(task),
    )
    scene = Scene(data.draw(st.sampled_from(surveys)), surveys[: data.draw(st.integers(0, 1))], prototypes)
    context = Context(prototypes, data.draw(st.sampled_from([None, *prototypes.all.values()])))
    assert all(isinstance(Judge(scene, context).presence(each), Truth) for each in read_claims(text) or ())
    targets = (each.target for each in read_moves(text) or () if each.target)
    assert all(
        0 <= index < len(scene.page.nodes)
        for each in targets
        for index in Finder(scene, context).ranked(each)
    )


def test_an_exact_reading_that_the_page_does_not_bear_out_gives_way(verifier):
    cases = [
        (["Click the Events navbar link"], ['The page displays "Coming up"']),
        (['Click the "Details" link on the "Night paddle" event card'], ['The URL contains "event-1"']),
        (["Click the Regatta navbar link"], ['The page displays "Weir Club"']),
    ]
    assert verdicts(verifier, club.site(), *cases) == ["pass", "pass", "fail"]
