"""A render does not depend on when it is taken."""

import pytest

from web2code_gym.workspace import Workspace

START = "<!DOCTYPE html>"
SLIDE = "<style>@keyframes slide{from{margin-left:0;opacity:.2}to{margin-left:900px}}</style>"
ENDLESS = SLIDE + "<p style=animation-name:slide;animation-duration:1s;animation-iteration-count:infinite>a"
SVG_ANIMATION = (
    "<svg xmlns='http://www.w3.org/2000/svg' width='999' height='40'><rect width='40' height='40'>"
    "<animate attributeName='x' from='0' to='900' dur='1s' repeatCount='indefinite'/></rect></svg>"
)
STILL_SVG = "<svg width=999 height=40><rect width=40 height=40 /></svg>"

# Each moving page, and the still one that it must look like.
AT_REST = {
    "finite animation": (
        SLIDE + "<p style='animation:slide 9s 5s forwards'>a",
        "<p style='margin-left:900px'>a",
    ),
    "endless animation": (ENDLESS, "<p>a"),
    "in a shadow tree": (f"<div><template shadowrootmode=open>{ENDLESS}</template></div>", "<p>a"),
    "in a frame": (f'<iframe srcdoc="{ENDLESS}"></iframe>', "<iframe srcdoc='<p>a'></iframe>"),
    "transition": (
        "<style>p{transition:color 9s;color:red;@starting-style{color:blue}}</style><p>a",
        "<p style='color:red'>a",
    ),
    "caret": ("<input autofocus>", "<input autofocus style='caret-color:transparent'>"),
    "caret in editable text": (
        "<p contenteditable autofocus>a",
        "<p contenteditable autofocus style='caret-color:transparent'>a",
    ),
    "important caret": (
        "<input autofocus style='caret-color:red!important'>",
        "<input autofocus style='caret-color:transparent'>",
    ),
    "players": ("<audio controls src=no.mp3></audio><iframe srcdoc='<video controls>' style='border:0'>", ""),
    "gif": ("<img src=moving.gif>", "<img src=red.png>"),
    "apng": ("<img src=moving.png>", "<img src=red.png>"),
    "webp": ("<img src=moving.webp>", "<img src=red.png>"),
    "svg": (SVG_ANIMATION, STILL_SVG),
    "svg picture": ("<img src=moving.svg>", STILL_SVG),
}
RESTLESS = {
    "marquee": "<marquee scrollamount=90 behavior=alternate>news</marquee>",
    "progress": "<progress></progress>",
    "closed shadow tree": f"<div><template shadowrootmode=closed>{ENDLESS}</template></div>",
    "snap": "<html style='scroll-snap-type:y mandatory'><p style='margin:900px 0;scroll-snap-align:end'>a",
}


@pytest.fixture
def render(each_browser, picture):
    assets = {f"moving.{kind}": picture("red", "blue", "lime", kind=kind) for kind in ("gif", "png", "webp")}
    assets |= {"red.png": picture("red"), "moving.svg": SVG_ANIMATION.encode()}
    return lambda html: each_browser.render(Workspace.of_page(START + html, assets))


@pytest.mark.parametrize("name", AT_REST)
def test_what_moves_is_shown_at_rest(render, name):
    moving, still = AT_REST[name]
    expected = render(still)
    assert all(render(moving).looks_like(expected) for _ in range(3))


@pytest.mark.parametrize("name", RESTLESS)
def test_repeats_give_one_picture(render, name):
    assert len({render(RESTLESS[name]).pixels.tobytes() for _ in range(5)}) == 1


def test_hiding_the_caret_leaves_the_attributes_as_written(render):
    assert render("<input autofocus>").layout[-1].attributes == {"autofocus": ""}
