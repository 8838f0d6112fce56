"""Loose sentences on real pages: another build of the site passes, and one that lacks something does not."""

import re
from dataclasses import replace
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sites import club
from sites.small import verdicts
from sites.wording import ACTIONS, VALIDATIONS

from web2code_gym.browser.live import Viewport
from web2code_gym.browser.live.survey import survey
from web2code_gym.pages.sites.workflows import Case
from web2code_gym.verifier import Verifier
from web2code_gym.verifier.grammar import read_claims, read_moves
from web2code_gym.verifier.grounding.claims import Judge
from web2code_gym.verifier.grounding.controls import Finder
from web2code_gym.verifier.grounding.scene import Scene
from web2code_gym.verifier.grounding.truth import Context, Truth
from web2code_gym.verifier.runner import CaseRunner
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


def test_the_solution_is_played_once_for_the_judge_and_the_loose_validations(task, monkeypatch):
    with Verifier() as fresh:
        monkeypatch.setattr(fresh, "_solved", solved := Mock(wraps=fresh._solved))
        assert fresh.verify(task, Workspace({})).score == 0 and solved.call_count == 1


def test_without_ocr_loose_validations_are_undecided(task, no_ocr):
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


def test_what_the_rules_only_guess_at_is_undecided_and_what_is_missing_fails(verifier):
    page = """<nav><a href=/>Home</a> <a href=/>Help</a> <a href=/>Shop</a></nav><h1>Bounties</h1>
        <p>Some users have paid a developer to write what they need, and we take no part in that.</p>
        <ul><li>foreign keys<li>triggers<li>nested queries</ul>
        <form><label>To <input></label> <label>Subject <input></label> <button>Send</button></form>
        <footer><a href=/>Mastodon</a> <a href=/>Codeberg</a></footer>"""
    sentences = {
        "The page contains information about bounties and financial contributions": "undecided",
        "The page contains information about sailing and winter regattas": "fail",
        "A list of features including foreign keys and triggers is displayed": "undecided",
        "A list of features with prices is displayed": "fail",
        "The form has recipient and subject fields": "undecided",
        "The form has email and subject fields": "fail",
        "The form has a Recipient field": "fail",
        'A "Send" button is shown above the folder cards': "undecided",
        'A "Send" button is shown above the table': "fail",
        "A highlighted note about developers is shown": "undecided",
        "Social media links are displayed": "undecided",
        "Social media icons are displayed": "fail",
    }
    found = verdicts(verifier, page, *(([], [each]) for each in sentences))
    assert dict(zip(sentences, found, strict=True)) == sentences


def test_drawers_switches_accordions_and_a_header_that_hides(verifier):
    answer = "<p hidden>Any member may take out a boat once the drill has been passed.</p>"
    question = f"<div><button onclick='nextSibling.hidden = false'>Question {{}}</button>{answer}</div>"
    page = f"""<nav id=bar style='position: fixed; top: 0; width: 100%'><a class=brand href=#home>Weir</a>
        <a href=#>Fees</a></nav><div style='margin-top: 60px'><h1>Settings</h1>3 May 2024</div>
        {"".join(map(question.format, "ABC"))}
        <div><div><b>Club News</b><p>{"Letters from the captain. " * 4}</p></div>
        <div><input type=checkbox id=news><label for=news></label></div></div><input placeholder=Town>
        <table><tr><th>Boat<th>Sales<tr><td>Skiff<td>12<tr><td>Punt<td>7</table>
        <h2>SQL commands</h2><ul><li>ABORT<li>BEGIN<li>COMMIT</ul>
        <button onclick='drawer.hidden = false'>Theme</button>
        <div id=drawer role=dialog hidden style='position: fixed; inset: 0 0 0 600px; background: #eee'>
        <h2>Theme settings</h2><p>Light or dark</p></div>
        <p style='margin: 1500px 0 200px'>Posted by <a href=#author>Weir</a></p>
        <footer><b>Support</b> <a href=#>Status</a> <p>One<p>Two<p>Three</footer>
        <footer><p>© Weir<p>Terms<p>Privacy<p>Imprint</footer>
        <script>onscroll = () => bar.style.top = scrollY ? '-99px' : 0</script>"""
    cases = [
        (['Click "Question B"'], ["The second item expands to reveal its answer"]),
        (["Turn on the Club News switch"], ["The Club News switch is checked"]),
        ([], ["A table lists boats and sales figures", "The list of SQL commands is displayed"]),
        ([], ["The footer shows links including Status and Imprint", "A date is shown in the header"]),
        (['Click the "Theme" button'], ["A theme settings side panel slides open"]),
        (["Scroll to the bottom", 'Click the "Weir" brand name'], ['The URL contains "#home"']),
        (['Click the "Theme" button'], ["A side panel slides open"]),
    ]
    assert verdicts(verifier, page, *cases) == ["pass"] * 6 + ["fail"]


def test_a_page_that_no_prototype_settles_is_not_failed(verifier, task):
    cases = {
        "emptied": (["Go to the Booking page"], ["The browser opens the Booking page"]),
        "index": (['Click the "Index" link'], ["The general index page is shown"]),
        "contents": (['Click the "Contents" link'], ["The page displays a list of links"]),
    }
    links = "<a href=terms.html>Index</a> <a href=all.html>Contents</a>"
    files = club.site(lambda name, title, body: f"<h1>Booking</h1><p>Soon.</p>{links}")
    files["terms.html"] = f"<h1>Index</h1><ul><li>Bow and stern<li>Cox and crew<li>Oars</ul>{links}".encode()
    quotes = "".join(
        f"<li><a href=#>{each}</a>" for each in re.findall(">([^<]+)", "".join(club.PARTS.values()))
    )
    files["all.html"] = f"<h1>Contents</h1><ul>{quotes}</ul>".encode()
    content = [Case(objective=name, actions=do, validations=see) for name, (do, see) in cases.items()]
    route = verifier.prepare(task, judged=False)
    workflow = task.workflows[0].model_copy(update={"content": content, "prototype": {}})
    results = []
    with verifier.deployed(Workspace(files)) as site, verifier.visitor.visit(site.proxy, Viewport()) as user:
        CaseRunner(0, user, verifier.config, results, route).play_all(workflow, None)
    assert [each.verdict for each in results] == ["undecided", "pass", "undecided"]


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
