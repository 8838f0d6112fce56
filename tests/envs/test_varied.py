import re
from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from web2code_gym.corruption.html_spans import read_nodes
from web2code_gym.envs.repair.config import MicroConfig
from web2code_gym.pages.generator import generate_page
from web2code_gym.pages.generator.random_values import redrawn_value
from web2code_gym.pages.generator.random_words import redrawn_text
from web2code_gym.tools.audit.lookup import LookupTable
from web2code_gym.workspace import apply_answer

MICRO, MACRO = "MTWeb2Code-micro-v0", "MTWeb2Code-macro-v0"


def texts(html):
    return [span.of(html) for node in read_nodes(html) if node.tag != "style" for span in node.texts]


@pytest.mark.parametrize("index", range(16))
def test_a_varied_page_has_other_words_and_is_the_same_each_time(index):
    plain, varied = (generate_page(index, varied=each).workspace for each in (False, True))
    assert generate_page(index, varied=True).workspace == varied
    long = [{each for each in texts(page.html) if len(each) > 12} for page in (plain, varied)]
    assert long[1] and not long[0] & long[1]
    assert "var(--" not in varied.html


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("padding-top", "9px"),
        ("font-size", "26px"),
        ("width", "40px"),
        ("text-align", "left"),
        ("line-height", "1.5"),
    ],
)
def test_whatever_is_drawn_gives_the_same_choices_again_and_evenly(name, value):
    def choices(start):
        rng = Random(0)
        return Counter(redrawn_value(name, start, rng) for _ in range(2000))

    first = choices(value)
    assert len(first) > 2 and max(first.values()) < 2 * min(first.values())
    assert all(choices(each) == first for each in first)


def test_dark_stays_dark_and_what_holds_a_layout_together_stays():
    rng = Random(0)
    for _ in range(200):
        dark, light = (redrawn_value("border", f"1px solid {each}", rng) for each in ("#203040", "#ffffff"))
        assert max(bytes.fromhex(dark.removeprefix("1px solid #"))) < 110
        assert min(bytes.fromhex(light.removeprefix("1px solid #"))) > 160
    kept = {"width": "100%", "margin": "0 auto -8px", "max-width": "1200px", "height": "calc(9px + 9px)"}
    assert {name: redrawn_value(name, value, rng) for name, value in kept.items()} == kept


@given(st.lists(st.sampled_from(["Word", "UP", "7", "2024", "слово", "表", "&amp;", "·", "$"])).map(" ".join))
def test_redrawn_text_keeps_its_punctuation_digits_and_script(text):
    def shape(each):
        scripts = {"a": "(?<![&a-z])[a-z]+", "я": "[а-яё]+", "字": "[\u4e00-\u9fff]", "0": "[0-9]"}
        each = each.lower()
        for sign, pattern in scripts.items():
            each = re.sub(pattern, sign, each)
        return each

    assert shape(redrawn_text(text, Random(0))) == shape(text)


@pytest.mark.parametrize(("env_id", "operators"), [(MICRO, None), (MICRO, ["reword"]), (MACRO, None)])
def test_the_oracle_mends_every_turn_and_no_class_is_changed(make, env_id, operators):
    env = make(env_id, tasks=None, varied=True, reward="guarded", history="golden", operators=operators)
    observation, _ = env.reset(options={"task": 5})
    golden, done = generate_page(5, varied=True).workspace.html, False
    assert env.unwrapped.state().task.stages[0].html == golden
    assert set(re.findall('class="(.*?)"', observation["html"])) <= set(re.findall('class="(.*?)"', golden))
    while not done:
        _, reward, done, _, _ = env.step(env.unwrapped.oracle_action())
        assert reward == 1


def test_a_lookup_table_mends_a_plain_page_and_not_a_varied_one():
    for varied in False, True:
        table = LookupTable(generate_page(index, varied=varied).workspace.html for index in range(100))
        page = generate_page(7, varied=varied).workspace
        right = re.search(r"^ *body \{.*(line-height: [\d.]+;)", page.html, re.M)
        wrong = "line-height: 1.1;" if "1.1" not in right[1] else "line-height: 1.8;"
        line = right[0].replace(right[1], wrong)
        broken = page.with_html(page.html.replace(right[0], line))
        assert apply_answer(broken, table.patch(broken.html, line))[0] == (broken if varied else page)


def test_it_is_stored_only_if_set_and_needs_the_reference_picture(make):
    assert "varied" not in MicroConfig().stored() and MicroConfig(varied=True).stored()["varied"]
    with pytest.raises(ValueError, match="needs the reference picture"):
        make(MICRO, tasks=None, varied=True, reference=False)
