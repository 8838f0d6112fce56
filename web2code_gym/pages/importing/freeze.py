"""Runs a page, freezes what it shows, and checks the frozen page against the original."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import imagecodecs
import numpy as np
import orjson
import tinycss2

from web2code_gym.browser import Box, Browser, Pixels, Snapshot
from web2code_gym.browser.site import Resource
from web2code_gym.browser.tab import Tab
from web2code_gym.errors import PageError
from web2code_gym.limits import MAX_SOURCE_FILE_BYTES
from web2code_gym.pages.importing.assets import Assets
from web2code_gym.pages.importing.css_rules import SheetReader, adopt_urls
from web2code_gym.pages.importing.local_site import LocalSite
from web2code_gym.pages.importing.used_css import UsedCss
from web2code_gym.workspace import Workspace

_PREPARE = files(__package__).joinpath("prepare.js").read_text(encoding="utf-8")
_SERIALISE = files(__package__).joinpath("serialise.js").read_text(encoding="utf-8")
# Text drawn on a layer of its own, or a canvas scaled as a picture, differs slightly at its edges.
_CHANNEL_TOLERANCE = 48
_MOST_DIFFERENT = 0.002


@dataclass(frozen=True)
class ImportedPage:
    workspace: Workspace
    difference: float
    """The share of pixels that differ visibly from the original's."""
    unreachable: list[str]
    """Remote and missing stylesheets and pictures. The original was rendered without them too."""


def import_page(file: Path, browser: Browser) -> ImportedPage:
    html = _read(file)
    site = LocalSite(file)
    try:
        original, workspace, unreachable = browser.visit(
            site, site.page_path, html, lambda tab: _freeze(tab, site, Resource(html, "text/html"))
        )
    except RecursionError:
        raise PageError("The page's CSS is nested too deeply.") from None
    frozen = browser.render_cached(workspace).pixels
    if frozen.shape != original.shape:
        sizes = [f"{pixels.shape[1]}x{pixels.shape[0]}" for pixels in (frozen, original)]
        raise PageError(f"Frozen, the page is {sizes[0]} px; the original is {sizes[1]}.")
    gaps = np.maximum(frozen, original) - np.minimum(frozen, original)
    difference = float((gaps > _CHANNEL_TOLERANCE).any(axis=2).mean())
    if difference > _MOST_DIFFERENT:
        raise PageError(f"Frozen, the page differs from the original in {difference:.1%} of its pixels.")
    return ImportedPage(workspace, difference, unreachable)


def _read(file: Path) -> bytes:
    try:
        if (size := file.stat().st_size) > MAX_SOURCE_FILE_BYTES:
            raise PageError(f"The file has {size:,} bytes; the limit is {MAX_SOURCE_FILE_BYTES:,}.")
        return file.read_bytes()
    except OSError as error:
        raise PageError(f"The file can't be read: {error.strerror}.") from None


def _freeze(tab: Tab, site: LocalSite, source: Resource) -> tuple[Pixels, Workspace, list[str]]:
    original = tab.screenshot()
    if (original == original[0, 0]).all():
        raise PageError("The page renders blank.")
    tab.stop_scripts()
    page = orjson.loads(tab.evaluate(_PREPARE))
    if page["garbled"] and source.charset is None and page["encoding"] != "UTF-16LE":
        raise PageError(f"The file is not in {page['encoding']}, the encoding it declares. Save it as UTF-8.")
    assets = Assets(site, tab.host)
    for url in page["links"]:
        assets.read(url)

    def rewritten(kind: str, value: str) -> str:
        if kind == "url":
            return assets.adopt(value, page["base"])
        if kind == "style":
            tokens = tinycss2.parse_component_value_list(value)
            return tinycss2.serialize(adopt_urls(tokens, assets, page["base"])) if "url(" in value else value
        still = Snapshot(original, []).crop(Box(*map(int, value)))
        return assets.add("frame.png", bytes(imagecodecs.png_encode(still))) if still.size else ""

    values = [rewritten(kind, value) for kind, value in page["references"]]
    reader = SheetReader(assets, page["encoding"])
    rules = [rule for sheet in page["sheets"] for rule in reader.read(sheet)]
    css = UsedCss(tab, assets, page["fonts"]).write(rules, " ".join(values))
    html = tab.evaluate(_SERIALISE, values, css)
    return original, Workspace.of_page(html, assets.files), sorted(assets.unreachable)
