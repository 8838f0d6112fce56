"""A page reaches its own assets and nothing else. The outside is a loopback socket and a temporary file."""

import contextlib
import select
import socket

import pytest

from web2code_gym.workspace import Workspace

RED = (255, 0, 0)
RED_SVG = b"<svg xmlns='http://www.w3.org/2000/svg'><rect id='a' width='40' height='40' fill='red'/></svg>"
RED_PAGE = "<body style='background:red'>"
WAYS_OUT = """
<link rel=stylesheet href=OUT/a.css><link rel=icon href=OUT/a.png><link rel=manifest href=OUT/a.json>
<link rel=prefetch href=OUT/a.html><link rel=preconnect href=OUT><link rel=prerender href=OUT/a.html>
<link rel=preload as=image href=OUT/a.png><link rel=modulepreload href=OUT/a.js>
<style>@import "OUT/a.css"; @font-face{font-family:a;src:url(OUT/a.ttf)}
p{font-family:a;background:url(OUT/a.png)}</style>
<p>text</p><img src=OUT/a.png><img srcset="OUT/a.png 1x"><input type=image src=OUT/a.png>
<iframe src=OUT/a.html></iframe><iframe srcdoc="<img src=OUT/a.png>"></iframe>
<iframe src="data:text/html,<img src=OUT/a.png>"></iframe>
<object data=OUT/a.html></object><embed src=OUT/a.svg><video src=OUT/a.mp4 poster=OUT/a.png autoplay></video>
<svg><use href="OUT/a.svg#a"/><image href="OUT/a.png"/></svg><script src=OUT/a.js></script>
"""
SCRIPTED_WAYS_OUT = """<form action=OUT/a.html></form><a href=OUT/a.html target=_blank ping=OUT/a.html></a>
<script type=speculationrules>{"prefetch": [{"urls": ["OUT/a.html"]}]}</script>
<script>for (const way of [
  () => fetch("OUT/a.html", {mode: "no-cors"}),
  () => navigator.sendBeacon("OUT/a.html"),
  () => new WebSocket("OUT".replace("http", "ws")),
  () => new EventSource("OUT/a.html"),
  () => new Worker(URL.createObjectURL(new Blob(['fetch("OUT/a.html")']))),
  () => open("OUT/a.html"),
  () => document.querySelector("a").click(),
  () => setTimeout(() => document.forms[0].submit(), 500),
  () => setTimeout(() => (location = "OUT/a.html"), 1000),
]) try { way() } catch {}</script>"""

both_ways = pytest.mark.parametrize("scripts", [False, True], ids=["scripts off", "scripts on"])


def shows_red(snapshot):
    return (snapshot.pixels == RED).all(axis=2).any()


def was_contacted(*listeners):
    return bool(select.select(listeners, [], [], 0.1)[0])


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server


@pytest.fixture(scope="module")
def red_files(picture):
    return {
        "a.png": picture("red"),
        "a.svg": RED_SVG,
        "a.css": b"html{background:red}",
        "a.html": RED_PAGE.encode(),
    }


@pytest.mark.parametrize(
    "html",
    [
        "<img src=a.png>",
        "<link rel=stylesheet href=/a.css>",
        "<iframe src=a.html></iframe>",
        "<svg><use href=a.svg#a>",
    ],
)
def test_own_assets_load(each_browser, red_files, html):
    assert shows_red(each_browser.render(Workspace.of_page(html, red_files)))


@both_ways
def test_no_connection_is_opened(each_browser, listener, scripts):
    address = listener.getsockname()
    origins = [f"{origin}:{address[1]}" for origin in ("http://127.0.0.1", "https://localhost")]
    html = "".join((WAYS_OUT + SCRIPTED_WAYS_OUT).replace("OUT", origin) for origin in origins)
    snapshot = each_browser.render(Workspace.of_page(html), scripts=scripts)
    assert any(element.text == "text" for element in snapshot.layout)
    assert not was_contacted(listener)
    with socket.create_connection(address):
        assert was_contacted(listener)


def test_webrtc_sends_nothing(each_browser, listener):
    with contextlib.closing(socket.socket(type=socket.SOCK_DGRAM)) as datagrams:
        datagrams.bind(("127.0.0.1", 0))
        html = f"""<script>
          const peer = new RTCPeerConnection({{iceServers: [
            {{urls: "stun:127.0.0.1:{datagrams.getsockname()[1]}"}},
            {{urls: "turn:127.0.0.1:{listener.getsockname()[1]}?transport=tcp",
              username: "a", credential: "a"}},
          ]}});
          peer.createDataChannel("a");
          peer.setLocalDescription().then(() => document.body.append("offered"));
        </script><body>"""
        assert each_browser.render(Workspace.of_page(html), scripts=True).layout[-1].text == "offered"
        assert not was_contacted(listener, datagrams)


@both_ways
def test_local_files_are_not_read(each_browser, red_files, tmp_path, scripts):
    Workspace(red_files).write_to(tmp_path)
    html = "".join(WAYS_OUT.replace("OUT", place) for place in (tmp_path.as_uri(), f"{'../' * 9}{tmp_path}"))
    assert not shows_red(each_browser.render(Workspace.of_page(html), scripts=scripts))


@both_ways
@pytest.mark.parametrize("target", ["listener", "file", "a.html", "index.html", "about:blank"])
def test_meta_refresh_leads_nowhere(browser, red_files, listener, tmp_path, target, scripts):
    Workspace(red_files).write_to(tmp_path)
    places = {
        "listener": f"http://127.0.0.1:{listener.getsockname()[1]}",
        "file": (tmp_path / "a.html").as_uri(),
    }
    html = f"<meta http-equiv=refresh content='0;url={places.get(target, target)}'><p>stay"
    snapshot = browser.render(Workspace.of_page(html, red_files), scripts=scripts)
    assert snapshot.layout[-1].text == "stay"
    assert not was_contacted(listener)


@pytest.mark.parametrize(
    "leave",
    [
        "location = 'about:blank'",
        "location.replace('about:blank#a')",
        "location = URL.createObjectURL(new Blob(['gone'], {type: 'text/html'}))",
        "location = 'data:text/html,gone'",
        "open('about:blank', '_self')",
        "document.forms[0].submit()",
        "frames[0].eval('top.location = `about:blank`')",
        "history.back()",
        "history.pushState(0, '', '#a'); history.go(-2)",
        "frames[0].history.back()",
        "navigation.addEventListener('navigate', (e) => e.stopImmediatePropagation(), true);"
        " location = 'about:blank'",
    ],
)
def test_a_navigation_that_needs_no_request_leads_nowhere(each_browser, leave):
    html = (
        f"<form action=about:blank></form><iframe></iframe><p>stay<script>onload = () => {{{leave}}}</script>"
    )
    assert "stay" in [each.text for each in each_browser.render(Workspace.of_page(html), scripts=True).layout]


def test_a_page_can_go_back_within_itself(browser):
    script = "onpopstate = () => document.body.append('back'); history.pushState(0, '', '#a'); history.back()"
    snapshot = browser.render(Workspace.of_page(f"<body><script>{script}</script>"), scripts=True)
    assert "back" in [each.text for each in snapshot.layout]


@both_ways
def test_a_former_page_is_out_of_reach(browser, scripts):
    assert shows_red(browser.render(Workspace.of_page(RED_PAGE), scripts=scripts))
    frames = "".join(f"<iframe src='{url}'></iframe>" for url in ("index.html", "index.html?a", "/", ""))
    html = frames + "<p>stay"
    snapshot = browser.render(Workspace.of_page(html), scripts=scripts)
    assert not shows_red(snapshot)
    assert snapshot.layout[-1].text == "stay"


def test_history_holds_no_former_page(browser):
    browser.render(Workspace.of_page(RED_PAGE), scripts=True)
    assert not shows_red(browser.render(Workspace.of_page("<script>history.back()</script>"), scripts=True))


@both_ways
def test_the_assets_of_another_workspace_are_out_of_reach(browser, red_files, scripts):
    other = Workspace.of_page(WAYS_OUT.replace("OUT", "."), red_files)
    assert shows_red(browser.render(other, scripts=scripts))
    html = "".join(
        WAYS_OUT.replace("OUT", place) for place in (".", f"https://{other.assets_digest}.site.invalid")
    )
    assert not shows_red(browser.render(Workspace.of_page(html), scripts=scripts))


@pytest.mark.parametrize(
    "html",
    [
        "<script>PAINT</script>",
        "<script src=paint.js></script>",
        '<img src=no.png onerror="PAINT">',
        '<input autofocus onfocus="PAINT">',
        '<iframe srcdoc="<script>PAINT</script>"></iframe>',
    ],
)
def test_scripts_run_only_when_asked_for(browser, html):
    paint = "top.document.documentElement.style.background = 'red'"
    workspace = Workspace.of_page(html.replace("PAINT", paint), {"paint.js": paint.encode()})
    assert not shows_red(browser.render(workspace))
    assert shows_red(browser.render(workspace, scripts=True))
