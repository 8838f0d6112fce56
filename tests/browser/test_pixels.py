"""Renders are held against a plain Playwright full-page screenshot from the same Chromium."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from reference import REPEATABLE, plain_page, plain_screenshot

from web2code_gym.browser import Box
from web2code_gym.workspace import Workspace

START = "<!DOCTYPE html><body style='margin:0'>"
TEXT = "<p>The quick <b>brown</b> fox jumps over the <a href=#>lazy</a> dog.</p>"


def bands(count, height=500):
    return "".join(
        f"<div style='height:{height}px;background:hsl({index * 37} 60% 80%);display:flow-root'>{TEXT}</div>"
        for index in range(count)
    )


PAGES = {
    "empty": "",
    "short": START + TEXT,
    "100vh": START + "<div style='height:100vh;background:linear-gradient(red,blue)'></div>" + bands(2),
    "height 100%": START
    + "<style>html,body,main{height:100%}</style><main style='background:tan'>a</main>"
    + bands(2),
    "media queries": START + "<style>@media (min-height:721px),(hover:none){p{color:red}}</style>" + bands(3),
    "fixed": START
    + "<nav style='position:fixed;inset:auto 0 0;height:50px;background:#0008'>a</nav>"
    + bands(3),
    "fixed below the window": START
    + "<nav style='position:fixed;top:700px;height:90px;background:red'>a</nav>"
    + bands(3),
    "fixed background": START
    + "<style>html{background:linear-gradient(red,blue) fixed}</style><p style='height:1500px'>",
    "page background": START + "<style>body{background:linear-gradient(red,blue);height:1500px}</style>",
    "sticky": START
    + "<nav style='position:sticky;top:0'>a</nav>"
    + bands(3)
    + "<p style='position:sticky;bottom:0'>b",
    "tall": START + bands(32),
    "wide": START + "<div style='width:2500px;text-align:right;background:pink'>end</div>" + bands(2),
    "wide, right to left": START
    + "<html dir=rtl><div style='width:1600px;background:pink'>start</div>"
    + bands(2),
    "fractional height": START + bands(3, 300.3),
    "hidden overflow": START + "<style>html{overflow:hidden}</style>" + bands(3),
    "inner scroller": START + f"<main style='height:100vh;overflow:auto'>{bands(3)}</main>",
    "content-visibility": START + "<style>div{content-visibility:auto}</style>" + bands(8),
    "quirks mode": "<div style='height:100%;background:tan'><table><tr><td>a</table></div>" + bands(2),
    "dark scheme": START + "<meta name=color-scheme content=dark><p style='height:900px'>a<input>",
    "effects": START
    + bands(2)
    + (
        "<p style='transform:rotate(3deg);box-shadow:0 4px 9px;border-radius:9px;opacity:.7'>a"
        "<p style='will-change:transform;filter:blur(1px)'>b<p style='backdrop-filter:invert(1)'>c"
    ),
    "controls": START
    + "<input value=a autofocus><select><option>b</select><button>c</button><input type=date>",
    "generic fonts": START
    + "".join(
        f"<p style='font-family:{family}'>Sphinx 漢字 🙂"
        for family in ("serif", "sans-serif", "monospace", "cursive", "fantasy", "system-ui")
    ),
    "web font": START
    + "<style>@font-face{font-family:own;src:url(font.ttf)}p{font:30px own}</style>"
    + bands(2),
    "pictures": START
    + "<link rel=stylesheet href=a.css>"
    + bands(2)
    + "<img src=a.png width=333><img src=no.png alt=a>",
    "frame": START + bands(2) + f"<iframe srcdoc='{TEXT}'></iframe>",
}


@pytest.fixture(scope="module")
def assets(picture):
    font = subprocess.check_output(["fc-match", "--format", "%{file}", "DejaVu Sans Mono:bold"], text=True)
    return {
        "font.ttf": Path(font).read_bytes(),
        "a.png": picture("teal"),
        "a.css": b"p{background:url(a.png)}",
    }


@pytest.fixture(scope="module")
def plain_browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", *REPEATABLE])


@pytest.mark.parametrize("name", PAGES)
def test_pixels_equal_a_plain_screenshot(each_browser, plain_browser, assets, name):
    with plain_page(plain_browser, assets) as page:
        expected = plain_screenshot(page, PAGES[name])
    pixels = each_browser.render(Workspace.of_page(PAGES[name], assets)).pixels
    assert pixels.shape == expected.shape
    assert np.count_nonzero((pixels != expected).any(axis=2)) == 0


def test_no_pointer_hovers_over_the_corner(each_browser):
    # Not held against Playwright, whose own pointer sometimes does.
    expected = each_browser.render(Workspace.of_page(START + bands(2)))
    hoverable = Workspace.of_page(START + "<style>:hover{color:red}</style>" + bands(2))
    assert all(each_browser.render(hoverable).looks_like(expected) for _ in range(5))


def test_the_web_font_is_used(each_browser, assets):
    loaded, missing = (
        each_browser.render(Workspace.of_page(PAGES["web font"], files)) for files in (assets, {})
    )
    assert not loaded.looks_like(missing)


def test_lazy_pictures_far_below_the_window_are_loaded(each_browser, assets):
    html = START + "<div style='height:9000px'></div><img src=a.png loading=lazy style='display:block'>"
    assert tuple(each_browser.render(Workspace.of_page(html, assets)).pixels[-1, 0]) == (0, 128, 128)


def test_a_byte_order_mark_is_not_content(each_browser):
    marked, plain = (
        each_browser.render(Workspace.of_page(mark + PAGES["height 100%"])) for mark in ("\ufeff", "")
    )
    assert marked.looks_like(plain)


def test_boxes_say_where_elements_are_painted(each_browser):
    html = START + bands(2) + "<main style='margin-left:30px;width:50px;height:20px;background:blue'></main>"
    snapshot = each_browser.render(Workspace.of_page(html))
    assert snapshot.layout[-1].box == Box(30, 1000, 50, 20)
    assert (snapshot.crop(snapshot.layout[-1].box) == (0, 0, 255)).all()


def test_match_lists_the_elements_that_a_rule_styles(each_browser):
    rules = [("p", []), ("p", ["(max-width: 600px)"]), ("b", ["screen"]), ("p::", [])]
    workspace = Workspace.of_page(START + TEXT)
    layout = each_browser.render(workspace).layout
    tags = [[layout[index].tag for index in found] for found in each_browser.match(workspace, rules)]
    assert tags == [["p"], [], ["b"], []]
