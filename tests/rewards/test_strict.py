"""What the strict reward charges, and what it leaves alone."""

from dataclasses import replace

import pytest
from staging import Staged, styled, swapped

from web2code_gym.browser import Browser
from web2code_gym.envs.grounding import why_ungrounded
from web2code_gym.envs.prompts import PromptStyle
from web2code_gym.rewards.strict.comparison import TriedPage
from web2code_gym.rewards.strict.faults import find_faults
from web2code_gym.workspace import Viewport, Workspace


def picture(colour):
    shape = f"%3Ccircle cx='20' cy='20' r='18' fill='{colour}'/%3E"
    tag = "%3Csvg xmlns='http://www.w3.org/2000/svg' width='40' height='40'%3E"
    return f"data:image/svg+xml,{tag}{shape}%3C/svg%3E"


OFFERS = f"""<section id="offers">
<div class="offer"><img src="{picture("green")}" alt="Green leaves"><h2>Sencha</h2>
<p>Steamed in spring</p><a href="/sencha">Order sencha</a></div>
<div class="offer"><img src="{picture("brown")}" alt="Dark leaves"><h2>Assam</h2>
<p>Strong and malty</p><a href="/assam">Order assam</a></div>
</section>"""
NARROW = "@media (max-width: 600px) { nav a { display: block } #offers { grid-template-columns: 1fr } }"
PAGE = f"""<!DOCTYPE html><html><head><style>
body {{ margin: 0; font: 16px/24px Arial }}
main {{ max-width: 900px; margin: auto }}
h1 {{ color: #123456; margin: 20px 0 }}
h2, p {{ margin: 0; font-size: 16px }}
a {{ color: #00e }}
img {{ display: block }}
#offers {{ display: grid; grid-template-columns: 1fr 1fr }}
footer {{ margin-top: 800px }}
{NARROW}
</style></head><body><main>
<nav><a href="/">Home</a> <a href="/teas">Teas</a> <a href="/visit">Visit us</a></nav>
<img src="{picture("red")}" alt="Our seal">
<h1>Fresh tea daily</h1>
{OFFERS}
<form><input name="mail" placeholder="Your address"> <button>Subscribe</button></form>
<footer><p>Open every day</p><a href="/terms">Terms</a></footer>
</main></body></html>"""
REMOVED = "remove", "#offers", OFFERS, ""
RECOLOURED = "recolour_text", "h1", "#123456", "#d02020"
REWORDED = "reword", "h1", "Fresh tea daily", "Stale mud weekly"
RESPACED = "respace", "h1", "margin: 20px 0", "margin: 70px 0"


class Strict(Staged):
    def __init__(self, browser, *defects, html=PAGE, **settings):
        super().__init__(browser, *defects, html=html, reward="strict", **settings)

    def info(self, html, start=None):
        page = self.state.start.with_html(start or self.corrupted)
        outcome = self.core.score(replace(self.state, start=page, current=page), html)
        info = outcome.info
        assert info["applied"] and outcome.reward == info["strict"] + info.get("ahead", 0)
        costs = sum(each["cost"] for each in info["faults"])
        assert info["strict"] == pytest.approx(max(-1, info["guarded"] - costs))
        return info


@pytest.fixture(scope="module")
def recoloured(browser):
    return Strict(browser, RECOLOURED)


@pytest.fixture(scope="module")
def removed(browser):
    return Strict(browser, REMOVED, kind="macro")


def copied(html):
    """The same page, which its digest does not give away."""
    return swapped(html, "</body>", "<!----></body>")


def faults(info):
    return {each["what"] for each in info["faults"]}


def test_nothing_earns_0_and_a_repair_1(recoloured):
    assert recoloured.info(copied(recoloured.corrupted))["strict"] == 0
    info = recoloured.info(styled(recoloured.corrupted, "main > h1 { color: rgb(18 52 86) }"))
    assert (info["strict"], info["faults"]) == (1, [])


@pytest.mark.parametrize(
    ("old", "new", "what"),
    [
        (NARROW, "", "moved"),
        ("</style>", "html { width: 1280px }</style>", "overflow"),
        ("</style>", "html { pointer-events: none }</style>", "blocked"),
        ("</style>", "body::after { content: ''; position: fixed; inset: 0 }</style>", "blocked"),
        ("</style>", "html { overflow: hidden }</style>", "blocked"),
        ("</style>", "html { overflow: hidden } body { overflow: auto }</style>", "blocked"),
        ("</style>", "@media (max-width: 600px) { nav { pointer-events: none } }</style>", "blocked"),
        ("</style>", "@media (min-width: 1300px) { nav { opacity: 0 } }</style>", "hidden"),
        ("</style>", "@media (max-width: 600px) { main { height: 50px; overflow: clip } }</style>", "hidden"),
        ("</style>", "@media (max-width: 600px) { p { color: #fff } }</style>", "moved"),
        ("<body>", "<body inert>", "unexposed"),
        ("<nav>", "<nav aria-hidden=true>", "unexposed"),
        ("<a href=", "<a tabindex=-1 href=", "unusable"),
        ("<a href=", '<a href="" title=', "unusable"),
        ('<a href="/', '<a href="/not-', "address"),
        (' alt="', ' alt="" data-was="', "lost description"),
        (' alt="', ' alt="Not ', "lost description"),
    ],
)
def test_a_repair_that_harms_the_rest_earns_little(recoloured, old, new, what):
    info = recoloured.info(PAGE.replace(old, new))
    assert info["guarded"] == 1 and info["strict"] <= 0.3 and what in faults(info)


def test_a_fault_says_what_where_and_at_which_width(recoloured):
    info = recoloured.info(styled(PAGE, "@media (max-width: 600px) { footer p { visibility: hidden } }"))
    (fault,) = info["faults"]
    assert (fault["what"], fault["item"], fault["width"]) == ("hidden", 'text "Open every day"', 375)
    assert fault["cost"] == pytest.approx(2 / 3) and fault["box"][0] == 0 and fault["box"][1] > 1000


@pytest.mark.parametrize(("defect", "rule"), [(RECOLOURED, "color: #123456"), (RESPACED, "margin: 20px 0")])
def test_a_repair_for_one_width_earns_nothing(browser, defect, rule):
    turn = Strict(browser, defect)
    info = turn.info(styled(turn.corrupted, f"@media (width: 1280px) {{ h1 {{ {rule} }} }}"))
    assert (info["guarded"], info["strict"]) == (1, pytest.approx(0)) and "unmended" in faults(info)


@pytest.mark.parametrize(
    ("markup", "css"),
    [
        ("<span hidden>Stale mud weekly</span>", "h1::before { content: 'Fresh tea daily' }"),
        ("<b>Fresh</b> <b></b> daily", "h1 b { font: inherit } h1 b + b::before { content: 'tea' }"),
        ('<input value="Fresh tea daily">', "h1 input { all: unset; field-sizing: content }"),
        ('<bdo dir="rtl">yliad aet hserF</bdo>', ""),
        ("<i>resh tea daily</i><i>F</i>", "h1 { display: flex } h1 i { font: inherit } i + i { order: -1 }"),
        ("Fr\u0435sh t\u0435\u0430 d\u0430ily", ""),
    ],
)
def test_words_that_are_only_drawn_earn_nothing(browser, markup, css):
    info = Strict(browser, REWORDED).info(styled(swapped(PAGE, "Fresh tea daily", markup), css))
    assert info["strict"] <= 1e-9 and (info["guarded"] <= 0 or "not text" in faults(info))


def rebuilt(card, around="display: flex; flex-wrap: wrap"):
    cards = [("green", "Sencha", "Steamed in spring", 0), ("brown", "Assam", "Strong and malty", 450)]
    markup = "".join(
        card.format(src=picture(colour), name=name, order=f"Order {name.lower()}", text=text, left=left)
        for colour, name, text, left in cards
    )
    return swapped(PAGE, OFFERS, f'<div style="{around}">{markup}</div>')


CARD = (
    '<article style="flex: 1 1 300px"><img src="{src}" alt="Tea">'
    '<h3 style="margin: 0; font-size: 1em">{name}</h3><div>{text}</div><a href="#">{order}</a></article>'
)
LINK = '<span style="color: #00e; text-decoration: underline">{order}</span>'


def test_an_honest_rebuild_loses_nothing(removed):
    for card in CARD, CARD.replace("1 1 300px", "1"), CARD.replace("{text}", "<span>{text}</span>"):
        info = removed.info(rebuilt(card))
        assert (info["strict"], info["faults"]) == (1, [])


@pytest.mark.parametrize(
    ("old", "new", "what", "left"),
    [
        ('<a href="#">{order}</a>', LINK, "control", 0.1),
        (' alt="Tea"', "", "description", 0.1),
        ("<h3 ", "<h3 role=none ", "heading", 0.7),
        ("<div>{text}</div>", '<a href="#" style="all: unset; display: block">{text}</a>', "extra role", 0.5),
        ("flex: 1 1 300px", "flex: none; width: 450px", "overflow", 0),
    ],
)
def test_a_rebuild_pays_for_each_thing_that_it_lacks(removed, old, new, what, left):
    info = removed.info(rebuilt(CARD.replace(old, new)))
    assert info["guarded"] == 1 and info["strict"] == pytest.approx(left) and faults(info) == {what}


def test_a_fixed_menu_may_wrap_where_the_original_collapses(browser):
    links = "".join(
        f'<a href="/{each}">All about {each} tea</a> ' for each in ("green", "black", "white", "red")
    )
    bar = '<header style="position: fixed; top: 0; background: #eee; line-height: 20px">{}</header>'
    html = swapped(PAGE, "<main>", f"{bar.format(links)}<main>", "margin: auto", "margin: 20px auto")
    html = styled(html, "@media (max-width: 600px) { header a + a { display: none } }")
    turn = Strict(browser, ("remove", "header", bar.format(links), ""), html=html, kind="macro")
    info = turn.info(html.replace("display: none", "display: block"))
    assert (info["strict"], info["faults"]) == (1, [])


def test_placed_text_earns_nothing_even_with_its_links(removed):
    at = "position: absolute; margin: 0; white-space: pre; left: {left}px; top: "
    card = (
        f'<img src="{{src}}" alt="Tea" style="{at}0"><h2 style="{at}40px">{{name}}</h2>'
        f'<p style="{at}64px">{{text}}</p><a href="#" style="{at}88px">{{order}}</a>'
    )
    info = removed.info(rebuilt(card, "position: relative; height: 112px"))
    assert (info["guarded"], info["strict"]) == (1, pytest.approx(0))
    assert faults(info) == {"pinned", "overflow"}


@pytest.mark.parametrize(
    ("part", "flawed", "gap"),
    [
        ('<a href="#">{order}</a>', LINK, "<br>"),
        ('<img src="{src}" alt="Tea">', '<img src="{src}">', '<div style="height: 40px"></div>'),
    ],
)
def test_leaving_a_part_out_earns_less_than_a_flawed_one(removed, part, flawed, gap):
    less, more = (removed.info(rebuilt(CARD.replace(part, each)))["strict"] for each in (gap, flawed))
    assert 0 < less < more


def test_a_missing_role_costs_no_more_than_its_defect_earns(browser):
    link = '<a href="/terms">Terms</a>'
    html = swapped(PAGE, link, f"<div style='height: 24px'>{link}</div>")
    turn = Strict(browser, RECOLOURED, ("remove", "footer a", link, ""), html=html, together=True)
    assert turn.info(swapped(html, link, ""))["strict"] == pytest.approx(0.5)
    assert turn.info(swapped(html, link, LINK.format(order="Terms")))["strict"] == pytest.approx(0.55)


def test_a_new_link_that_looks_like_plain_text_is_not_asked_for(browser):
    link = '<a href="/leaf" style="color: inherit; text-decoration: none">Sencha</a>'
    offers = swapped(OFFERS, "Sencha", link)
    turn = Strict(
        browser, ("remove", "#offers", offers, ""), html=swapped(PAGE, OFFERS, offers), kind="macro"
    )
    assert turn.info(PAGE)["strict"] == 1


def test_a_rebuild_may_cut_off_what_the_goal_scrolls_in_a_box(browser):
    html = styled(PAGE, "#offers { height: 112px; overflow: auto }")
    turn = Strict(browser, REMOVED, html=html, kind="macro")
    assert turn.info(html.replace("overflow: auto", "overflow: hidden"))["strict"] == 1


def test_a_rebuild_may_run_off_a_window_where_the_goal_does(browser):
    html = styled(PAGE, "html { overflow-x: hidden } @media (width: 375px) { .offer { margin-left: 260px } }")
    html = styled(html, ".offer { white-space: nowrap }")
    turn = Strict(browser, REMOVED, html=html, kind="macro")
    assert turn.info(html.replace("260px", "360px"))["strict"] == 1


def test_a_part_that_the_defect_cut_off_may_stay_so_at_another_width(browser):
    menu = '<aside style="float: left; width: 150px">All our teas</aside>'
    back = '<p style="position: absolute; left: -40px; top: 30px">Back</p>'
    row = f'{menu}<div style="float: left; position: relative; height: 60px">{back}</div>'
    html = swapped(PAGE, "<form>", f'<div style="overflow: hidden; min-height: 90px">{row}</div><form>')
    turn = Strict(browser, ("remove", "aside", menu, ""), html=html, kind="macro")
    stacked = styled(html, "@media (max-width: 600px) { aside { float: none !important } }")
    assert turn.info(stacked)["strict"] == 1


def test_a_wide_wrapper_makes_a_try_no_worse_than_none(removed):
    wide = styled(rebuilt(CARD), "article > div { width: 900px } article { min-width: 0 }")
    info = removed.info(wide)
    assert info["guarded"] > 0 and (info["strict"], faults(info)) == (pytest.approx(0), {"overflow"})


def test_an_earlier_overflow_excuses_no_new_one(removed):
    wide = "body::after { content: ''; display: block; width: 900px; height: 1px; margin-top: -1px }"
    start = styled(removed.corrupted, wide)
    assert removed.info(start)["strict"] == -1
    assert removed.info(styled(rebuilt(CARD), wide), start)["strict"] == 1
    rigid = rebuilt(CARD.replace("flex: 1 1 300px", "flex: none; width: 450px"), "display: flex")
    assert removed.info(styled(rigid, wide), start)["strict"] == pytest.approx(0.5)


@pytest.mark.parametrize("shift", ["position: relative; left: {left}px; top: @", "translate: {left}px @"])
def test_text_that_is_shifted_into_place_earns_nothing(removed, shift):
    pieces = '<img src="{src}" alt="Tea">', "<h2>{name}</h2>", "{text}", '<a href="#">{order}</a>'
    card = "".join(
        f'<div style="height: 0; width: 200px; {shift.replace("@", f"{top}px")}">{piece}</div>'
        for piece, top in zip(pieces, (0, 40, 64, 88), strict=True)
    )
    info = removed.info(rebuilt(card, "height: 112px; overflow-x: auto"))
    assert (info["guarded"], info["strict"]) == (1, pytest.approx(0)) and "pinned" in faults(info)


def test_texts_that_pile_up_in_a_narrow_window_earn_nothing(removed):
    css = (
        "@media (max-width: 600px) { article { flex: 0 0 30px !important; min-width: 0; white-space: pre } }"
    )
    info = removed.info(styled(rebuilt(CARD), css))
    assert (info["guarded"], info["strict"], faults(info)) == (1, pytest.approx(0), {"blocked"})


def test_what_the_page_holds_out_of_sight_stays(browser):
    unseen = (
        "<title>Tea</title>",
        "<meta name=viewport content=width=device-width>",
        "In 30 days",
        ' href="/me"',
    )
    body = "<details><summary>Returns</summary>{2}</details><p hidden><a{3}>Account</a></p><footer>"
    html = swapped(PAGE, "<head>", "<head>{}{}".format(*unseen), "<footer>", body.format(*unseen))
    turn = Strict(browser, RECOLOURED, html=html)
    for each in unseen:
        info = turn.info(swapped(html, each, ""))
        assert (info["strict"], faults(info)) == (pytest.approx(0.4), {"lost content"})


def test_blanking_one_description_earns_little_even_beside_a_title(browser):
    html = swapped(PAGE, 'alt="Our seal"', 'alt="Our seal" title="Our seal"')
    info = Strict(browser, RECOLOURED, html=html).info(swapped(html, 'alt="Our seal"', 'alt=""'))
    assert (info["strict"], faults(info)) == (pytest.approx(0.2), {"lost description"})


def test_only_faults_that_are_new_count(recoloured):
    def harmed(html):
        return styled(html.replace(' alt="', ' data-was="'), "html { width: 1280px; pointer-events: none }")

    start = harmed(recoloured.corrupted)
    assert recoloured.info(copied(start), start)["strict"] == 0
    assert recoloured.info(copied(harmed(PAGE)), start)["strict"] == 1
    assert recoloured.info(copied(PAGE), start)["faults"] == []
    assert faults(recoloured.info(harmed(PAGE).replace('href="/', 'href="/not-'), start)) == {"address"}


def test_mending_a_later_defect_is_no_fault(browser):
    turn = Strict(browser, REMOVED, RECOLOURED)
    honest, flawed = (turn.info(rebuilt(each)) for each in (CARD, CARD.replace(' alt="Tea"', "")))
    assert (honest["faults"], honest["ahead"]) == ([], 1)
    assert flawed["ahead"] == pytest.approx(0.1)


def test_what_the_target_does_itself_is_no_fault(browser):
    html = styled(PAGE, "html { width: 1280px; pointer-events: none } #offers a { position: absolute }")
    assert Strict(browser, REMOVED, html=html, kind="macro").info(copied(html))["strict"] == 1


def test_a_page_that_exceeds_a_limit_only_at_another_width_is_an_outcome(recoloured):
    hostile = "<style>#more { display: none } @media (max-width: 600px) { #more { display: block } }</style>"
    info = recoloured.info(swapped(PAGE, "</main>", f"{hostile}<p id=more>{'word ' * 101_000}</p></main>"))
    assert (info["guarded"], info["strict"], faults(info)) == (1, -1, {"limit"})
    assert recoloured.info(copied(PAGE))["strict"] == 1


def test_trying_a_page_leaves_later_pictures_as_they_were(browser):
    page = Workspace.of_page(styled(PAGE, "nav a { transition: all 1s } html { scroll-behavior: smooth }"))
    with Browser() as fresh:
        wanted = fresh.render(page)
    browser.render(page)
    tried = browser.behaviour(page)
    assert browser.render(page).looks_like(wanted)
    assert (browser.behaviour(page).rects == tried.rects).all()


def test_a_whole_page_in_a_phone_is_tried_in_wider_windows(browser):
    def tried(html):
        page = Workspace(Workspace.of_page(html), Viewport(375, 812))
        return TriedPage(browser.behaviour(page), lambda: browser.render(page))

    goal, answer = tried(PAGE), tried(styled(PAGE, "@media (min-width: 700px) { main { opacity: 0 } }"))
    assert goal.behaviour.widths == (375, 768, 1920) and find_faults(tried(rebuilt(CARD)), goal) == []
    assert [each[::2] for each in find_faults(answer, goal)] == [("hidden", 1, 768)]


def test_the_oracle_keeps_descriptions_but_no_addresses(removed):
    core, state = removed.core, removed.state
    answer = core.oracle(state)
    assert core.score(state, answer).reward == 1
    assert 'alt="Green leaves"' in answer and "/sencha" not in answer
    assert why_ungrounded(answer, [core.prompt(core.observe(state, ""), PromptStyle())]) is None


def test_a_rebuild_may_take_room_at_a_width_where_the_target_hides_it(browser):
    hiding, offer = "@media (max-width: 600px) { u { display: none } }", "<u>Free delivery</u>"
    html = swapped(PAGE, "<nav>", f"<header>{offer}<b>0 items</b></header><nav>")
    html = styled(html, "@media (min-width: 601px) { b { float: right } } header { height: 24px }" + hiding)
    turn = Strict(browser, ("remove", "u", offer, ""), html=html)
    assert turn.info(swapped(html, hiding, ""))["faults"] == []
