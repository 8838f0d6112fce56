"""Guards, on files and loopback servers that the tests set up."""

import tempfile
from pathlib import Path

import psutil
import pytest
from sites.small import PAGES, SERVE, record

from web2code_gym import BrowserError, SandboxError
from web2code_gym.browser.devtools import RendererCrash
from web2code_gym.browser.live import User
from web2code_gym.browser.live.window import Window
from web2code_gym.pages.sites.workflows import Case, Resolution, Workflow
from web2code_gym.sandbox import Sandbox, bubblewrap, deployed, run_command
from web2code_gym.sandbox.gateways import outward
from web2code_gym.workspace import Workspace

NOTHING = Workspace({})
TUNNEL = """python3 -c '
import http.client
line = http.client.HTTPConnection("127.0.0.1", 3128)
line.set_tunnel("127.0.0.1", {port})
line.request("GET", "/package")
print(line.getresponse().read())'"""


def shell(command, files=NOTHING, **rules):
    return run_command(files, command, Sandbox(**rules))[1]


@pytest.fixture
def readable():
    """A folder that anyone may read, so that only the sandbox keeps it from a site."""
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        for part in "tool", "task":
            (folder / part).mkdir()
            (folder / part / "file").write_text(f"inside the {part}")
        yield folder


def test_a_site_sees_no_file_variable_or_process_of_ours(readable, monkeypatch):
    monkeypatch.setenv("A_SECRET", "hunter-two")
    said = shell(f"cat {readable}/task/file; env; cat /proc/*/environ; ls -d {Path.home()}/. /proc/[0-9]*")
    assert "inside the" not in said and "hunter-two" not in said
    assert f"{Path.home()}/.': No such file" in said and said.count("\n/proc/") <= 3


def test_a_runtime_is_shown_read_only_and_a_task_inside_it_is_not(readable):
    command = f"cat {readable}/*/file; touch {readable}/new /usr/new /new /dev/new"
    said = shell(command, runtimes=[readable], hidden=[readable / "task"])
    assert "inside the tool" in said and "inside the task" not in said
    assert said.count("Read-only file system") == 4


def test_programs_reach_no_server_but_one_that_is_allowed(neighbour):
    port = neighbour.server_port
    direct = f"echo hello > /dev/tcp/127.0.0.1/{port}"
    assert "refused" in shell(direct) and "refused" in shell(direct, network=[f"127.0.0.1:{port}"])
    for network in True, ["localhost"]:
        assert "403" in shell(TUNNEL.format(port=port), network=network)
    assert neighbour.asked == []
    assert "the neighbour's answer" in shell(TUNNEL.format(port=port), network=[f"127.0.0.1:{port}"])


def test_any_address_means_any_public_one(monkeypatch):
    dialled = []
    monkeypatch.setattr("socket.create_connection", lambda address, *_: dialled.append(address))
    monkeypatch.setenv("https_proxy", "")
    with pytest.raises(ConnectionRefusedError):
        outward(Sandbox(network=True))("localhost", 443)
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:9")
    with pytest.raises(ConnectionRefusedError):
        outward(Sandbox(network=True))("localhost", 443)
    assert dialled == []


def test_pages_reach_their_own_site_alone(verifier, neighbour, readable):
    there = f"127.0.0.1:{neighbour.server_port}"
    page = f"""<img src="http://{there}/a"><iframe src="http://localhost:{neighbour.server_port}/b"></iframe>
        <iframe src="file://{readable}/task/file"></iframe><a href="http://{there}/c">Leave</a><script>
        new WebSocket("ws://{there}/d"); navigator.sendBeacon("http://{there}/e");
        new Worker(URL.createObjectURL(new Blob(['fetch("http://{there}/f")'])));
        const say = (text) => document.body.append(text);
        fetch("/").then(() => say(" own site ")); fetch("http://{there}/g").catch(() => say(" refused "));
        </script>"""
    cases = (
        ([], ['The page displays "own site" and "refused"']),
        (['Click "Leave"'], ['"answer" is not visible']),
    )
    assert [each.verdict for each in record(verifier, page, *cases).cases] == ["pass", "pass"]
    assert neighbour.asked == []


@pytest.mark.parametrize(
    ("script", "rules", "said"),
    [
        ("sleep 60", {"start_seconds": 0.5}, "not up on port 3000 after 0.5 s"),
        ("echo oops; exit 3", {}, "oops\n\nstart.sh ended with status 3"),
        (
            "python3 -c 'import time; a = b\"x\" * 90_000_000; time.sleep(60)'",
            {"memory_mb": 64},
            "over 64 MB",
        ),
        ("for n in $(seq 20); do sleep 60 & done; wait", {"processes": 8}, "over 8 processes"),
        ("while :; do :; done", {"cpu_seconds": 0.5}, "over 0.5 s of CPU time"),
        ("while :; do /bin/true; done", {"cpu_seconds": 0.5}, "over 0.5 s of CPU time"),
        (
            "while :; do :; done",
            {"start_seconds": 0.3, "build_seconds": 0.3},
            "0.3 s more in which it was busy",
        ),
        ("yes", {"output_mb": 1}, "over 1 MB"),
        ("set -e; for n in a b c; do head -c 500000 /dev/zero > $n; done", {"disk_mb": 1}, "No space left"),
    ],
)
def test_a_site_that_passes_a_limit_is_an_outcome(script, rules, said):
    with deployed(Workspace({"start.sh": script.encode()}), Sandbox(**rules)) as site:
        assert site.proxy is None and said in site.log() and len(site.log()) < 6200
        assert site.stopped() and site.log().endswith(site.stopped())


def test_time_spent_building_is_not_counted():
    build = b"until ((SECONDS > 3)); do :; done\n"
    with deployed(Workspace({"start.sh": build + SERVE}), Sandbox(start_seconds=2)) as site:
        assert site.proxy and not site.stopped()


FAILING_AT_FIRST = """exec python3 -c '
from http.server import *
statuses = iter({})
class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(next(statuses, {}))
        self.end_headers()
HTTPServer(("127.0.0.1", 3000), Handler).serve_forever()'"""


def test_an_early_error_is_not_final_and_a_lasting_one_is_named():
    passing, lasting = (FAILING_AT_FIRST.format([404, 500, 403], last).encode() for last in (200, 404))
    with deployed(Workspace({"start.sh": passing}), Sandbox()) as site:
        assert site.proxy
    with deployed(Workspace({"start.sh": lasting}), Sandbox(start_seconds=1.5)) as site:
        assert not site.proxy and site.stopped().endswith("/ answered with status 404.")


def test_a_back_end_that_is_still_starting_is_waited_for():
    back_end = (
        b"(until ((SECONDS > 1)); do :; done; echo the back end is up; until ((SECONDS > 2)); do :; done) &\n"
    )
    with deployed(Workspace({"start.sh": back_end + SERVE}), Sandbox()) as site:
        assert "the back end is up" in site.log()


def test_a_page_that_eats_memory_or_hangs_is_an_outcome(verifier, monkeypatch):
    monkeypatch.setattr("web2code_gym.browser.live.visitor._MOST_MEGABYTES", 500)
    eat = "<button onclick='for (const all = [];;) all.push(new Uint8Array(1e7).fill(1))'>Go</button>"
    [eaten] = record(verifier, eat, (['Click "Go"'], ['"Go" is visible'])).cases
    assert (eaten.verdict, eaten.reason) == ("blocked", "The page used over 500 MB of memory.")
    record(verifier, "<p>The browser is warm again")
    monkeypatch.setattr("web2code_gym.browser.live.window._HANG_SECONDS", 3)
    [hung] = record(
        verifier, "<button onclick='for (;;);'>Go</button>", (['Click "Go"'], ['"Go" is visible'])
    ).cases
    assert hung.verdict == "blocked" and "in time" in hung.reason


def test_a_front_page_that_hangs_is_not_opened_for_each_workflow(verifier, monkeypatch):
    record(verifier, "<p>The browser is warm")
    monkeypatch.setattr("web2code_gym.browser.live.window._HANG_SECONDS", 3)
    monkeypatch.setattr("web2code_gym.browser.live.window._LOAD_SECONDS", 1)
    visits, visit = [], verifier.visitor.visit
    monkeypatch.setattr(verifier.visitor, "visit", lambda *args: (visits.append(args), visit(*args))[1])
    case = Case(objective="", actions=[], validations=['"Go" is visible'])
    workflows = [
        Workflow(index=at, content=[case], resolution=Resolution(width=800, height=600)) for at in range(4)
    ]
    evidence = verifier.record(Workspace.of_page("<script>for (;;);</script>Go"), workflows)
    assert [each.verdict for each in evidence.cases] == ["blocked"] * 4
    assert len(visits) == 2  # The second confirms the first.


def test_a_page_that_frames_itself_is_refused_and_frames_of_pages_left_behind_do_not_count(verifier):
    many = "".join(f"<iframe src='?{at}'></iframe>" for at in range(10))
    [nested] = record(verifier, f"Go{many}", ([], ['"Go" is visible'])).cases
    assert (nested.verdict, nested.reason) == (
        "blocked",
        "The page has more than 100 frames, which is the limit.",
    )
    page = "<a href='/?again'>Go</a>" + "<iframe></iframe>" * 60
    [flat] = record(verifier, page, (['Click "Go"'], ['"Go" is visible'])).cases
    assert flat.verdict == "pass"


@pytest.mark.parametrize("into", ["document.body", "host.attachShadow({mode: 'open'})"])
def test_a_page_that_grows_past_the_limit_of_elements_is_refused(verifier, into):
    grow = f"{into}.innerHTML += '<i></i>'.repeat(50_000)"
    page = f'<p id=host></p><button onclick="{grow}">Go</button>'
    before, after = record(
        verifier, page, ([], ['"Go" is visible']), (['Click "Go"'], ['"Go" is visible'])
    ).cases
    assert before.verdict == "pass"
    assert (after.verdict, after.reason) == (
        "blocked",
        "The page has more than 50,000 elements, which is the limit.",
    )


def test_nothing_survives():
    script = b"setsid nohup sleep 4321 >/dev/null 2>&1 &\necho left > /tmp/trace\n" + SERVE

    def sleepers():
        return [
            each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == ["sleep", "4321"]
        ]

    with deployed(Workspace({"start.sh": script}), Sandbox()):
        [sleeper] = sleepers()
    psutil.wait_procs([sleeper], 10)
    assert not sleepers() and "No such file" in shell("cat /tmp/trace")


def test_a_script_saved_on_windows_that_leaves_its_server_behind_starts(verifier):
    script = b"\xef\xbb\xbf#!/bin/bash\r\n(sleep 0.3; python3 -m http.server 3000 --bind 127.0.0.1) &\r\n"
    assert (
        record(verifier, PAGES | {"start.sh": script}, ([], ['"Tea from" is visible'])).cases[0].verdict
        == "pass"
    )


def test_a_command_keeps_its_changes_unless_it_is_stopped_or_they_are_unusable():
    files = Workspace({"old.txt": b"old", "kept.txt": b"kept"})
    command = "rm old.txt; mkdir a node_modules; echo new | tee a/new node_modules/x; "
    command += "ln -s /etc/hosts link; mkfifo p"
    assert dict(run_command(files, command, Sandbox())[0]) == {"kept.txt": b"kept", "a/new": b"new\n"}
    for command in "rm old.txt; sleep 60", r"touch $'a\nb'", r"touch $'\xff'":
        after, said = run_command(files, command, Sandbox(command_seconds=1.5))
        assert after == files and "were dropped" in said


def test_without_a_sandbox_nothing_runs_unless_the_user_opts_out(monkeypatch):
    monkeypatch.setattr(bubblewrap, "obstacle", lambda: "bubblewrap is not installed")
    with (
        pytest.raises(SandboxError, match="unsafe_without_isolation"),
        deployed(Workspace({"start.sh": SERVE}), Sandbox()),
    ):
        pass
    with deployed(Workspace(PAGES), Sandbox()) as static:
        assert static.proxy
    assert shell("echo ran", unsafe_without_isolation=True) == "ran\nExit status 0."


@pytest.mark.parametrize("victim", ["--type=renderer", "--remote-debugging-pipe"])
def test_a_killed_browser_is_not_held_against_the_site(verifier, monkeypatch, victim):
    killed, click = [], User.click

    def click_after_a_kill(user, *arguments):
        if not killed:
            first = psutil.Process(user.window.connection.pid)
            family = first, *first.children(recursive=True)
            killed.extend(each for each in family if victim in " ".join(each.cmdline()))
            for each in killed:
                each.kill()
        click(user, *arguments)

    monkeypatch.setattr(User, "click", click_after_a_kill)
    [case] = record(verifier, PAGES, (['Click "Prices"'], ['"Sencha costs" is visible'])).cases
    assert killed and case.verdict == "pass"


@pytest.mark.parametrize("machine_works", [True, False])
def test_a_site_is_blamed_for_crashes_only_where_a_blank_page_shows(verifier, monkeypatch, machine_works):
    def crash(*_):
        raise RendererCrash

    monkeypatch.setattr(User, "open", crash)
    if machine_works:
        [case] = record(verifier, PAGES, ([], ['"Prices" is visible'])).cases
        assert case.verdict == "blocked" and "crashed" in case.reason
    else:
        monkeypatch.setattr(Window, "capture", crash)
        with pytest.raises(BrowserError, match="crashed"):
            record(verifier, PAGES, ([], ['"Prices" is visible']))


@pytest.mark.parametrize(("path", "port"), [("app.py", "3000"), ("server/package.json", "its own")])
def test_port_is_set_unless_a_back_end_could_take_it_from_a_front_end(path, port):
    assert port in shell("printenv PORT || echo its own", Workspace({path: b"{}"})).splitlines()
