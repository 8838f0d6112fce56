"""What is sent to a model, and what is made of its answers. test_real_server.py asks a real one."""

import base64
import io
import json
import pickle

import numpy as np
import pytest
from PIL import Image
from running import web2code
from samples import SHOP

from web2code_gym import ModelError
from web2code_gym.browser import Box, Snapshot
from web2code_gym.corruption.vlm_caption import write_caption
from web2code_gym.rewards.rubric import Judge, Region, Rubric
from web2code_gym.rewards.vlm_judge import VlmJudge

GRADES = '{"spacing": 5, "colour": 4, "text": 3, "element": 2, "layout": 1}'


def region(width, height, shade, y=0):
    pixels = np.zeros((y + height, width, 3), np.uint8)
    pixels[y:] = shade
    return Region(Snapshot(pixels, []), Box(0, y, width, height))


def sent(server):
    parts = server.requests[0]["messages"][0]["content"]
    urls = [part["image_url"]["url"] for part in parts if "image_url" in part]
    pictures = [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]
    return " ".join(part.get("text", "") for part in parts), pictures


def test_the_judge_sends_both_crops_and_reads_grades_by_name(server):
    judge = pickle.loads(pickle.dumps(VlmJudge(server.playing(GRADES))))
    assert isinstance(judge, Judge)
    assert judge.rate(region(300, 90, 10, y=40), region(280, 100, 20)) == Rubric(0.1, 0.2, 0.3, 0.4, 0.5)
    text, pictures = sent(server)
    assert [(p.size, p.getpixel((0, 0))[0]) for p in pictures] == [((300, 100), 10), ((300, 100), 20)]
    assert "untrusted" in text


def test_equal_crops_and_a_missing_region_need_no_request(server):
    judge = VlmJudge(server.playing(500))
    assert judge.rate(region(300, 90, 10), region(300, 90, 10, y=55)) == (1,) * 5
    assert judge.rate(region(300, 90, 10), region(300, 2, 10)) == (0,) * 5
    assert not server.requests


@pytest.mark.parametrize(
    ("target", "rebuilt", "size"),
    [
        ((1280, 300), (1280, 15_000), (1280, 600)),
        ((2560, 2560), (9, 9), (1280, 1280)),
        ((900, 3), (900, 3), (900, 64)),
    ],
)
def test_pictures_are_bounded_and_the_true_size_is_told(server, target, rebuilt, size):
    VlmJudge(server.playing(GRADES)).rate(region(*target, 10), region(*rebuilt, 20))
    text, pictures = sent(server)
    assert [picture.size for picture in pictures] == [size, size]
    assert "{}x{} px".format(*rebuilt) in text


def test_a_caption_is_clean_bounded_and_never_empty(server):
    picture = np.zeros((9, 9, 3), np.uint8)
    caption = write_caption(
        picture, server.playing("...", "<think>Hm</think>A\0 blue\n\nbar. " + "word " * 900)
    )
    assert caption.startswith("A blue bar. word") and len(caption) == 2000
    with pytest.raises(ModelError, match="no description"):
        write_caption(picture + 1, server.playing("<think>Still thinking"))
    with pytest.raises(ValueError, match="not empty"):
        write_caption(picture[:0], server.playing("A bar."))


def test_build_drops_what_the_judge_scores_low_and_stops_when_it_fails(server, tmp_path):
    for name in "a", "b":
        (tmp_path / f"{name}.html").write_text(SHOP.replace("Pantry", name), encoding="utf-8")
    command = ["build", tmp_path, "--out", tmp_path / "set", "--turns", "1"]
    command += ["--judge", "scripted", "--base-url", server.url, "--min-quality", "0.6"]

    server.playing('{"design": 2, "rendering": 9}', 500)
    result = web2code(*command)
    assert result.exit_code == 1 and "status 500" in result.output and not (tmp_path / "set").exists()

    server.playing('{"design": 6, "rendering": 6}')
    assert "b.html: 1 task. Quality 0.6." in web2code(*command).output
    skipped = json.loads((tmp_path / "set/manifest.json").read_bytes())["skipped"]
    reasons = {each["name"]: each["reason"] for each in skipped}
    assert reasons == {"a": "Low quality: scripted gave 0.55, under 0.6."}
