import io
from dataclasses import replace

import gymnasium
import pytest
from PIL import Image
from sites.small import PAGES

from web2code_gym.pages.sites.folders import read_task
from web2code_gym.pages.sites.workflows import Case, Resolution, Workflow
from web2code_gym.verifier import Verifier
from web2code_gym.verifier.references import beyond_the_menu
from web2code_gym.workspace import Workspace


def test_a_task_with_its_solution_needs_no_ocr_and_pays_nothing_for_its_prototype(data_set, no_ocr):
    task = read_task(data_set / "webpage/tea")
    pasted = {"index.html": b"<body style='margin: 0'><img src=a.jpg>", "a.jpg": task.prototypes["home"]}
    with Verifier() as fresh:
        assert [fresh.verify(task, Workspace(each)).vs for each in (PAGES, pasted)] == [1, 0]


def test_a_prototype_that_is_not_the_solution_s_is_read_by_ocr(data_set, verifier):
    task, file = read_task(data_set / "webpage/tea"), io.BytesIO()
    Image.fromarray(task.prototype("home")).save(file, "PNG")
    other = {"index.html": PAGES["prices.html"]}
    task = replace(task, prototypes={"home": file.getvalue()}, solution=other)
    assert verifier.verify(task, Workspace(PAGES)).vs > 0.9 > 0.5 > verifier.verify(task, Workspace(other)).vs


def test_a_task_that_needs_ocr_warns_before_the_first_step_and_still_runs(data_set, tmp_path, no_ocr):
    folder = data_set / "webpage/tea"
    names = "workflow.json", "prototypes/home.jpg"
    Workspace({name: (folder / name).read_bytes() for name in names}).write_to(tmp_path / "webpage/tea")
    with gymnasium.make("Vision2Web-L1-v0", tasks=tmp_path) as env:
        with pytest.warns(UserWarning, match=r"pixels alone.*\[ocr\]"):
            env.reset()
        verifier, task = env.unwrapped.core.verifier, read_task(tmp_path / "webpage/tea")
        right, wrong = (Workspace({"index.html": PAGES[name]}) for name in ("index.html", "prices.html"))
        assert verifier.verify(task, right).vs > 0.85 > 0.6 > verifier.verify(task, wrong).vs


def test_low_scores_are_pressed_down_in_their_order():
    pressed = [beyond_the_menu(each / 10) for each in range(11)]
    assert pressed == sorted(set(pressed)) and (pressed[0], pressed[10]) == (0, 1)
    assert pressed[2] < 0.03 and pressed[8] > 0.78


def test_words_are_found_in_a_scrolled_window(data_set, verifier):
    html = "<h1 style='height: 2000px'>Top</h1><p>{}</p><button>Down here</button>"
    workflow = Workflow(
        index=0,
        content=[Case(objective="Scroll", actions=['Scroll to "Down here"'], validations=[])],
        resolution=Resolution(width=640, height=360),
        prototype={"end": {"idx": 1, "fullpage": False}},
    )
    right, wrong = (
        {"index.html": html.format(each).encode()} for each in ("Sencha is sold out", "Try later")
    )
    task = replace(read_task(data_set / "webpage/tea"), workflows=(workflow,), solution=right)
    task = verifier.with_prototypes(task)
    assert verifier.verify(task, Workspace(right)).vs == 1
    assert 0.3 < verifier.verify(task, Workspace(wrong)).vs < 0.75
