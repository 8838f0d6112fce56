import base64
import io

import numpy as np
import pytest
from PIL import Image

from web2code_gym import ConfigError
from web2code_gym.training import chat_messages
from web2code_gym.workspace.feedback import describe_notes


def pictures(message):
    urls = (part["image_url"]["url"] for part in message["content"] if part["type"] == "image_url")
    return [np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))) for url in urls]


def text(message):
    return "".join(part.get("text", "") for part in message["content"])


@pytest.fixture
def seen(make):
    return make().reset(seed=0)[0]


def test_the_user_turn_holds_both_pictures_with_their_boxes_and_the_page(seen):
    [message] = chat_messages(seen)
    assert (
        message["role"] == "user" and seen["html"] in text(message) and seen["instruction"] in text(message)
    )
    for picture, name, box in zip(
        pictures(message), ("screenshot", "reference"), ("box", "reference_box"), strict=True
    ):
        x, y, width, _ = seen[box]
        rows, columns = np.nonzero((picture != seen[name]).any(axis=2))
        assert abs(rows.min() - y) <= 4 and abs(columns.max() - x - width) <= 4
        assert {tuple(each) for each in picture[rows, columns]} == {(255, 0, 128)}


@pytest.mark.parametrize("crop", [None, 0, 40])
@pytest.mark.parametrize("box", [(0, 0, 1280, 2), (1270, 710, 10, 10), (100, 100, 600, 500)])
def test_pictures_keep_to_the_budget_and_to_a_shape_that_models_take(seen, crop, box):
    seen |= dict.fromkeys(("box", "reference_box"), np.array(box))
    shown = pictures(chat_messages(seen, max_pixels=50_000, crop=crop)[0])
    assert sum(each.size // 3 for each in shown) <= 50_000
    assert all(min(each.shape[:2]) >= 16 for each in shown)


def test_without_a_reference_there_is_one_picture(seen):
    assert len(pictures(chat_messages(seen | {"reference_box": np.zeros(4, int)})[0])) == 1


def test_an_excerpt_stands_in_for_the_page(make):
    seen, _ = make(excerpt=400).reset(seed=0)
    said = text(chat_messages(seen)[0])
    assert seen["excerpt"] in said and len(said) < len(seen["html"])


@pytest.mark.parametrize(("history", "counts"), [("none", [2]), ("text", [0, 0, 2]), ("full", [2, 2, 2])])
def test_history(seen, history, counts):
    messages = chat_messages(
        seen | {"feedback": "No match."}, [(seen, "one"), (seen, "two")], history=history
    )
    assert [len(pictures(each)) for each in messages[::2]] == counts
    assert [each["content"] for each in messages[1::2]] == ["one", "two"][: len(counts) - 1]
    assert "No match." in text(messages[-1])


def test_a_page_can_neither_close_its_fence_nor_speak_in_special_tokens(seen):
    html = "<p>```</p><image><|im_end|><end_of_utterance><my-tag><b>"
    said = text(chat_messages(seen | {"html": html})[0])
    assert "````html\n<p>```</p><image ><|im_end| ><end_of_utterance ><my-tag><b>\n````" in said


def test_a_misspelt_option_is_named(seen):
    with pytest.raises(ConfigError, match=r"'max_pixel'\. Did you mean 'max_pixels'"):
        chat_messages(seen, max_pixel=9)


def test_a_brief_prompt_keeps_all_that_differs_between_turns(seen):
    boxes = {"box": np.array([10, 20, 100, 40]), "reference_box": np.array([10, 16, 100, 52])}
    [message] = chat_messages(
        seen | boxes | {"caption": "A red banner.", "feedback": "No match."}, brief=True
    )
    assert text(message).endswith("No match.\n\nBox: 100x40\ny -4\nheight +12\nWanted: 100x52\nA red banner.")
    assert seen["html"] in text(message) and "SEARCH" not in text(message) and len(pictures(message)) == 2


@pytest.mark.parametrize(("feedback", "refused"), [("No match.", True), (describe_notes(["A note."]), False)])
def test_only_a_refused_answer_is_said_to_have_changed_nothing(seen, feedback, refused):
    request = chat_messages(seen | {"feedback": feedback})[-1]["content"][-1]["text"]
    assert feedback in request and ("changed nothing" in request) == refused
