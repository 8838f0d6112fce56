"""A render does not depend on what was rendered before."""

import numpy as np
import pytest

from web2code_gym.browser import Browser
from web2code_gym.browser.png import encode_png
from web2code_gym.errors import PageError
from web2code_gym.workspace import Workspace

START = "<!DOCTYPE html>"
PROBE = (
    START + "<style>p{color:green}:lang(tr){color:red}:target,:focus{color:blue}</style>"
    "<p id=a>Text 直, <a href=index.html>link</a><img src=red.png><input>"
    "<table><tr><td style='height:50%'>cell</table>"
)
BEFORE = {
    "quirks mode": "<p>a",
    "policy": START + "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'\">",
    "language": START + "<meta http-equiv=content-language content=tr>",
    "base": START + "<base href=elsewhere/>",
    "scheme": START + "<meta name=color-scheme content=dark>",
    "viewport": START + "<meta name=viewport content='width=300'>",
    "root attributes": START + "<html dir=rtl lang=ja><body link=red text=red bgcolor=black>",
    "root styling": START
    + "<html style='writing-mode: vertical-rl; color-scheme: dark; zoom: 2; overflow: hidden'>"
    + "<body style='direction: rtl; background: red; overflow: scroll'>",
    "style set": START + "<style title=other>p{color:red}</style>",
    "focus and scroll": START + "<p style='height:3000px;width:2000px'></p><input autofocus>",
    "font": START + "<style>@font-face{font-family:'Times New Roman';src:local('Lato')}</style>a",
    "unclosed": START + "<p>a<plaintext><!--",
    "frameset": "<frameset><frame src=red.png></frameset>",
    "dialog": START + "<dialog open>a</dialog><details open name=a>b</details>",
}


@pytest.fixture(scope="module")
def assets(picture):
    noise = np.random.default_rng(0).integers(256, size=(500, 500, 3), dtype=np.uint8)
    return {"red.png": picture("red"), "noise.png": encode_png(noise)}


@pytest.fixture(scope="module")
def render(browser, assets):
    return lambda html, **options: browser.render(Workspace.of_page(html, assets), **options)


@pytest.fixture(scope="module")
def first_render(assets):
    def render(html):
        with Browser() as fresh:
            return fresh.render(Workspace.of_page(html, assets))

    return render


@pytest.fixture(scope="module")
def probe(first_render):
    return first_render(PROBE)


@pytest.mark.parametrize("name", BEFORE)
def test_a_page_leaves_nothing_behind(render, probe, name):
    render(BEFORE[name])
    after = render(PROBE)
    assert after.looks_like(probe)
    assert after.layout == probe.layout


def test_a_style_set_is_chosen_anew(render):
    render(BEFORE["style set"])
    titled = render(START + "<style title=mine>p{color:green}</style><p>a")
    assert titled.looks_like(render(START + "<p style='color:green'>a"))


def test_a_policy_applies_from_where_it_stands_every_time(render, first_render):
    html = START + "<style>p{color:red}</style>" + BEFORE["policy"] + "<p>a"
    expected = first_render(html)
    assert all(render(html).looks_like(expected) for _ in range(2))


def test_a_page_is_not_refused_for_the_state_of_the_one_before(render):
    render(BEFORE["policy"])
    assert render(START + "<style>br{display:none}</style>" + "<br>" * 2000).page.height == 720


def test_a_refused_page_leaves_nothing_behind(render, probe):
    with pytest.raises(PageError):
        render(BEFORE["policy"] + "<br>" * 2000)
    assert render(PROBE).looks_like(probe)


@pytest.mark.parametrize(
    "markup",
    [
        "<img src=noise.png width=SIZE>",
        "<style>p{background:url(noise.png) 0/cover}</style><p style='width:SIZEpx;height:SIZEpx'>",
    ],
    ids=["element", "background"],
)
def test_a_picture_is_shrunk_alike_after_it_was_shown_larger(render, first_render, markup):
    larger, smaller = (START + markup.replace("SIZE", size) for size in ("56", "29"))
    expected = first_render(smaller)
    for _ in range(3):
        render(larger)
        assert render(smaller).looks_like(expected)


def test_a_changed_asset_is_loaded_again(browser, picture):
    for colour in [(255, 0, 0), (0, 0, 255), (255, 0, 0)]:
        workspace = Workspace.of_page("<img src=a.png>", {"a.png": picture(colour)})
        assert tuple(browser.render(workspace).pixels[20, 20]) == colour


def test_scripts_see_a_fixed_clock_seeded_chance_and_empty_storage(render):
    html = """<p></p><script>
      const seen = [localStorage.length, document.cookie, new Date().toISOString(), Math.random()];
      localStorage.a = document.cookie = "a=1";
      setTimeout(() => (document.querySelector("p").textContent = [...seen, performance.now()]), 1000);
    </script>"""
    first, second = (render(html, scripts=True).layout[-2].text for _ in range(2))
    assert first == second
    assert first.startswith("0,,2025-01-15T12:00:00.000Z,")
    assert first.endswith(",1000")


def test_cached_renders_are_found_by_content(browser, monkeypatch):
    first = browser.render_cached(Workspace.of_page("<p>cached"))
    with monkeypatch.context() as patched:
        patched.setattr(browser, "render", lambda page: pytest.fail("It was rendered again."))
        assert browser.render_cached(Workspace.of_page("<p>cached")).looks_like(first)
    assert not browser.render_cached(Workspace.of_page("<p>other")).looks_like(first)
