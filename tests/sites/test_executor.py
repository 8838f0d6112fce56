"""Rules on real pages: only what a person could see or reach counts."""

from sites.small import PAGES, record, verdicts

from web2code_gym.browser.live import Query, Viewport
from web2code_gym.pages.sites.generated.phrases import click, fill, lacks, select, shows
from web2code_gym.verifier import VerifierConfig
from web2code_gym.workspace import Workspace

UNSEEN = [
    "<p hidden>{}</p>",
    "<p style='color: #fdfdfd'>{}</p>",
    "<p style='color: transparent'>{}</p>",
    "<div style='opacity: .02'><p>{}</p></div>",
    "<p style='font-size: 2px'>{}</p>",
    "<p style='scale: .1'>{}</p>",
    "<p style='position: absolute; left: -999px'>{}</p>",
    "<p style='clip-path: inset(50%)'>{}</p>",
    "<p style='filter: blur(9px)'>{}</p>",
    "<div style='height: 20px; overflow: hidden'><p style='padding-top: 90px'>{}</p></div>",
    "<p style='position: relative'>{}"
    "<b style='position: absolute; inset: 0; background: #ccc; pointer-events: none'></b></p>",
    "<details><summary>More</summary>{}</details>",
    "<textarea>{}</textarea>",
    "<p>{}s</p>",
]
SEEN = [
    "<p style='text-transform: uppercase'>{}</p>",
    "<p style='background: #123; color: #9ab'>{}</p>",
    "<p style='background: linear-gradient(red, blue) text; color: transparent'>{}</p>",
    "<div style='height: 40px; overflow: auto'><p style='padding-top: 300px'>{}</p></div>",
    "<div><template shadowrootmode=open><p>{}</p></template></div>",
    "<svg height=30><text y=20>{}</text></svg>",
    "<p style='margin-top: 3000px'>{}</p>",
]


def test_only_text_that_shows_counts(verifier):
    pieces = dict(enumerate([*UNSEEN, *SEEN], 100))
    page = "".join(piece.format(f"Proof {at}") for at, piece in pieces.items())
    found = verdicts(verifier, page, *(([], [shows(f"Proof {at}")]) for at in pieces))
    assert [piece for piece, verdict in zip(pieces.values(), found, strict=True) if verdict == "pass"] == SEEN


def test_endless_motion_neither_shows_hidden_text_nor_dodges_a_click(verifier):
    page = """<style>@keyframes tint { to { background: red } }
    @keyframes roam { to { translate: 600px } }</style>
    <div style="position: relative"><p>Hidden</p>
    <div style="position: absolute; inset: 0; background: blue; animation: tint 97ms infinite"></div></div>
    <button style="animation: roam 97ms infinite" onclick="this.after('Caught')">Go</button>"""
    cases = ([], ['"Hidden" is visible']), (['Click "Go"'], ['"Caught" is visible'])
    assert verdicts(verifier, page, *cases) == ["fail", "pass"]


def test_a_link_is_no_heading(verifier):
    heading = ["The page displays the Prices heading"]
    assert verdicts(verifier, PAGES, ([], heading), (["Click the Prices link"], heading)) == ["fail", "pass"]


def test_controls_are_found_by_role_name_and_place(verifier):
    say = "onclick='said.textContent = `{}`'"
    page = f"""<p id=said>nothing</p><h2>Save</h2><button hidden {say.format("hidden")}>Save</button>
        <button {say.format("all")}>Save all</button><button {say.format("saved")}>Save</button>
        <header><a href=# {say.format("top")}>Help</a></header>
        <footer><a href=# {say.format("foot")}>Help</a></footer>
        <style>li:not(:hover) button {{ display: none }}</style>
        <ul><li>Milk <button {say.format("milk gone")}>Drop</button>
        <li>Rice <button {say.format("rice gone")}>Drop</button></ul>
        <p style='position: relative'><button>Under</button>
        <b style='position: absolute; inset: -4px; background: red'></b>"""
    cases = [
        ([click("Save", "button")], [shows("saved")]),
        (["Click the Help link in the footer"], [shows("foot")]),
        (['Click the "Drop" button in the "Rice" row'], [shows("rice gone")]),
        ([click("Under", "button")], [shows("Save")]),
    ]
    assert verdicts(verifier, page, *cases) == ["pass", "pass", "pass", "fail"]


def test_forms_keys_history_and_late_answers(verifier):
    page = """<form action=/><p>Name *</p><input name=who value=old>
        <select name=size aria-label=Size><option>S<option>XL</select>
        <label><input type=checkbox name=gift hidden><span>Gift wrap</span></label></form>
        <a href='/?tab' target=_blank>Elsewhere</a><p id=late></p>
        <script>setTimeout(() => late.textContent = location.search, 900)</script>"""
    filling = [select("Size", "XL"), "Check the Gift wrap checkbox", fill("Name", "Åsa <b>")]
    filled = ['The "Name" field contains "Åsa <b>"', 'The "Gift wrap" checkbox is checked', lacks("Åsa")]
    cases = [
        (filling, filled),
        ([fill("Name", "Bo"), "key enter"], [shows("?who=Bo&size=XL&gift=on")]),
        (["browser:back"], ['The URL does not contain "who"']),
        ([click("Elsewhere")], ['The URL contains "?tab"']),
    ]
    assert verdicts(verifier, page, *cases) == ["pass"] * 4


def test_what_rules_cannot_read_is_undecided_and_never_a_pass(verifier):
    vague = "The teas are aligned"
    cases = [
        ([], [vague, shows("Leaf")]),
        ([], [vague, shows("Coffee")]),
        (["Click the Basket link"], [vague]),
        (["Drag the first link to the second"], [shows("Leaf")]),
        ([], [shows("Sencha")]),
    ]
    assert verdicts(verifier, PAGES, *cases) == ["undecided", "fail", "fail", "undecided", "undecided"]


def test_the_agent_takes_over_with_the_history_and_recovers_from_a_bad_answer(verifier, server):
    agent = VerifierConfig(
        agent=server.playing("Action: click 9", "Action: click 1", "Action: done", "Perhaps", "B")
    )
    cases = ([], [shows("Leaf")]), (["Get to the costs"], [shows("Sencha")]), ([], ["It is bold"])
    found = record(verifier, PAGES, *cases, config=agent).cases
    assert [(each.verdict, each.by_agent) for each in found] == [
        ("pass", False),
        ("pass", True),
        ("fail", True),
    ]
    assert "Earlier test, pass: 1 (Get to the costs)" in str(server.requests[-1]) and found[2].screenshot


UNREAD = b"""exec python3 -c '
import http.server
class Site(http.server.SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Cache-Control", "no-store")
        super().end_headers()
http.server.ThreadingHTTPServer(("127.0.0.1", 3000), Site).serve_forever()'"""


def test_a_reply_that_the_page_never_reads_is_not_waited_for(verifier):
    page = b"<script>fetch('/start.sh').then((reply) => document.write((self.kept = reply).status))</script>"
    with (
        verifier.deployed(Workspace({"index.html": page, "start.sh": UNREAD})) as site,
        verifier.visitor.visit(site.proxy, Viewport(400, 300)) as user,
    ):
        assert user.sees(Query("200")) and not user.window.may_change()
