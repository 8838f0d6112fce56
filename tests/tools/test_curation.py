import json
import random
import re

import numpy as np
import pytest
from PIL import Image
from running import web2code
from samples import SHOP

from web2code_gym import PageError
from web2code_gym.browser import Box, Element, Snapshot
from web2code_gym.pages.generator import generate_page
from web2code_gym.tools.curation import ContactSheets, Curation, thumbnail
from web2code_gym.tools.curation.contact_sheets import PAGES_PER_SHEET
from web2code_gym.tools.curation.duplicates import SeenPages, minhash
from web2code_gym.workspace import Workspace

SIGN_IN = """<!DOCTYPE html><style>form { width: 260px; margin: 90px auto; padding: 24px; background: #eef }
input, button { display: block; width: 90%; margin: 12px 0; padding: 8px }</style>
<form><h2>Sign in</h2><input placeholder="Email"><input type="password"><button>Go</button></form>"""
LATIN, HAN = "abcdefghijklmnop  ", "山川草木花鳥風月雨雪春夏秋冬"
BLANK = np.zeros((9, 9, 3), np.uint8)


def without_css(html, keep=""):
    return re.sub(r"(?s)(?<=<style>).*(?=</style>)", keep, html)


def words(seed, length, letters=LATIN):
    return "".join(random.Random(seed).choices(letters, k=length))


def in_template(content):
    links = "".join(f'<a href="#">{words(number, 30)}</a> ' for number in range(120))
    style = "<style>div { padding: 30px; font: 14px sans-serif; background: #def }</style>"
    return f"<!DOCTYPE html>{style}<div>{links}</div><div><h1>Latest</h1>{content}</div>"


@pytest.fixture
def verdicts(browser):
    def curate(*pages):
        seen = SeenPages()
        for number, source in enumerate(pages):
            page = Workspace.of_page(source) if isinstance(source, str) else source
            try:
                signature = Curation().check(page, browser.render(page), browser)
            except PageError as error:
                yield str(error).partition(":")[0]
                continue
            if twin := seen.near_duplicate_of(signature):
                yield f"Near-duplicate of {twin.name}"
            else:
                seen.add(f"page{number}", signature)
                yield "kept"

    return lambda *pages: list(curate(*pages))


def test_edited_copies_are_near_duplicates(verdicts):
    copies = [
        SHOP.replace("Things for slow cooking", "Our winter range").replace("€40", "€55"),
        SHOP.replace("#17324d", "#701030").replace("card", "tile"),
        SHOP.replace("<footer>", "<p>Saved on Monday</p><footer>"),
    ]
    assert verdicts(SHOP, *copies) == ["kept"] + ["Near-duplicate of page0"] * 3
    assert verdicts(SIGN_IN, SIGN_IN.replace("Sign in", "Welcome back")) == [
        "kept",
        "Near-duplicate of page0",
    ]


@pytest.mark.parametrize("letters", [LATIN, HAN])
def test_pages_that_share_a_long_navigation_stay(verdicts, letters):
    pages = [in_template(f"<p>{words(seed, 150, letters)}</p>") for seed in "ab"]
    assert verdicts(*pages) == ["kept", "kept"]


def test_generated_pages_stay(verdicts):
    assert verdicts(*(generate_page(index, "test").workspace for index in range(4))) == ["kept"] * 4


@pytest.mark.parametrize(
    ("html", "verdict"),
    [
        ("<style>body { background: #123; color: white }</style><p>Loading…</p>", "Empty"),
        (
            SHOP.replace("</style>", "section, div, header, footer { display: none !important }</style>hi"),
            "Empty",
        ),
        (without_css(SHOP), "Unstyled"),
        (without_css(SHOP, keep="h1 { color: red; margin: 33.3px } .unused { color: blue }"), "Unstyled"),
        (without_css(SIGN_IN), "Unstyled"),
        (without_css(SIGN_IN).replace("<form>", '<form style="margin: 90px; background: #eef">'), "kept"),
    ],
    ids=["loading", "hidden", "no CSS", "main stylesheet missing", "bare form", "inline styles"],
)
def test_empty_and_unstyled_pages_are_told_from_small_ones(verdicts, html, verdict):
    assert verdicts(html) == [verdict]


def test_the_search_does_not_grow_with_the_pages_of_one_template():
    def page(number, ending=""):
        box = Box(0, 0, 9, 9)
        texts = {"nav": words("menu", 300), "p": words("shared", 100), "h1": words(number, 120) + ending}
        return minhash(Snapshot(BLANK, [Element(tag, {}, None, box, text) for tag, text in texts.items()]))

    seen = SeenPages()
    for number in range(1500):
        seen.add(str(number), page(number))
    for number in range(0, 1500, 100):
        copy = page(number, " and a few words more")
        assert seen.near_duplicate_of(copy).name == str(number)
        assert len(seen.candidates(copy)) < 100
    assert seen.near_duplicate_of(page("new")) is None


def test_sheets_are_written_as_they_fill(tmp_path):
    sheets = ContactSheets(tmp_path)
    for number in range(PAGES_PER_SHEET + 1):
        sheets.add("name" * number, thumbnail(BLANK) if number % 2 else b"", ["商店 " * 99], kept=False)
    assert len(list(tmp_path.iterdir())) == 1
    sheets.flush()
    full, last = (Image.open(file) for file in sorted(tmp_path.iterdir()))
    assert full.height > 3 * last.height and full.width > 5 * last.width


def test_build_gives_each_reason_and_a_sheet_unless_told_not_to_curate(tmp_path):
    pages = {
        "a": SHOP,
        "b": SHOP.replace("Pantry", "Larder"),
        "c": without_css(SHOP),
        "d": "Hi",
        "e": SIGN_IN,
    }
    for name, html in pages.items():
        (tmp_path / f"{name}.html").write_text(html, encoding="utf-8")

    def build(out, *options):
        result = web2code(
            "build", *(tmp_path / f"{name}.html" for name in pages), "--out", out, "--turns", 1, *options
        )
        return result.output, json.loads((out / "manifest.json").read_bytes())

    output, manifest = build(tmp_path / "curated")
    assert [page["name"] for page in manifest["pages"]] == ["a", "e"]
    reasons = {page["name"]: page["reason"] for page in manifest["skipped"]}
    assert [reason.partition(":")[0] for reason in reasons.values()] == [
        "Near-duplicate of a",
        "Unstyled",
        "Empty",
    ]
    assert all(f"{name}.html: skipped. {reason}" in output for name, reason in reasons.items())
    sheet = Image.open(tmp_path / "curated/review/contact-sheet-001.png")
    bars = [sheet.getpixel((sheet.width * (2 * column + 1) // 10, 13)) for column in range(5)]
    assert [green > red for red, green, _ in bars] == [True, False, False, False, True]

    _, manifest = build(tmp_path / "whole", "--no-curate")
    assert {"a", "b", "e"} <= {page["name"] for page in manifest["pages"]}
