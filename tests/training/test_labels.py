import pytest

from web2code_gym.errors import PatchError
from web2code_gym.training.trl import TrlTasks
from web2code_gym.training.trl.labels import shortened
from web2code_gym.workspace import Workspace, apply_patch
from web2code_gym.workspace.blocks import format_block

PAGE = '<h1 class="big">Fresh rye bread</h1>\n<p>Rye 4</p>\n<b>4</b>\n<i>one</i>\n<i>one</i>\n'


@pytest.mark.parametrize(
    ("old", "new", "short"),
    [
        (
            '<h1 class="big">Fresh rye bread</h1>',
            '<h1 class="big">Fresh red buns</h1>',
            ("rye bread", "red buns"),
        ),
        ("<b>4</b>", "<b>5</b>", (">4<", ">5<")),
        ("<p>Rye 4</p>", "<p>Rye 4 kg</p>", ("Rye 4</p>", "Rye 4 kg</p>")),
    ],
)
def test_a_label_quotes_whole_words_and_enough_to_have_one_place(old, new, short):
    assert shortened(format_block(old, new), PAGE) == format_block(*short)


@pytest.mark.parametrize(
    "patch",
    [
        format_block("<i>one</i>", "<i>two</i>"),
        # The second block quotes what the first one wrote.
        format_block("<b>4</b>", "<b>Rye</b>") + "\n" + format_block("<b>Rye</b>", "<b>Oat</b>") + "Done.",
        "<!DOCTYPE html><html><body>New</body></html>",
    ],
)
def test_a_label_stays_as_it_is_or_gives_the_same_page(patch):
    assert outcome(shortened(patch, PAGE)) == outcome(patch)


def outcome(patch):
    try:
        return apply_patch(Workspace.of_page(PAGE), patch).html
    except PatchError as error:
        return str(error)


def test_short_labels_are_shorter_and_earn_the_whole_reward():
    env = {"varied": True, "operators": ["reword"], "difficulty": "easy", "excerpt": 200}
    with TrlTasks(env=env) as tasks:
        long, short = (tasks.dataset("sft", 3, short_labels=each)[:]["completion"] for each in (False, True))
        assert len(str(short)) < len(str(long))
        asked = tasks.dataset("grpo", 3)[:]
        assert tasks.reward(short, asked["task"], asked["turn"], asked["level"]) == [1, 1, 1]
