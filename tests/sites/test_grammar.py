"""The loose grammar: what it makes of a sentence, and what it leaves unread."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sites.wording import ACTIONS, VALIDATIONS

from web2code_gym.verifier.grammar import Move, Term, Thing, read_claims, read_moves
from web2code_gym.verifier.readings import Reader


def outline(thing):
    """Such as `not 3 card("A", plan) active [price] in:sidebar`."""
    terms = ", ".join(f'"{each.text}"' if each.form == "quoted" else each.text for each in thing.terms)
    words = [
        "not" * thing.absent,
        f"#{thing.ordinal}" if thing.ordinal else str(thing.count or ""),
        thing.kind + "s" * thing.many + f"({terms})" * bool(terms),
        *sorted(thing.states),
        f"[{'; '.join(map(outline, thing.parts))}]" * bool(thing.parts),
        *(f"{relation}:{outline(place)}" for relation, place in thing.places),
    ]
    return " ".join(filter(None, words))


@pytest.mark.parametrize(
    ("sentence", "claims"),
    [
        ("The user is taken back to the recipes page.", ["page(recipes)"]),
        ("The page displays a list of event cards", ["cards(event)"]),
        ("A table with columns for Name and Fee is shown", ["table [column(Name); column(Fee)]"]),
        ("The form has Name and Email fields", ["form [field(Name); field(Email)]"]),
        (
            "The EVENTS tab in the navigation menu is highlighted or active",
            ["tab(EVENTS) active in:navigation"],
        ),
        ("The dialog closes and the About page is visible again", ["not dialog", "page(About)"]),
        ('The list contains "Sencha" but not "Oolong"', ['list [name("Sencha"); not name("Oolong")]']),
        ("Three cards are shown side by side, each with a price", ["3 cards abreast [price]"]),
        ("The page never shows a table", ["not table"]),
        ("No error message is shown below the form", ["not message(error) below:form"]),
        ('The heading "Cards and a table" is not visible', ['not heading("Cards and a table")']),
    ],
)
def test_validations(sentence, claims):
    assert list(map(outline, read_claims(sentence))) == claims


@pytest.mark.parametrize(
    ("sentence", "moves"),
    [
        ("Navigate back using the browser back button", ["back"]),
        ('In the footer, click "Terms" and go back', ['click name("Terms") in:footer', "back"]),
        ("Click the title of the second post to open it", ["click heading in:#2 item(post)"]),
        ('Search for "tea"', ["type field(search) tea", "press Enter"]),
        ('Look up "tea"', ["type field(search) tea", "press Enter"]),
        ("Use the sidebar to open the Charts page", ["visit page(Charts) in:sidebar"]),
        ("Leave the email field empty", []),
    ],
)
def test_actions(sentence, moves):
    found = (
        filter(None, (verb, target and outline(target), value))
        for verb, target, value in read_moves(sentence)
    )
    assert list(map(" ".join, found)) == moves


@pytest.mark.parametrize(
    "sentence",
    [
        "The logo is larger than the heading",
        "The page displays a list of cards, and they fade in one by one",
        "The table is displayed if the user has signed in",
        "The cards are aligned with the heading",
        "The price doubles",
        "The page fails to show a table",
        "The page shows the posts, newest first",
        "The heading is bold",
        "The link opens in a new tab",
        "The basket forgets the tea",
        "The page is displayed",
        'The page displays "" twice',
        "",
    ],
)
def test_a_claim_that_no_check_covers_is_left_unread(sentence):
    assert read_claims(sentence) is None


@pytest.mark.parametrize(
    "sentence",
    [
        "Drag the slider to the right",
        "Click the logo and drag it away",
        "Click all the links",
        "Read the article and rate it",
        "Click the logo to go home and drag the slider",
        "Find your way to the fees",
        "Enter a wrong password",
        "",
    ],
)
def test_an_action_that_no_move_covers_is_left_unread(sentence):
    assert read_moves(sentence) is None


def test_wording_of_many_manners_is_read():
    reader = Reader()
    assert [each for each in ACTIONS if reader.action(each) is None] == []
    assert [each for each in VALIDATIONS if reader.validation(each) is None] == []


@pytest.mark.parametrize("sentence", [each for each in VALIDATIONS if '"' in each])
def test_no_quotation_is_dropped(sentence):
    claims = read_claims(sentence)
    assert {term.text for claim in claims for each in claim.everything() for term in each.terms} >= set(
        sentence.split('"')[1::2]
    )


@given(
    st.lists(
        st.sampled_from(["the", "is", "not", "with", "and", "then click", "茶", "@in", "#1", "(", "Cards"]),
        min_size=1,
    )
)
def test_nothing_in_quotation_marks_is_taken_for_grammar(words):
    name = (Term(text := " ".join(words), "quoted"),)
    assert [(each.kind, each.terms) for each in read_claims(f'The heading "{text}" appears')] == [
        ("heading", name)
    ]
    assert read_moves(f'Choose "{text}"') == (Move("click", Thing("name", name)),)


@given(st.data())
def test_any_jumble_is_read_or_left(data):
    words = " ".join(
        data.draw(st.lists(st.sampled_from(ACTIONS + VALIDATIONS), min_size=1, max_size=3))
    ).split()
    kept = [each for each in words if data.draw(st.integers(0, 4))]
    things = [
        *(read_claims(text := " ".join(kept)) or ()),
        *(each.target for each in read_moves(text) or () if each.target),
    ]
    assert all(name.text.strip() for thing in things for each in thing.everything() for name in each.names)
