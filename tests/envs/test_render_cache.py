import gc
import weakref

import pytest

from web2code_gym.browser import pixel_budget
from web2code_gym.envs.render_cache import RenderCache
from web2code_gym.workspace import Workspace


@pytest.fixture
def renders(browser, monkeypatch):
    """With the budget of one episode, whatever other tests have left alive."""
    monkeypatch.setattr(pixel_budget, "_MOST_EPISODES", 1)
    return RenderCache(browser, 1, 8, paint=False)


def pages(names, height):
    return [Workspace.of_page(f"<!DOCTYPE html><p style='height: {height}px'>{each}") for each in names]


def test_tall_pages_keep_their_layouts_and_give_up_their_pixels_for_a_render(renders):
    *true, own = pages("abcd", 7000)
    held = [renders.true(page) for page in true]
    pixels = [weakref.ref(each.pixels) for each in held]
    assert all(each() is not None for each in pixels)
    renders.own(own, soon=true)
    assert all(each() is None for each in pixels)
    assert all(renders.true(page) is each for page, each in zip(true, held, strict=True))
    assert held[0].pixels.min() < 128


def test_only_the_pages_of_a_score_may_pass_the_budget(renders):
    held = [renders.true(page) for page in pages("abcdef", 7000)]
    pixels = [weakref.ref(each.pixels) for each in held]
    assert [each() is not None for each in pixels] == [False] * 3 + [True] * 3


def test_ordinary_pages_stay_decoded_through_a_render(renders):
    *true, own = pages("abcd", 900)
    pixels = [weakref.ref(renders.true(page).pixels) for page in true]
    renders.own(own)
    assert all(each() is not None for each in pixels)


def test_a_policys_pages_push_out_only_each_other(renders):
    true, first, *more = pages("abcdefgh", 10)
    worked_out = renders.derived(true, "key", object)
    pixels = weakref.ref(renders.own(first).pixels)
    for page in more:
        renders.own(page)
    gc.collect()
    assert pixels() is None and renders.derived(true, "key", object) is worked_out
