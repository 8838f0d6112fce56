"""Pictures from the frame buffer are held against screenshots of the same pages."""

import errno
from random import Random

import numpy as np
import pytest

from web2code_gym.browser import Browser, frame_buffer
from web2code_gym.browser.camera import Camera
from web2code_gym.browser.frame_buffer import FrameBuffer
from web2code_gym.workspace import Viewport, Workspace


def pages(count):
    """Of changing sizes, windows and sites, and each unlike the last from top to bottom."""
    rng = Random(0)
    for number in range(count):
        size = f"width:{rng.choice([300, 300, 1500])}px;height:{rng.choice([10, 1023, 1024, 1025, 3000])}px"
        html = f"<body style=margin:0><div style='{size};background:conic-gradient(#{number:03x},red)'>f"
        page = Workspace.of_page(html, {"site.txt": bytes([number // 5])})
        yield page.at(Viewport(390, 844)) if number % 7 == 6 else page


@pytest.fixture(scope="module")
def screenshots():
    with pytest.MonkeyPatch.context() as patch, Browser() as browser:
        patch.setattr(FrameBuffer, "find", lambda *_: None)
        return [browser.render(page) for page in pages(24)]


@pytest.fixture
def reads(monkeypatch):
    sizes, read = [], FrameBuffer.read
    monkeypatch.setattr(FrameBuffer, "read", lambda self, *size: (sizes.append(size), read(self, *size))[1])
    return sizes


def test_every_page_is_read_from_the_frame_buffer_and_equals_its_screenshot(screenshots, reads):
    with Browser(sites=2) as browser:
        if not browser.about().frame_control:
            pytest.skip("needs the headless shell on Linux")
        for page, expected in zip(pages(24), screenshots, strict=True):
            reads.clear()
            # The buffer of a tab that is still closing can cost the first render a screenshot.
            for _ in range(2):
                assert browser.render(page).looks_like(expected)
                if expected.page[2:] in reads:
                    break
            assert reads[-1] == expected.page[2:]


@pytest.mark.parametrize("window", [(320, 480), (390, 844), (1280, 720)])
def test_the_frame_buffer_is_too_large_to_be_taken_for_a_part_of_the_heap(monkeypatch, window):
    sought = []
    monkeypatch.setattr(FrameBuffer, "find", lambda _, width, height: sought.append(4 * width * height))
    with Browser() as browser:
        if not browser.about().frame_control:
            pytest.skip("needs the headless shell on Linux")
        browser.render(Workspace.of_page("Small").at(Viewport(*window)))
    assert min(sought) > 2 << 20


def test_a_page_that_follows_one_tried_at_other_widths_is_drawn_at_its_own(browser):
    page = Workspace.of_page("<body style='background:teal'>As high as the window")
    expected = browser.render(page)
    for _ in range(6):
        browser.behaviour(page)
        assert browser.render(page).looks_like(expected)


def forbidden(*_):
    raise OSError(errno.EPERM, "Operation not permitted")


@pytest.mark.parametrize("copy", [forbidden, lambda process, address, out: out.fill(7)])
def test_memory_that_is_forbidden_or_holds_something_else_is_not_used(screenshots, monkeypatch, copy):
    monkeypatch.setattr(frame_buffer, "_copy", copy)
    with Browser() as browser:
        for page, expected in zip(pages(3), screenshots, strict=False):
            assert browser.render(page).looks_like(expected)


def test_a_buffer_that_goes_away_costs_no_picture(screenshots, monkeypatch):
    page = next(pages(1))
    with Browser() as browser:
        browser.render(page)
        monkeypatch.setattr(frame_buffer, "_copy", forbidden)
        assert browser.render(page).looks_like(screenshots[0])


def test_a_view_keeps_its_pixels_when_their_memory_could_be_reused(browser):
    first, *others = pages(6)
    corner = browser.render(first).pixels[:9, :9]
    expected = corner.copy()
    for page in others:
        browser.render(page)
    assert np.array_equal(corner, expected)


def test_no_frame_shows_only_a_part_of_the_page(browser, monkeypatch):
    """On a busy machine, Chromium left a real page's slider out of the frame that followed such a one."""
    drawn, draw = set(), Camera._draw_only
    monkeypatch.setattr(Camera, "_draw_only", lambda self, size: (drawn.add(size), draw(self, size))[1])
    if not browser.about().frame_control:
        pytest.skip("needs the headless shell on Linux")
    for page in pages(7):
        browser.behaviour(page)
        drawn.clear()
        size = browser.render(page).page[2:]
        assert drawn == {size}
