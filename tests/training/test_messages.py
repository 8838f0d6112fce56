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


def test_the_difference_is_one_picture_with_the_screenshot_above_the_reference(seen):
    now, wanted = (np.full_like(seen["screenshot"], 200) for _ in range(2))
    now[110:120, 300:400], wanted[110:120, 300:400] = (255, 0, 0), (0, 0, 255)
    wanted[500:510, 300:400] = 0  # Outside the box, so another turn's.
    seen |= {"screenshot": now, "reference": wanted}
    seen |= dict.fromkeys(("box", "reference_box"), np.array([100, 100, 900, 50]))
    [picture] = pictures(chat_messages(seen, difference=4)[0])
    assert picture.shape == (64, 108, 3)
    assert (picture[11:21, 4:104] == (255, 0, 0)).all() and (picture[43:53, 4:104] == (0, 0, 255)).all()
    assert (picture != 200).any(axis=2).sum() == 2000


@pytest.mark.parametrize("brief", [False, True])
def test_a_blanked_difference_tells_nothing_of_the_pixels(seen, brief):
    other = seen | {"reference": 255 - seen["reference"]}
    for blank in False, True:
        one, two = (chat_messages(each, difference=4, blank=blank, brief=brief) for each in (seen, other))
        assert (one == two) == blank


@pytest.mark.parametrize("box", [(0, 0, 1280, 2), (1270, 710, 10, 10), (0, 0, 1280, 720)])
def test_the_difference_keeps_to_the_budget_and_to_a_shape_that_models_take(seen, box):
    seen |= dict.fromkeys(("box", "reference_box"), np.array(box)) | {"reference": ~seen["screenshot"]}
    [picture] = pictures(chat_messages(seen, max_pixels=50_000, difference=0)[0])
    assert picture.size // 3 <= 50_000 and min(picture.shape[:2]) >= 64


def test_the_difference_needs_a_reference_and_no_crop(seen):
    with pytest.raises(ConfigError, match="needs the reference picture"):
        chat_messages(seen | {"reference_box": np.zeros(4, int)}, difference=4)
    with pytest.raises(ConfigError, match="Choose one"):
        chat_messages(seen, difference=4, crop=4)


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
