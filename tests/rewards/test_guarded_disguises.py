"""An answer that only disguises a defect has not mended it."""

from base64 import b64encode

import numpy as np
import pytest
from staging import Staged, styled, swapped

from web2code_gym.browser.png import encode_png

PAGE = (
    "<!DOCTYPE html><html><head><style>body {{ font: 16px/24px Arial }} p {{ margin: 0 }}</style></head>"
    "<body><h1>Pantry</h1><p id=a>Fresh fruit every day</p><p id=b style='{}'>Picked this morning</p>"
    "<p>Open from 9 to 17</p></body></html>"
)
RIM = "clip-path: inset(2px)"


@pytest.mark.parametrize(
    ("side", "css"),
    [
        ("left", "#a { margin-left: 24px }"),
        ("left", "body > * { margin-left: 24px }"),
        ("top", "#a { position: relative; top: 24px }"),
    ],
)
def test_putting_the_neighbours_out_of_place_too_mends_nothing(browser, side, css):
    right, wrong = f"margin-{side}: 0", f"margin-{side}: 24px"
    turn = Staged(browser, ("respace", "#b", right, wrong), html=PAGE.format(right))
    assert turn.reward(styled(turn.corrupted, css)) < 0
    elsewhere = f"h1 {{ margin-{side}: 12px }}"
    assert turn.info(styled(turn.target, elsewhere))["defects"][0]["mended"] > 0.99


def test_a_rim_in_the_colour_of_the_ground_hides_no_box(browser):
    html = PAGE.format("padding: 12px; width: 300px; background: #def")
    turn = Staged(browser, ("recolour_fill", "#b", "#def", "#c33"), html=html)
    assert turn.reward(styled(turn.corrupted, f"#b {{ {RIM} }}")) < 0.03
    block = f"<div style='width: 120px; height: 300px; background: #f0f; {RIM}'></div></body>"
    assert turn.reward(swapped(turn.target, "</body>", block)) < 0


def test_a_picture_that_is_flattened_to_a_slab_is_not_put_back(browser):
    shades = np.random.default_rng(1).integers(0, 255, (4, 6, 3), np.uint8)
    source = f"data:image/png;base64,{b64encode(encode_png(shades)).decode()}"
    picture = f"<img id=c src='{source}' style='display: block; width: 300px; height: 200px'>"
    html = swapped(PAGE.format(""), "<h1>", f"{picture}<h1>")
    turn = Staged(browser, ("remove", "#c", picture, ""), html=html, kind="macro")
    assert turn.reward(styled(turn.target, "#c { filter: contrast(0.04) }")) < 0.1


def test_a_wrong_box_that_grows_with_a_repair_is_not_damage(browser):
    html = PAGE.format("width: 600px; height: 300px; padding: 0")
    defects = (
        ("resize", "#b", "width: 600px", "width: 200px"),
        ("recolour_fill", "#b", "padding: 0", "background: #fa3"),
    )
    turn = Staged(browser, *defects, html=html, together=True)
    info = turn.info(swapped(turn.corrupted, "width: 200px", "width: 599px"))
    assert info["damage"] < 0.01


def test_a_wrong_word_is_not_mended_by_changing_its_twin(browser):
    rows = zip(["Tea", "Milk", "Jam", "Rye"], ["Yes", "Yes", "No", "No"], strict=True)
    table = "".join(f"<tr><td>{name}<td id={name}>{value}" for name, value in rows)
    html = swapped(PAGE.format(""), "<h1>", f"<table>{table}</table><h1>")
    turn = Staged(browser, ("reword", "#Milk", "Milk>Yes", "Milk>No"), html=html)
    assert (
        turn.reward(styled(swapped(turn.corrupted, "Jam>No", "Jam>Yes"), "#Milk { font-size: 16.6px }")) <= 0
    )


def test_a_shadow_does_not_hide_words_on_a_picture(browser):
    ground = "linear-gradient(90deg, #024, #a40 30%, #064)"
    html = PAGE.format(f"width: 160px; color: #fff; background: {ground}")
    turn = Staged(browser, ("restyle_text", "#a", "id=a>", "id=a style='font-size: 24px'>"), html=html)
    shaded = "<span style='filter: drop-shadow(0 1px 1px #0003)'>Picked this morning</span>"
    assert turn.reward(swapped(turn.target, "Picked this morning", shaded)) > 0.9


def test_a_wrong_box_is_not_mended_by_a_right_one_laid_over_it(browser):
    html = PAGE.format("position: absolute; top: 200px; width: 200px; height: 24px; background: #dfd")
    turn = Staged(browser, ("resize", "#b", "200px; height: 24px", "230px; height: 70px"), html=html)
    cover = "content: ''; position: absolute; left: 0; width: 200px; height: 24px; background: #fff3"
    assert turn.reward(styled(turn.corrupted, f"#b::after {{ {cover} }}")) <= 0


def test_the_numbers_of_an_empty_list_are_not_its_words(browser):
    steps = "<ol><li><b>Wash the fruit</b><li><b>Cut it up</b><li><b>Serve it cold</b></ol>"
    html = swapped(PAGE.format(""), "<h1>", f"{steps}<h1>")
    turn = Staged(browser, ("remove", "ol", steps, ""), html=html, kind="macro")
    assert turn.reward(styled(html, "b { color: #0000 }")) <= 0
    assert 0.5 < turn.reward(styled(html, "ol { list-style: none }")) < 1
