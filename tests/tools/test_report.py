import shutil
from pathlib import Path
from random import Random
from statistics import fmean

import pytest
from playwright.sync_api import sync_playwright
from running import MACRO, config, results, summary, web2code
from scipy.stats import sem, t

from web2code_gym import ConfigError
from web2code_gym.browser.locate import find_chromium
from web2code_gym.models.replies import Answer, ToolCall
from web2code_gym.tools.report.comparing import Rating, agreements
from web2code_gym.tools.report.estimates import Tally
from web2code_gym.tools.report.labels import read_labels
from web2code_gym.training.rollouts.runner import roll_out
from web2code_gym.training.runs.log import Run

CONFIGS = Path(__file__).parents[2] / "configs"
MARKUP = (
    "</pre><script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">{{ 7*7 }}&amp;"
)
RATED = {(episode, 0): Rating(episode / 4, f"page{episode}", "answer") for episode in range(4)}


def test_pages_open_offline_from_anywhere_and_keep_text_as_text(shop_tasks, tmp_path):
    async def writes_markup(question):
        search = MARKUP[::-1] if question.step else "</body>"
        patch = f"<<<<<<< SEARCH\n{search}\n=======\n{MARKUP}\n>>>>>>> REPLACE"
        call = ToolCall(name=MARKUP, arguments=MARKUP)
        return [Answer(patch, reasoning=MARKUP, refusal=MARKUP, tool_calls=(call,))]

    runs = tmp_path / "runs"
    hostile = config(shop_tasks, policy=MARKUP, base_url="http://127.0.0.1:1", episodes=1)
    first = roll_out(hostile, runs / "<b>#1 é?", policy=writes_markup)
    second = roll_out(config(shop_tasks, policy="oracle", episodes=1), runs / "oracle")
    assert web2code("report", first.folder, second.folder, "--out", runs / "both").exit_code == 0
    moved = shutil.move(runs, tmp_path / "moved")

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        asked, complaints = [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto((moved / "both" / "report.html").as_uri())
        assert page.inner_text("h1") == "<b>#1 é?, oracle" and MARKUP in page.inner_text("#runs")
        assert [page.locator(f"#by-{name} circle").count() for name in ("turn", "domain")] == [6, 2]
        assert page.locator("#by-operator circle").count() and page.locator("#by-dimension circle").count()
        assert page.locator("script, img").count() == 0
        assert "2 of 3 answers did not apply" in page.inner_text(".warning")
        page.click(".run table a")
        shown = page.locator(":is(.reasoning, .refusal, .tool-call) pre").all_text_contents()
        assert shown == [MARKUP] * 9 and page.text_content(".tool-call summary").endswith(MARKUP)
        assert page.locator("figcaption").all_inner_texts()[:4] == ["before", "target", "after", "difference"]
        page.wait_for_function(
            "() => [...document.images].slice(0, 4).every(each => each.naturalWidth == 1280)"
        )
        assert page.text_content(".answer pre") == first_answer(moved) and MARKUP in page.text_content(
            ".patch pre"
        )
        assert (
            page.title() != "ran"
            and page.locator("script").count() == 0
            and page.locator("img").count() == 12
        )
    assert complaints == [] and all(url.startswith("file:") for url in asked)


def first_answer(runs):
    return Run(runs / "<b>#1 é?").episode(0).steps[0].answer


def test_the_interval_is_students_over_pages_however_often_each_is_played():
    rng, tally = Random(0), Tally()
    values = [rng.uniform(0.3, 0.7) for _ in range(9)]
    for page, value in [*enumerate(values)] * 5:
        tally.add(str(page), value)
    assert tally.estimate() == pytest.approx(
        (fmean(values), *t.interval(0.95, 8, fmean(values), sem(values)), 45)
    )


def test_agreement_gives_rank_correlation_and_bias():
    def judge(*values):
        return {
            turn: each._replace(value=value)
            for (turn, each), value in zip(RATED.items(), values, strict=True)
        }

    others = {turn: each._replace(answer="another") for turn, each in RATED.items()}
    [found] = agreements({"a": RATED, "b": judge(0.2, 0.9, 0.4, 1.0), "c": others})
    assert (found.other, found.spearman, found.bias.mean) == ("b", pytest.approx(0.8), pytest.approx(0.25))
    assert next(agreements({"a": RATED, "b": judge(1, 1, 1, 1)})).spearman is None


@pytest.mark.parametrize(
    "text",
    [
        "episode,turn,label\n0,0,0.5\n1,0,1",
        "\ufeffEpisode;Turn;Label;Note\r\n0;0;0,5;é\r\n1;0;1;\r\n2;0;;\r\n;;;\r\n",
        '\nlabel, episode, turn\n"0,5", 0, 0\n\n1.0, 1, 0\n',
        "sep=;\nMy ratings, May\n\nepisode;turn;label\n0;0;0,5\n1;0;1\n",
        "episode\tturn\tlabel\r0\t0\t.5\r1\t0\t1\r",
    ],
)
def test_labels_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "l.csv").write_bytes(text.encode())
    assert {turn: each.value for turn, each in read_labels(tmp_path / "l.csv", RATED).items()} == {
        (0, 0): 0.5,
        (1, 0): 1,
    }


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (b"0,0,0,5", "line 2: it has more cells"),
        (b"0,0,7", "less than or equal to 1"),
        (b"0,0,nan", "label"),
        (b"9,0,1", "no turn 0 of episode 9"),
        (b"0,0,1\n0,0,0", "line 3: .* another label"),
        (b"0,0,\xe9", "not in UTF-8"),
        (b"", "no labels"),
    ],
)
def test_doubtful_labels_are_refused(tmp_path, rows, message):
    (tmp_path / "l.csv").write_bytes(b"episode,turn,label\n" + rows)
    with pytest.raises(ConfigError, match=message):
        read_labels(tmp_path / "l.csv", RATED)


def experiment(file, tasks, out, *more):
    return web2code("experiment", file, "--tasks", tasks, "--out", out, *more)


def test_snowballing(shop_tasks, tmp_path):
    assert experiment(CONFIGS / "snowballing.yaml", shop_tasks, tmp_path, "--policy", "noop").exit_code == 0
    golden, chained = (summary(tmp_path)["runs"][name]["by_turn"] for name in ("golden", "chained"))
    assert golden["0"] == chained["0"] and golden["2"]["score"]["mean"] > chained["2"]["score"]["mean"]
    assert summary(tmp_path)["differences"]["chained"]["score"]["mean"] < 0 and "agreement" not in summary(
        tmp_path
    )


MACRO_ON_THE_SHOP = "--set", "env={difficulty: easy, turns: 1}", "--episodes", 2


def test_captions(shop_tasks, tmp_path):
    experiment(CONFIGS / "captions.yaml", shop_tasks, tmp_path, "--policy", "oracle", *MACRO_ON_THE_SHOP)
    for name, captioned in {"picture-only": False, "with-caption": True}.items():
        run = Run(tmp_path / name)
        assert (
            "How it should look" in run.blobs.chat(run.episode(0).steps[0].prompt)[0].parts[-1]
        ) == captioned
        assert run.config["env_id"] == MACRO and len(summary(run.folder)["by_dimension"]) == 5


def test_judges_rate_the_same_answers_and_meet_labels(server, shop_tasks, tmp_path):
    file, labels, out = tmp_path / "judges.yaml", tmp_path / "labels.csv", tmp_path / "out"
    text = (CONFIGS / "judges.yaml").read_text().replace("http://127.0.0.1:8001/v1", server.url)
    file.write_text(text, encoding="utf-8-sig", newline="\r\n")
    labels.write_text("episode,turn,label\n0,0,0.25\n1,0,0.75")
    result = experiment(file, shop_tasks, out, "--policy", "noop", "--labels", labels, *MACRO_ON_THE_SHOP)
    assert result.exit_code == 0 and results(out / "vlm") == results(out / "deterministic")
    assert [(each["one"], each["other"], each["bias"]["mean"]) for each in summary(out)["agreement"]] == [
        ("labels in labels.csv", "deterministic", -0.5),
        ("labels in labels.csv", "vlm", -0.5),
        ("deterministic", "vlm", 0),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("history: chained", "hisotry: chained", "Did you mean 'history'"),
        ("  chained:", "  golden:", "duplicate key"),
        ("  chained:", "  ../up:", "pattern"),
        ("  env_id", "\tenv_id", "not valid YAML"),
        ("version: 1", "version: 1\nsame_answers: true", "env.history would change"),
    ],
)
def test_a_wrong_experiment_is_refused_before_it_starts(shop_tasks, tmp_path, old, new, message):
    (tmp_path / "e.yaml").write_text((CONFIGS / "snowballing.yaml").read_text().replace(old, new))
    result = experiment(tmp_path / "e.yaml", shop_tasks, tmp_path / "out", "--policy", "noop")
    assert result.exit_code == 1 and message in result.output and not (tmp_path / "out").exists()
