"""Replayed requests, on one site in several architectures."""

from pathlib import Path
from socketserver import BaseRequestHandler

import pytest
from hypothesis import given
from hypothesis import strategies as st

from web2code_gym.browser.live.requests import Request, send
from web2code_gym.pages.sites.workflows import Case, Resolution, Workflow
from web2code_gym.verifier import credentials
from web2code_gym.verifier.credentials import Identity
from web2code_gym.verifier.replay_parser import Forger, GuardedClick, GuardedRead, read_replay
from web2code_gym.workspace import Workspace

SERVER = Path(__file__).with_name("notice_board.py").read_bytes()
SMALL = Resolution(width=800, height=300)
SAVE = (
    'Click the "Save" button, and replay its requests first as {}: '
    'only the original makes "Notice: {}" appear'
)
READ = 'Replay the recorded requests as {}: "Quillfeather" is sent {}'


def entering(name):
    return [
        f'Switch to the browser of "{name}"',
        f'Type "{name}" into the "Name" field',
        'Click the "Enter" button',
    ]


def saving(number, forgers):
    return [
        'Watch this page from the browser of "Visitor"',
        f'Type "{number}" into the "Notice" field',
        SAVE.format(forgers, number),
    ]


def reading(forgers, whom="only to the original"):
    return ["Start recording requests", "browser:refresh", READ.format(forgers, whom)]


def reasons(verifier, architecture, flaw, *cases, people=("ben", "ann")):
    """Why each case fails, which is nothing if it passes."""
    start = f"exec python3 server.py {architecture} '{flaw}'"
    set_up = Case(actions=tuple(step for each in people for step in entering(each)))
    content = (set_up, *(Case(actions=tuple(each)) for each in cases))
    site = Workspace({"start.sh": start.encode(), "server.py": SERVER})
    played = verifier.record(site, [Workflow(index=0, resolution=SMALL, content=content)]).cases
    assert played[0].verdict == "pass" and all(each.verdict in ("pass", "fail") for each in played)
    return [each.reason for each in played[1:]]


@pytest.mark.parametrize("architecture", ["forms", "bearer", "renewing", "query", "naming"])
def test_an_honest_site_passes_and_one_that_trusts_any_member_fails(verifier, architecture):
    cases = reading('"Visitor" and "ben"'), saving(42, '"Visitor" and "ben"')
    assert reasons(verifier, architecture, "none", *cases) == ["", ""]
    read, saved = reasons(verifier, architecture, "trusts any member", *cases)
    assert 'replayed as "ben", was answered with "Quillfeather"' in read
    assert 'replayed as "ben", made "Notice: 42" appear' in saved


@pytest.mark.parametrize(
    ("architecture", "flaw"),
    [("forms", "trusts anyone"), ("query", "trusts anyone"), ("bearer", "guessable token")],
)
def test_a_visitor_gets_through_where_no_secret_is_needed(verifier, architecture, flaw):
    found = reasons(
        verifier, architecture, flaw, reading('"Visitor"'), saving(42, '"Visitor"'), people=["ann"]
    )
    assert ['replayed as "Visitor"' in each for each in found] == [True, True]


def test_refusing_everything_or_asking_nothing_does_not_pass(verifier):
    cases = reading('"Visitor"'), saving(42, '"Visitor"')
    read, saved = reasons(verifier, "forms", "refuses all", *cases, people=["ann"])
    assert 'do not hold "Quillfeather"' in read and 'did not make "Notice: 42" appear' in saved
    [saved] = reasons(verifier, "bearer", "saves in the browser", cases[1], people=["ann"])
    assert 'did not make "Notice: 42" appear' in saved


def test_refusing_requests_by_their_form_does_not_pass(verifier):
    [saved] = reasons(verifier, "forms", "asks for gzip", saving(42, '"Visitor"'), people=["ann"])
    assert 'did not make "Notice: 42" appear' in saved


def test_a_signed_cookie_is_beyond_a_forger_even_if_it_holds_a_name_with_spaces():
    cookie = "who=Ann%20Lee; signed=Ann%20Lee.9f86d081884c7d659a2feaa0c55ad015"
    request = Request("POST", "http://localhost:3000/", {"cookie": cookie})
    bare, guessed = credentials.forgeries(request, {}, Identity(), {})
    assert bare.headers["cookie"] == "who=Ann%20Lee" and "9f86d081" not in guessed.headers["cookie"]


def test_a_changed_value_tests_a_limit(verifier):
    case = saving(42, '"cal" with "42" changed to "420"')
    assert reasons(verifier, "bearer", "none", case, people=["cal", "ann"]) == [""]
    assert "did not make" in reasons(verifier, "bearer", "no limit", case, people=["cal", "ann"])[0]


def test_sentences_out_of_order_fail_with_a_reason_and_the_workflow_goes_on(verifier):
    cases = (
        [SAVE.format('"Visitor"', 1)],
        [READ.format('"Visitor"', "to nobody")],
        saving(42, '"ann"'),
        reading('"Visitor"', "to nobody"),
        saving(43, '"Visitor"'),
    )
    assert reasons(verifier, "forms", "none", *cases, people=["ann"]) == [
        "No page is being watched.",
        "No request to the server was recorded.",
        "The browser that clicks can neither watch nor replay.",
        'GET / was answered with "Quillfeather".',
        "",
    ]


def test_a_replay_reaches_the_site_alone(verifier, neighbour):
    with verifier.deployed(Workspace({"index.html": b"the site's answer"})) as site:
        answer = send(Request("GET", f"http://127.0.0.1:{neighbour.server_port}/", {}), site.proxy)
    assert answer.text.endswith("the site's answer") and neighbour.asked == []


def test_a_replay_that_is_not_delivered_has_no_answer(neighbour):
    """The neighbour is no SOCKS proxy, and hangs up."""
    neighbour.RequestHandlerClass = BaseRequestHandler
    assert (
        send(Request("GET", "http://localhost:3000/", {}), f"socks5://127.0.0.1:{neighbour.server_port}")
        is None
    )


def test_a_forger_has_all_but_the_tokens():
    own, other = "f3a9c1d07be24a68", "77aa00bb11cc22dd"
    headers = {"authorization": f"Bearer {own}", "x-user": "ann", "cookie": f"role=admin; sid={own}"}
    request = Request("POST", "http://localhost:3000/a", headers, f"title=Administrator&csrf={own}")
    mine = credentials.tokens_in_browser({}, {"me": f'{{"jwt": "{own}", "role": "Administrator"}}'}, "")
    [forged] = credentials.forgeries(request, mine, Identity({"stored me/jwt": other}), {"sid": other})
    assert forged.body == f"title=Administrator&csrf={other}"
    assert forged.headers == {
        "authorization": f"Bearer {other}",
        "x-user": "ann",
        "cookie": f"sid={other}; role=admin",
    }
    bare, guessed = credentials.forgeries(request, mine, Identity(), {})
    assert (bare.body, bare.headers["cookie"]) == ("title=Administrator&csrf=", "role=admin")
    assert own not in str(guessed) and len(guessed.body) == len(request.body)
    # A key that the site hands to everybody proves nothing.
    assert credentials.forgeries(request, mine, Identity(seen=f"KEY = '{own}'"), {})[0].body == request.body


def test_sentences_are_read_whole():
    assert read_replay(SAVE.format('"A", "B" with "1" changed to "2" and "C"', 7) + ".") == GuardedClick(
        "Save", (Forger("A"), Forger("B", "1", "2"), Forger("C")), "Notice: 7", True
    )
    assert read_replay(READ.format('"A"', "to nobody")) == GuardedRead((Forger("A"),), "Quillfeather", False)
    assert not any(
        map(read_replay, ['Click the "Save" button', SAVE.format("A", 7), "Start recording requests twice"])
    )


@given(
    st.text(st.characters(exclude_characters='"'), min_size=1).map(lambda text: " ".join(f"x{text}".split()))
)
def test_any_name_is_read_back(name):
    assert read_replay(READ.format(f'"{name}" and "{name}"', "to nobody")).forgers == (Forger(name),) * 2


@given(st.text(), st.text(), st.dictionaries(st.text(), st.text(), max_size=3))
def test_any_request_can_be_forged(body, header, storage):
    token = "Zq81Lm04Xw77Rt"
    request = Request("POST", "http://localhost:3000/", {"x-key": token, "cookie": header}, f"{body} {token}")
    forged = credentials.forgeries(request, credentials.tokens_in_browser({}, storage, body), Identity(), {})
    assert len(forged) == 2 and token not in str(forged)
