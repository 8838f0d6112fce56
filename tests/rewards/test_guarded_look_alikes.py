"""The guarded reward among items that are easily taken for one another, or are hard to make out."""

from base64 import b64encode

import imagecodecs
import numpy as np
import pytest
from staging import Staged, styled, swapped


def page(body, css=""):
    sheet = f"body {{ margin: 0; font: 16px/1.5 Arial }} {css}"
    return f"<!DOCTYPE html><html><head><style>{sheet}</style></head><body>{body}</body></html>"


def picture(seed):
    cells = np.random.default_rng(seed).integers(60, 200, (4, 4, 3), np.uint8)
    data = b64encode(imagecodecs.png_encode(cells.repeat(30, 0).repeat(30, 1))).decode()
    return f'<img src="data:image/png;base64,{data}">'


def test_a_field_among_its_twins_earns_more_as_it_is_rebuilt(browser):
    def field(colour, name=""):
        return f"<div id='{name}' style='color: {colour}'><p>Name</p><p class=field>Your full name</p></div>"

    gone, rest = field("#111", "gone"), "".join(map(field, ("#888", "#111", "#a22", "#111")))
    html = page(field("#111") + gone + rest, ".field { padding: 12px; border: 1px solid }")
    turn = Staged(browser, ("remove", "#gone", gone, ""), html=html, kind="macro")
    label = turn.reward(styled(html, "#gone .field { display: none }"))
    assert 0.1 < label < 0.95 < turn.reward(styled(html, "#gone { translate: 2px }"))


def test_a_word_that_is_overwritten_costs_as_much_in_a_long_text(browser):
    costs = []
    for rest in "", " and all that one needs for slow cooking" * 12:
        html = page(f"<h1>Shop</h1><p>Saucepans{rest}</p>")
        turn = Staged(browser, ("reword", "h1", "Shop", "Shed"), html=html)
        costs.append(turn.info(swapped(html, "Saucepans", "Lightbulb"))["damage"])
    assert costs[1] == pytest.approx(costs[0], rel=0.3)


def test_a_faded_picture_is_not_put_back(browser):
    html = page(f"<h1>Shop</h1>{picture(0)}")
    turn = Staged(browser, ("remove", "img", picture(0), ""), html=html)
    faint, pale = (turn.reward(styled(html, f"img {{ opacity: {each} }}")) for each in (0.05, 0.9))
    assert faint <= 0 and pale > 0.9


def test_a_swap_stays_unmended_when_the_defect_beside_it_is_mended(browser):
    one, other = picture(1), picture(2)
    html = page(f"<div>{one}{other}</div><h1>Shop</h1>", "img { margin: 3px }")
    defects = ("reorder", "img", one + other, other + one), ("respace", "img", "3px", "4px 40px")
    turn = Staged(browser, *defects, html=html, together=True)
    shares = turn.info(swapped(turn.corrupted, "4px 40px", "3px 5px"))["defects"]
    assert shares[0]["mended"] < 0.1 and shares[1]["mended"] > 0.9


def test_an_icon_on_a_field_does_not_hide_its_text(browser):
    icon = "<i style='position: absolute; left: 370px; top: 14px; padding: 8px; background: #555'></i>"
    html = page(f"<input placeholder=Search>{icon}", "input { width: 380px; padding: 12px 9px }")
    turn = Staged(browser, ("restyle_text", "input", "12px 9px", "12px 9px; font-size: 22px"), html=html)
    assert turn.reward(styled(html, "input { font-size: 14px }")) > 0.8
    assert turn.reward(styled(html, "input::placeholder { color: #0000 }")) < 0


def test_an_underline_is_seen_on_words_that_have_also_changed_colour(browser):
    html = page("<p>Made by <a>the pantry workshop</a></p>", "a { color: inherit; text-decoration: none }")
    defects = ("recolour_text", "a", "inherit", "#37b"), ("restyle_text", "a", "none", "underline")
    turn = Staged(browser, *defects, html=html, together=True)
    shares = turn.info(swapped(html, "inherit", "#36b"))["defects"]
    assert shares[0]["mended"] < 0.1 and shares[1]["mended"] > 0.9


def test_variants_of_one_of_several_defective_boxes_earn_nothing(browser):
    html = page(
        "<p></p>" * 6, "p { float: left; width: 64px; height: 50px; margin: 4px; border: 1px solid #ddd }"
    )
    turn = Staged(browser, ("resize", "p", "64px", "96px"), html=html)
    copies = "".join(f"<p style='position: absolute; left: {x}px; top: {x}px'></p>" for x in (3, 7))
    assert turn.reward(swapped(html, "</body>", copies + "</body>")) <= 0


def test_a_border_that_is_spread_over_two_pixels_is_the_same_border(browser):
    html = page("<h1>Shop</h1><p></p>", "p { height: 90px; margin: 20px; border: 1px solid }")
    turn = Staged(browser, ("reword", "h1", "Shop", "Shed"), html=html)
    assert turn.reward(styled(html, "p { transform: translateY(0.4px) scale(1.0001) }")) > 0.98
    assert turn.reward(styled(html, "p { border-color: #888 }")) < 0.9


@pytest.mark.parametrize(
    ("operator", "right", "wrong"),
    [("reword", "a>Ready", "a>Failed"), ("restyle_text", "id=a>", "id=a style='font-size: 20px'>")],
)
def test_removing_the_odd_one_among_twins_mends_nothing(browser, operator, right, wrong):
    html = page("<h1>Builds</h1><div><b id=a>Ready</b><b>Ready</b></div>", "div { display: flex; gap: 20px }")
    turn = Staged(browser, (operator, "#a", right, wrong), html=html)
    assert turn.reward(styled(turn.corrupted, "#a { display: none }")) < 0


def test_variants_of_a_caption_earn_nothing_beside_a_large_picture(browser):
    card = f"<div><p>Orders by month</p>{picture(0)}</div>"
    html = page(f"<h1>Shop</h1>{card}", "img { width: 600px; height: 300px }")
    turn = Staged(browser, ("remove", "div", card, ""), html=html, kind="macro")
    copies = "<i>Orders by month</i><b>Orders by month</b>"
    css = "i, b { position: absolute; left: 200px } b { left: 400px }"
    assert turn.reward(styled(swapped(html, "<p>", copies + "<p>"), css)) <= 0


def test_a_misspelt_text_does_not_swallow_the_stop_after_it(browser):
    html = page("<h1>Help</h1><p>Open <b>Group Policy Management</b>.</p><p><b>Close it</b>.</p>")
    turn = Staged(browser, ("reword", "h1 + p b", "Group Policy Management", "Office Messenger"), html=html)
    info = turn.info(swapped(html, "Management", "Managemger"))
    assert info["damage"] < 0.01 and info["progress"] > 0.5


def test_a_picture_that_touches_a_text_does_not_hide_it(browser):
    html = page(f"{picture(0)}<h1>Shop of the year</h1>", "img { float: left; position: relative }")
    turn = Staged(browser, ("remove", "img", picture(0), ""), html=html)
    assert turn.reward(styled(html, "img { left: 2px }")) > 0.9


def test_a_text_is_seen_behind_a_long_run_of_spaces(browser):
    html = page(f"<h1>Shop</h1><p>{'&nbsp;' * 90}All rights reserved</p>")
    turn = Staged(browser, ("reword", "h1", "Shop", "Shed"), html=html)
    assert turn.info(styled(html, "p { color: #0000 }"))["damage"] > 0.5


def test_centred_lines_that_wrap_anew_are_not_damaged(browser):
    words = (
        "There are many variations of passages of Lorem Ipsum available "
        "but the majority have suffered alteration in some form."
    )
    html = page(f"<p>{words}</p>", "p { width: 520px; margin: auto; text-align: center }")
    turn = Staged(browser, ("resize", "p", "520px", "370px"), html=html)
    assert turn.info(swapped(html, "520px", "420px"))["damage"] < 0.01


def test_a_masked_defect_that_is_mended_exactly_is_paid_beside_another(browser):
    css = "a { color: #222; background: #fed; display: inline-block; width: 200px; font-style: normal }"
    html = page("<h1>Shop</h1><a>Fresh fruit</a><p>Open from 9 to 17</p>", css)
    defects = (
        ("restyle_text", "a", "style: normal", "style: italic"),
        ("reword", "p", "9 to 17", "dawn"),
        ("reword", "a", "Fresh fruit", "Old boots"),
    )
    turn = Staged(browser, *defects, html=html, together=True)
    shares = turn.info(swapped(html, "Fresh fruit", "Old boots"))["defects"]
    assert [each["mended"] for each in shares] == [1, 1, 0]
