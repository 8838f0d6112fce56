"""The rewards go by the words that one can read, however the markup cuts and draws them."""

import pytest
from staging import Staged, styled, swapped

PAGE = (
    "<!DOCTYPE html><html><head><meta charset=utf-8><style>body {{ font: 16px/24px Arial }} p {{ margin: 0 }}"
    "</style></head><body><h1>Pantry</h1>{}<p>Open from 9 to 17</p></body></html>"
)
LONG = "We ship every order within two working days, wrapped in paper. " * 3
WORDS = [
    "Apples",
    "Pears",
    "Plums",
    "Cherries",
    "Quinces",
    "Figs",
    "Dates",
    "Grapes",
    "Melons",
    "Lemons",
    "Limes",
    "Oranges",
    "Mangoes",
    "Peaches",
]
LINES = "".join(f"<p>{word}</p>" for word in WORDS)
AREA = "<textarea placeholder='Your message' style='width: 400px; height: 90px; {}'></textarea>"
CHOICE = "<select style='width: 200px; font-size: {}px'><option>Peru<option selected>{}</select>"
GRADIENT = "background: linear-gradient(90deg, #25e, #52d); background-clip: text; color: #0000"
CUT_OFF = "width: 300px; white-space: nowrap; overflow: hidden; text-overflow: ellipsis"


def rebuilt(browser, original, *answers):
    region = f"<div id=region>{original}</div>"
    turn = Staged(
        browser, ("remove", "#region", region, ""), html=PAGE.format(region), kind="macro", reward="strict"
    )
    return [turn.core.score(turn.state, PAGE.format(f"<section>{each}</section>")).reward for each in answers]


@pytest.mark.parametrize(
    ("original", "answer"),
    [
        ("<p>One line<br><br>And another</p>", "<p>One line</p><p style='margin-top: 24px'>And another</p>"),
        (LINES, "<br>".join(WORDS)),
        ("Home&nbsp;&nbsp;&nbsp; Shop", "<p style='display: flex; gap: 17.8px'><span>Home</span>Shop</p>"),
        (
            "<p>1. Apples</p><p>2. Pears</p>",
            "<ol style='margin: 0; padding-left: 17.8px'><li>Apples<li>Pears</ol>",
        ),
        ("<p>“Let’s talk” – more…</p>", '<p>"Let\'s talk" - more...</p>'),
        (
            "<style>q::after { content: ':' } q { quotes: none }</style><q>Size <b>in</b> cups</q>",
            "Size <b>in</b> cups:",
        ),
        (AREA.format(""), AREA.format("resize: none")),
        (
            f"<h2 style='width: fit-content; {GRADIENT}'>Slow cooking</h2>",
            "<h2 style='color: #33e'>Slow cooking</h2>",
        ),
    ],
    ids=["blank line", "breaks", "spaces", "numbers", "punctuation", "::after", "grip", "gradient"],
)
def test_the_same_words_in_other_markup_earn_nearly_all(browser, original, answer):
    assert rebuilt(browser, original, answer)[0] > 0.9


def test_the_words_of_a_drop_down_list_count(browser):
    near, wrong = CHOICE.format(15, "United Kingdom"), CHOICE.format(16, "Xxxxxx Xxxxxxx")
    earned = rebuilt(browser, CHOICE.format(16, "United Kingdom"), near, wrong)
    assert earned[0] > 0.8 and earned[1] <= 0


def test_words_that_are_cut_off_need_not_be_guessed(browser):
    shown = "<p>We ship every order within two working…</p>"
    assert rebuilt(browser, f"<p style='{CUT_OFF}'>{LONG}</p>", shown)[0] > 0.6


@pytest.mark.parametrize(
    ("operator", "wrong"),
    [
        ("realign", "text-align: center"),
        ("restyle_text", "letter-spacing: 1px"),
        ("restyle_text", "font-family: serif"),
        ("restyle_text", "text-transform: uppercase"),
    ],
)
def test_splitting_a_text_does_not_mend_it(browser, operator, wrong):
    html = PAGE.format(f"<p id=long style='width: 500px'>{LONG}</p>")
    turn = Staged(browser, (operator, "#long", "500px", f"500px; {wrong}"), html=html)
    split = "#long::first-letter { color: #010000 }"
    assert turn.reward(styled(turn.corrupted, split)) < 0.03
    assert turn.reward(swapped(turn.corrupted, wrong, "translate: 0.25px")) > 0.9


def test_joining_texts_does_not_mend_their_layout(browser):
    lines = ["Apples and pears from Kent", "Plums", "Cherries in a basket", "Figs"]
    apart, joined = "".join(f"<p>{each}</p>" for each in lines), "\n".join(lines)
    html = PAGE.format(f"<div id=list style='width: 200px; text-align: left'>{apart}</div>")
    turn = Staged(browser, ("realign", "#list", "align: left", "align: right"), html=html)
    one_run = f"<p style='white-space: pre-line; translate: 0.25px'>{joined}</p>"
    assert turn.reward(swapped(turn.corrupted, apart, one_run)) < 0.03
    assert turn.reward(swapped(turn.target, apart, one_run)) > 0.9


def test_pieces_of_a_text_count_only_in_their_order(browser):
    row = "<p style='display: flex; gap: 4.4px; width: fit-content; flex-direction: {}'>{}</p>"
    pieces = "<span>We ship</span><span>every order</span><span>within two days</span>"
    answers = row.format("row", pieces), row.format("row-reverse", pieces)
    forwards, backwards = rebuilt(browser, "<p>We ship every order within two days</p>", *answers)
    assert forwards > 0.9 and backwards <= 0


@pytest.mark.parametrize(
    ("right", "wrong", "css"),
    [
        ("font-size: 16px", "font-size: 19px", "#a::first-letter { font-size: 16px; color: #111 }"),
        (
            "letter-spacing: 0",
            "letter-spacing: 1px",
            "#a { width: 147px; overflow: hidden; white-space: nowrap }",
        ),
    ],
    ids=["first letter", "clip"],
)
def test_a_right_measure_does_not_excuse_wrong_type(browser, right, wrong, css):
    html = PAGE.format(f"<p id=a style='{right}'>Fresh fruit every day</p>")
    turn = Staged(browser, ("restyle_text", "#a", right, wrong), html=html)
    assert turn.reward(styled(turn.corrupted, css)) <= 0


@pytest.mark.parametrize("option", ["<option label='Peru'>Chile", "<option><!--Chile-->Peru"])
def test_an_option_counts_by_the_words_that_it_shows(browser, option):
    html = PAGE.format("<select id=a style='width: 200px'><option>Chile</select>")
    turn = Staged(browser, ("reword", "#a", "Chile", "Peru"), html=html)
    assert turn.reward(swapped(turn.corrupted, "<option>Peru", option)) == 0


def test_gradient_text_has_the_colour_of_all_its_letters(browser):
    html = PAGE.format(
        f"<h2 id=a style='width: fit-content; {GRADIENT.replace('#52d', '#e25')}'>Slow cooking</h2>"
    )
    turn = Staged(browser, ("recolour_fill", "#a", "#25e", "#2a5"), html=html)
    assert turn.reward(swapped(turn.corrupted, "#2a5", "#2858e8")) > 0.9
    assert turn.reward(styled(turn.corrupted, "#a { color: #25e !important }")) < 0.5
