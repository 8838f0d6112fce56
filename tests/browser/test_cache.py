import numpy as np

from web2code_gym.browser import cache
from web2code_gym.workspace import Workspace


def test_a_render_is_found_by_content_until_newer_ones_push_it_out(browser, monkeypatch):
    pages = [Workspace.of_page(f"<!DOCTYPE html><h1>Page {number}</h1>") for number in range(3)]
    size = sum(map(len, browser.render(pages[0]).recording))
    monkeypatch.setattr(cache, "_BYTES", int(2.5 * size))
    monkeypatch.setattr(cache, "_stores", {})

    first = browser.render_cached(pages[0])
    found = cache.find(Workspace.of_page(pages[0].html))
    assert np.array_equal(found.pixels, first.pixels) and found.layout == first.layout
    assert cache.find(pages[0].with_files({"logo.svg": b"<svg/>"})) is None

    for page in pages[1:]:
        browser.render_cached(page)
    assert [cache.holds(page) for page in pages] == [False, True, True]
    assert cache._store().database.execute("SELECT count(*) FROM renders").fetchone() == (2,)
