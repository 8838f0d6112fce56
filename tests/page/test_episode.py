import copy
import re
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from page.material import OTHER, PAGE, ROUGH, TEA, write
from pyarrow.parquet import read_table
from running import summary, web2code
from samples import block, with_css

import web2code_gym
from web2code_gym import LibraryError, TaskSetError
from web2code_gym.browser.libraries import store
from web2code_gym.training import chat_messages
from web2code_gym.training.runs.log import Run

GREEN = (22, 163, 74)
TAILWIND = '<script src="https://cdn.tailwindcss.com"></script>'


@pytest.fixture(scope="module")
def strict(tea_tasks):
    with gymnasium.make(PAGE, tasks=tea_tasks, reward="strict", attempts=5, invalid_penalty=0.5) as env:
        yield env


def answer(html, observation):
    return html.replace("logo.svg", observation["assets"].split()[0])


def page(body, head=""):
    return f"<!DOCTYPE html><html><head>{head}</head><body>{body}</body></html>"


def shows(observation, colour):
    return (observation["screenshot"] == colour).all(axis=2).sum()


def texts(messages):
    return [part.get("text") for part in messages[-1]["content"]]


def test_check_env_passes_without_warnings_and_a_seed_gives_one_rollout():
    with warnings.catch_warnings(record=True) as caught, gymnasium.make(PAGE, render_mode="rgb_array") as env:
        warnings.simplefilter("always")
        check_env(env.unwrapped, skip_render_check=True, skip_close_check=True)
        first, second = ((env.reset(seed=5), env.step(env.unwrapped.oracle_action())) for _ in range(2))
        assert env.unwrapped.num_tasks is None and env.render().shape == first[0][0]["reference"].shape
    assert [str(each.message) for each in caught] == []
    assert data_equivalence(first, second, exact=True) and first[1][1:3] == (1, True)


def test_attempts_are_paid_the_gain_and_an_exact_page_ends_the_episode(strict):
    seen, _ = strict.reset()
    assert seen["html"] == "" and seen["screenshot"].min() == 255 and "(120x60)" in seen["assets"]
    assert (seen["asset_sheet"] == (47, 133, 90)).all(axis=2).any()
    actions = "Sorry.", answer(ROUGH, seen), with_css("p { display: none }"), strict.unwrapped.oracle_action()
    garbage, rough, worse, exact = (strict.step(each) for each in actions)
    assert garbage[1] == -0.5 and "whole page" in garbage[0]["feedback"]
    assert 0.2 < rough[1] < 0.95 and worse[1] < 0 and rough[1] + worse[1] + exact[1] == pytest.approx(1)
    assert [each[2] for each in (garbage, rough, worse, exact)] == [False, False, False, True]
    assert "padding: 70px" in rough[0]["html"] and np.array_equal(exact[0]["screenshot"], seen["reference"])


def test_a_copy_of_the_environment_still_runs_a_pages_scripts(make, tea_tasks):
    with copy.deepcopy(make(PAGE, tasks=tea_tasks).unwrapped) as env:
        env.reset()
        assert "brew is not defined" in env.step(page("Tea<script>brew()</script>"))[0]["feedback"]


def test_submit_hands_in_a_page_but_not_nothing(strict):
    seen, _ = strict.reset()
    assert strict.step("SUBMIT")[1:3] == (-0.5, False)
    assert not strict.step(answer(ROUGH, seen).replace("<h1>", "<h1>\nSUBMIT\n"))[2]
    assert strict.step("That will do.\n\nSUBMIT")[1:3] == (0, True)


def test_a_page_past_a_limit_is_undone(strict):
    seen, _ = strict.reset()
    first = strict.step(answer(ROUGH, seen))
    seen, reward, _, _, info = strict.step(with_css("main { height: 20000px }"))
    assert reward == -0.5 and "limit" in seen["feedback"] and seen["html"] == first[0]["html"]
    assert info["score"] == first[4]["score"] and not info["applied"]


@pytest.mark.parametrize("script", ["", "<script></script>"], ids=["plain", "with a script"])
@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("<title>Tea", "<title>Other", None),
        (" href=", ' style="text-decoration: underline" data-href=', "control"),
        (' alt="A leaf"', "", "description"),
        ("margin: 0;", "margin: 0; min-width: 1280px;", "overflow"),
        ("</style>", "@media (width < 700px) { main { display: none } }</style>", "hidden"),
    ],
)
def test_strict_charges_what_the_picture_does_not_show(strict, old, new, fault, script):
    seen, _ = strict.reset()
    html = answer(TEA, seen).replace(old, new).replace("</head>", f"{script}</head>")
    _, reward, _, _, info = strict.step(html)
    assert info["score"] == 1 and [each["what"] for each in info["faults"]][:1] == [fault] * bool(fault)
    assert reward == pytest.approx(1 - sum(each["cost"] for each in info["faults"]))
    assert 0 < reward < 0.95 if fault else reward == 1


@pytest.mark.parametrize(
    ("head", "body"),
    [
        (TAILWIND, '<div class="h-20 w-40 bg-green-600"></div>'),
        (
            '<link rel="stylesheet" integrity="sha384-AAAA" crossorigin'
            ' href="https://cdn.jsdelivr.net/npm/bootstrap@5.0.2/dist/css/bootstrap.min.css">',
            '<div class="bg-success p-5" style="--bs-success-rgb: 22,163,74"></div>',
        ),
        (
            '<script src="https://cdn.jsdelivr.net/npm/chart.js"></script>',
            "<canvas id=c></canvas><script>new Chart(c, {type: 'bar', data: {labels: ['a'],"
            " datasets: [{data: [3], backgroundColor: '#16a34a'}]}})</script>",
        ),
        (
            '<link rel="stylesheet" href="https://unpkg.com/aos@2.3.1/dist/aos.css">'
            '<script src="https://unpkg.com/aos@2.3.1/dist/aos.js"></script>',
            '<p style="margin-top: 1500px; padding: 99px; background: #16a34a" data-aos="fade-up">Far</p>'
            "<script>AOS.init()</script>",
        ),
    ],
    ids=["tailwind", "bootstrap", "chart", "aos"],
)
def test_libraries_work(strict, head, body):
    strict.reset()
    seen = strict.step(page(body, head))[0]
    assert shows(seen, GREEN) > 10_000 and seen["feedback"] == ""


def test_missing_libraries_are_an_error_and_missing_files_a_note(strict, monkeypatch, tmp_path):
    monkeypatch.setenv(store.SETTING, str(tmp_path))
    strict.reset()
    with pytest.raises(LibraryError, match="doctor --fix"):
        strict.step(page("Tea", TAILWIND))
    assert "not there: photo.jpg" in strict.step(page('Tea<img src="photo.jpg">'))[0]["feedback"]


@pytest.mark.parametrize("script", ["", "<script></script>"], ids=["plain", "with a script"])
def test_feedback_names_the_fonts_that_are_not_available(strict, script):
    fonts = "Arial", "serif", "-apple-system, Nowhere", "'No, Such', Arial", "Broken", "Arial, Unasked"
    body = "".join(f'<p style="font-family: {each}">Tea</p>' for each in fonts)
    body += '<p hidden style="font-family: Unseen">Tea</p>'
    head = "<style>@font-face { font-family: Broken; src: url(absent.woff2) }</style>"
    strict.reset()
    first, again = (strict.step(page(body, head + script))[0]["feedback"] for _ in range(2))
    assert "instead: No, Such, Broken.\n" in first and "Poppins" in first and "Poppins" in again


def test_a_font_that_loads_gets_no_note(strict):
    link = '<link rel="stylesheet" href="https://fonts.googleapis.com/css2?family=Poppins:wght@700">'
    strict.reset()
    assert strict.step(page('<h1 style="font-family: poppins">Tea</h1>', link))[0]["feedback"] == ""


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("brew()", "ReferenceError: brew is not defined"),
        ("let = = 1", "SyntaxError"),
        ("Promise.reject('no tea')", "no tea"),
        ("try { brew() } catch (error) { console.error(error) }", None),
        (r"for (let i = 0; i < 2000; i++) console.log('\ud83d')", None),
    ],
)
def test_feedback_names_the_errors_of_scripts(strict, script, said):
    seen, _ = strict.reset()
    seen, *_, info = strict.step(answer(TEA, seen).replace("</head>", f"<script>{script}</script></head>"))
    assert info["score"] == 1
    assert f"A script threw an error: {said}" in seen["feedback"] if said else seen["feedback"] == ""


def test_the_target_is_out_of_the_policys_reach(strict, tmp_path):
    seen, _ = strict.reset()
    assert not re.search("Leaves|17324d", repr(seen))
    strict.unwrapped.export(tmp_path)
    assert [each.name for each in tmp_path.rglob("*.*")] == [seen["assets"].split()[0].partition("/")[2]]
    frames = "".join(
        f'<iframe src="{each}"></iframe>' for each in ("/", "index.html?a", "../tea.html", "tea.html")
    )
    for script in "", "<script>history.back()</script>":
        body = f'<style></style><p class="unused-secret note">Mine</p>{frames}{script}'
        seen, reward, *_ = strict.step(page(body))
        assert not any(shows(seen, each) for each in ((23, 50, 77), (243, 234, 216), (255, 0, 0)))
        assert reward < 0.05


def test_one_page_is_scored_at_several_viewports(make, tea_tasks):
    env = make(PAGE, tasks=tea_tasks, viewports=["mobile", "1280x720"], attempts=2)
    seen, _ = env.reset()
    assert seen["viewports"] == "1280x720\n375x812" and seen["other_references"][0].shape[1] == 375
    narrow = "@media (width < 700px) { main { display: none } }</style>"
    seen, reward, _, _, info = env.step(answer(TEA, seen).replace("</style>", narrow))
    assert info["viewports"]["1280x720"] == 1 and info["viewports"]["mobile"] < 0.5
    assert reward == (1 + info["viewports"]["mobile"]) / 2
    assert texts(chat_messages(seen)).count(None) == 5 and seen in env.observation_space


def test_a_prompt_keeps_the_reference_legible_beside_a_page_that_is_far_too_long(strict):
    strict.reset()
    seen = strict.step(page('<p style="height: 15000px">Tea</p>'))[0]
    assert texts(chat_messages(seen))[0] == "Reference, 1280x720 px:"
    assert "cut from 1280x15" in texts(chat_messages(seen))[2]


def test_a_reward_of_ones_own_sees_the_pages(make, tea_tasks):
    def reward(step):
        assert "Leaves" in step.target.html and step.target.screenshot.shape == step.before.screenshot.shape
        return len(step.after.html) + step.info["dimensions"]["text"]

    env = make(PAGE, tasks=tea_tasks, reward=reward, attempts=2)
    env.reset()
    assert env.step("")[1] == 0 and env.step(OTHER)[1] == pytest.approx(len(OTHER), abs=1.5)


@pytest.mark.parametrize(
    ("given", "said"),
    [({"reward": "paper"}, "'visual'"), ({"viewports": ["phone"]}, "mobile"), ({"viewports": []}, "list")],
)
def test_wrong_arguments_are_named(given, said):
    with pytest.raises(ValueError, match=said):
        gymnasium.make(PAGE, **given)


def test_a_repair_set_gives_page_tasks_but_not_the_reverse(make, tea_tasks):
    (env := make(PAGE)).reset()
    assert env.unwrapped.num_tasks == 1 and env.step(env.unwrapped.oracle_action())[1] == 1
    with pytest.raises(TaskSetError, match=PAGE):
        make(tasks=tea_tasks, difficulty="easy")


def test_a_run_is_reported_exported_and_scored_again(tea_tasks, tmp_path):
    run = tmp_path / "run"
    assert web2code("eval", PAGE, "--tasks", tea_tasks, "--policy", "oracle", "--out", run).exit_code == 0
    assert summary(run)["score"] == summary(run)["by_dimension"]["layout"]["score"]["mean"] == 1
    assert Run(run).config["sampling"]["max_tokens"] == 16_384
    assert 'alt="answer"' in (run / "episodes/run0-0.html").read_text()
    assert "Wrote 1 examples" in web2code("export", run, "--out", tmp_path / "rows").output
    assert web2code("rescore", run, "--reward", "strict", "--out", tmp_path / "again").exit_code == 0
    assert summary(tmp_path / "again")["reward"] == 1


def test_rows_are_scored_and_played_by_their_ids(tea_tasks, tmp_path):
    file = tmp_path / "rows.parquet"
    assert (
        web2code("tasks", PAGE, "--tasks", tea_tasks, "--out", file, "--set", "env.attempts=2").exit_code == 0
    )
    [row] = read_table(file).to_pylist()
    assert len(row["images"]) == 2 and "Leaves" not in row["prompt"][0]["content"]
    assert [web2code_gym.score(row["task_id"], each)["reward"] for each in (row["answer"], "?")] == [1, -0.1]
    episode = web2code_gym.Episode(row["task_id"])
    episode.step(row["answer"].replace("Our shop", "The shed"))
    assert [type(part) for part in episode.message.parts].count(bytes) == 1
    episode.step(block("The shed", "Our shop"))
    assert episode.done and episode.reward == pytest.approx(1)


def test_strict_charges_texts_that_are_placed_by_margins_in_one_cell(make, tmp_path):
    words = [[f"{side} {row} of the price list" for side in ("Left", "Middle", "Right")] for row in range(12)]
    rows = "".join("<tr>" + "".join(f"<td>{each}" for each in row) for row in words)
    css = "<style>body { margin: 0; font: 16px/40px Arial } td { width: 300px; padding: 0 }</style>"
    write(tmp_path, list_html=page(f"<table cellspacing=0>{rows}</table>", css))
    assert (
        web2code("build", tmp_path, "--kind", "page", "--no-curate", "--out", tmp_path / "set").exit_code == 0
    )
    env = make(PAGE, tasks=tmp_path / "set", reward="strict")
    env.reset()
    placed = "".join(
        f"<p style='grid-area: 1 / 1; margin: {40 * y}px 0 0 {300 * x / 12.8}%'>{text}</p>"
        for y, row in enumerate(words)
        for x, text in enumerate(row)
    )
    info = env.step(page(f"<div style='display: grid; place-items: start'>{placed}</div>", css))[4]
    assert info["score"] > 0.95 and info["strict"] < 0.1
    assert "pinned" in [each["what"] for each in info["faults"]]


def test_strict_charges_texts_that_are_pinned_side_by_side(make, tmp_path):
    """No text lies below another, so the rule for stacked texts alone would let them pass."""
    words = ["Green teas", "Black teas", "Iron pots", "Clay cups", "Small gifts", "Our stores"]
    css = "<style>body { margin: 0; font: 16px/40px Arial } p { margin: 0; width: 15% }</style>"
    row = "".join(f"<p>{each}</p>" for each in words)
    write(tmp_path, row_html=page(f"<div style='display: flex'>{row}</div>", css))
    web2code("build", tmp_path, "--kind", "page", "--no-curate", "--out", tmp_path / "set")
    env = make(PAGE, tasks=tmp_path / "set", reward="strict")
    env.reset()
    pinned = "".join(
        f"<p style='position: absolute; left: {15 * x}%'>{each}</p>" for x, each in enumerate(words)
    )
    info = env.step(page(pinned, css))[4]
    assert info["score"] > 0.95 and [each["what"] for each in info["faults"]] == ["pinned"]
