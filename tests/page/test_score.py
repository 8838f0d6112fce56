"""`web2code score`, with and without labels."""

import json
import re
import shutil

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from page.material import LOGO, OTHER, ROUGH, TEA, write
from playwright.sync_api import sync_playwright
from pyarrow.parquet import write_table
from running import summary, web2code
from typer.testing import CliRunner

from web2code_gym import ConfigError
from web2code_gym.browser.locate import find_chromium
from web2code_gym.cli import app
from web2code_gym.tools.scoring.labels import Labels
from web2code_gym.tools.scoring.pairing import pair


def scored(*arguments, code=0):
    result = web2code("score", *arguments, "--json")
    assert result.exit_code == code, result.output
    return json.loads(result.stdout), result.stderr


def names(pairing):
    return {job.name: (each := job.predictions[0].document) and each.file.name for job in pairing.jobs}


def test_two_folders_are_scored_and_reported(tmp_path):
    pages = dict.fromkeys(["exact_html", "rough_html", "missing_html", "empty_html", "tall_html"], TEA)
    references = write(tmp_path / "references", **pages, logo_svg=LOGO, blank_html="")
    predictions = write(
        tmp_path / "predictions",
        Exact_HTM=b"\xef\xbb\xbf" + TEA.replace("\n", "\r\n").encode(),
        rough_html=ROUGH,
        empty_html="",
        tall_html='<p style="height: 20000px">Tea',
        spare_html=TEA,
    )
    figures, said = scored(references, predictions, "--out", tmp_path / "run", code=1)
    scores = {each["name"]: each["score"] for each in figures["pages"]}
    assert scores == {"exact": 1, "rough": scores["rough"], "missing": 0, "empty": 0, "tall": 0}
    assert 0.2 < scores["rough"] < 0.95 and figures["score"] == pytest.approx((1 + scores["rough"]) / 5)
    assert [each["name"] for each in figures["errors"]] == ["blank"]
    for line in (
        "missing scores 0",
        "empty scores 0",
        "tall scores 0",
        "predictions: spare",
        "reference blank",
    ):
        assert line in said
    report = summary(tmp_path / "run")
    assert (report["score"], report["episodes"], report["errors"]) == (pytest.approx(figures["score"]), 5, 1)
    assert report["by_dimension"]["text"]["score"]["mean"] == pytest.approx(figures["dimensions"]["text"])
    assert "There is no prediction." in (tmp_path / "run/report.html").read_text()
    for command in "rescore", "export":
        assert "holds no prompts" in web2code(command, tmp_path / "run", "--out", tmp_path / "new").output
    again = web2code("score", references, predictions, "--out", tmp_path / "run")
    assert again.exit_code == 1 and "already exists" in again.output and summary(tmp_path / "run") == report


def test_the_report_shows_the_pages_and_explains_every_zero(tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    names = ["exact_html", "missing_html", "crashed_html", f"{markup}_html"]
    references = write(tmp_path / "designs", **dict.fromkeys(names, TEA), logo_svg=LOGO, blank_html="")
    crashed = f"<script>throw Error('{markup}')</script>"
    one = write(tmp_path / "one", exact_html=TEA, crashed_html=crashed, **{f"{markup}_html": OTHER})
    two = write(tmp_path / "two", exact_html=ROUGH.replace("Arial", "Nowhere"))
    runs, sizes = tmp_path / "runs", ("--viewport", "1280x720", "--viewport", "mobile")
    for each in one, two:
        scored(references, each, *sizes, "--out", runs / f"#{each.name}", code=1)
    assert web2code("report", runs / "#one", runs / "#two", "--out", runs / "both").exit_code == 0
    moved = shutil.move(runs, tmp_path / "moved")

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()

        def read():
            for picture in page.locator("img").all():
                picture.scroll_into_view_if_needed()
            page.wait_for_function("() => [...document.images].every(each => each.naturalWidth)")
            text = page.text_content("body").replace(str(tmp_path), "")
            assert not re.search("turn|overflow|invalid|episode|reward|policy|answer", text, re.I)
            return text

        page.goto((moved / "#one/report.html").as_uri())
        assert "blank: The page renders blank." in read() and str(references) in page.inner_text("#scores")
        assert page.locator(".page h2").all_inner_texts() == ["exact", markup]
        assert page.locator(".page img").count() == 8 and page.locator("#parts .bar").count() == 7
        assert "mobile" in page.inner_text("#by-viewport")
        zeros = {
            row.locator("a").inner_text(): row.inner_text() for row in page.locator("#zeros tr").all()[1:]
        }
        assert "no prediction" in zeros["missing"] and "none of the reference's words" in zeros[markup]
        assert f"blank. A script threw an error: Error: {markup}" in zeros["crashed"]
        page.click("#zeros a >> text=missing")
        assert "There is no prediction." in page.inner_text(":target") and markup in read()

        page.goto((moved / "both/report.html").as_uri())
        assert "gets others instead: Nowhere" in read() and "-0." in page.inner_text("#scores")
        captions = page.locator(".page").first.locator("figcaption").all_inner_texts()
        assert [each.partition(",")[0] for each in captions] == ["reference", "#one", "#two"] * 2


@pytest.mark.parametrize(
    ("first", "second", "sign"),
    [
        ("few/a.html", "many/a.png", "is a picture"),
        ("few", "many", "more predictions"),
        ("model_outputs", "few", "names"),
        ("few/a.html", "refs/a.html", "names"),
        ("many", "few", None),
        ("refs", "many", None),
        ("few/a.html", "many", None),
    ],
)
def test_swapped_arguments_get_a_hint(tmp_path, first, second, sign):
    for folder in "few", "many", "refs", "model_outputs":
        write(tmp_path / folder, a_html="")
    write(tmp_path / "many", b_html="", a_png="")
    hints = [each for each in pair(tmp_path / first, tmp_path / second, ()).notes if "swapped" in each]
    assert [sign in each for each in hints] == [True] * bool(sign)
    with pytest.raises(ConfigError, match="REFERENCES come first"):
        pair(tmp_path / first, write(tmp_path / "shots", a_png=""), ())


def test_a_prediction_cannot_load_its_reference(tmp_path, tea_png):
    copying = "<p>Mine<script>fetch('tea.html').then(r => r.text()).then(t => document.write(t))</script>"
    write(tmp_path, tea_html=TEA, tea_png=tea_png, logo_svg=LOGO, copy_html=copying, other_html=TEA + " ")
    for reference in "tea.html", "tea.png":
        assert scored(tmp_path / reference, tmp_path / "copy.html")[0]["score"] < 0.05
    assert scored(tmp_path / "other.html", tmp_path / "copy.html")[0]["score"] == 1


def test_one_pair_is_printed_by_dimension(tmp_path, tea_png):
    write(tmp_path, tea_png=tea_png, logo_svg=LOGO, mine_html=TEA)
    head, row = map(
        str.split, web2code("score", tmp_path / "tea.png", tmp_path / "mine.html").stdout.splitlines()
    )
    assert head[:4] == ["page", "score", "text", "layout"] and row[0] == "tea" and float(row[1]) > 0.85


def test_a_name_that_the_terminal_cannot_write_does_not_lose_the_table(tmp_path):
    file = str(write(tmp_path, café_html=OTHER) / "café.html")
    result = CliRunner(charset="ascii").invoke(app, ["score", file, file])
    assert result.exit_code == 0 and "caf?  1.000" in result.stdout


def test_pictures_are_found_where_build_finds_them_or_named(tmp_path, tea_png):
    pages = write(tmp_path, tea_png=tea_png) / "tea.png", write(tmp_path / "out", tea_html=TEA) / "tea.html"
    without, said = scored(*pages)
    assert "not found, such as logo.svg" in said
    write(tmp_path / "tea_files", logo_svg=LOGO)
    whole, said = scored(*pages)
    assert whole["score"] > without["score"] and not said


def test_folders_that_share_no_name_are_refused(tmp_path):
    with pytest.raises(ConfigError, match="named like a reference, such as tea"):
        pair(write(tmp_path / "a", tea_html=TEA), write(tmp_path / "b", tea_mine_html=TEA), ())


def test_pictures_are_references_unless_they_belong_to_the_pages(tmp_path):
    shots = write(tmp_path / "shots", a_png="", b_png="", photo_jpg="", **{"a-mobile_png": ""})
    written = write(tmp_path / "written", a_html='<img src="photo.jpg">', a_png="")
    pairing = pair(shots, written, ())
    assert names(pairing) == {"a": "a.html", "b": None} and "photo.jpg" in pairing.notes[0]
    assert len(pairing.jobs[0].reference) == 2
    write(shots, a_html="", c_html="")
    assert pair(shots, written, ()).jobs[0].reference.file.name == "a.html"
    assert names(pair(shots, written, ())) == {"a": "a.html", "c": None}
    assert len(pair(shots, written, (), prefer_screenshots=True).jobs[0].reference) == 2


def test_a_page_may_be_a_folder_and_the_predictions_may_lie_among_the_references(tmp_path):
    write(tmp_path, café_html="", b_html="")
    write(tmp_path / "out/cafe\u0301", index_html="")
    assert names(pair(tmp_path, tmp_path / "out", ())) == {"b": None, "café": "index.html"}
    assert names(pair(tmp_path / "b.html", tmp_path / "out/cafe\u0301", ())) == {"b": "index.html"}
    with pytest.raises(ConfigError, match="both the page"):
        pair(write(tmp_path, B_htm=""), tmp_path / "out", ())
    with pytest.raises(ConfigError, match="no folder"):
        pair(tmp_path, tmp_path / "typo", ())


@pytest.fixture
def pages(tmp_path):
    return write(tmp_path, tea_html=TEA, logo_svg=LOGO, good_html=TEA, rough_html=ROUGH, other_html=OTHER)


def test_agreement_counts_the_pairs_with_a_majority(pages):
    rows = [
        "tea.html;good.html;rough.html;A",
        "tea.html;rough.html;good.html;b",
        "tea.html; good.html; rough.html; b",
        "tea.html;other.html;rough.html;a",
        "tea.html;good.html;other.html;tie",
        "tea.html;good.html;absent.html;",
    ]
    write(
        pages,
        labels_csv="\ufeffMy choices, May\r\n\r\nReference;A;B;Choice\r\n"
        + "\r\n".join(rows)
        + "\r\n;;;\r\n",
    )
    figures, _ = scored("--labels", pages / "labels.csv")
    assert [(each["choice"], each["agrees"]) for each in figures["pairs"]] == [
        ("a", 1),
        ("a", 0),
        ("tie", None),
    ]
    assert (figures["agreement"], figures["undecided"], len(figures["pages"])) == (0.5, 1, 3)
    assert figures["agreement_intervals"]["unanimous"]["mean"] == 0
    # One reference gives no interval, and two that agree give a wide one.
    assert figures["agreement_intervals"]["all"]["low"] is None
    write(
        pages,
        labels_csv="reference,a,b,choice\n"
        + "".join(f"{n}.html,good.html,other.html,a\n" for n in ("tea", "rough")),
    )
    assert "1.000 (0.342 to 1.000) on 2 pairs" in web2code("score", "--labels", pages / "labels.csv").output


def test_a_path_in_the_labels_may_spell_its_accents_either_way(tmp_path):
    write(tmp_path, **{"café_html": "", "the\u0301_html": "", "b_html": ""})
    rows = "reference,a,b,choice\ncafe\u0301.html,thé.html,b.html,a\ncafé.html,the\u0301.html,b.html,a\n"
    [voted] = Labels(write(tmp_path, labels_csv=rows) / "labels.csv", tmp_path, tmp_path, ()).pairs
    assert voted.votes == {"a": 2}


def test_labels_may_be_one_json_array(pages):
    rows = [{"reference": "tea.html", "a": "good.html", "b": "rough.html", "choice": each} for each in "abb"]
    [voted] = Labels(
        write(pages, labels_json=json.dumps(rows, indent=1)) / "labels.json", pages, pages, ()
    ).pairs
    assert voted.votes == {"a": 1, "b": 2}


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_page_is_read_in_its_own_encoding(tmp_path, encoding):
    html = '<!DOCTYPE html><meta charset="{}"><h1>Café Müller’s crème brûlée for 4 €</h1>'
    write(tmp_path, plain_html=html.format("utf-8"), saved_html=html.format(encoding).encode(encoding))
    for one, other in ("plain.html", "saved.html"), ("saved.html", "plain.html"):
        assert scored(tmp_path / one, tmp_path / other)[0]["score"] == 1


def test_design2codes_layout_is_read(pages, tea_png):
    picture = {"bytes": tea_png, "path": "7.png"}
    rows = [
        {"id": 7, "ref_image": picture, "ref_html": "", "model1": "one", "model2": "two"}
        | {"image1": picture, "image2": picture, "html1": a, "html2": b, "win1": one, "win2": two, "tie": tie}
        for a, b, one, two, tie in (
            (TEA, ROUGH, 4, 0, 1),
            (OTHER, ROUGH, 0, 5, 0),
            (TEA, OTHER, 2, 2, 1),
            (OTHER, None, 3, 1, 1),
        )
    ]
    write_table(pa.Table.from_pylist(rows), pages / "train.parquet")
    output = web2code("score", "--labels", pages / "train.parquet", "--out", pages / "run").output
    assert "on 3 pairs" in output and "On the 1 whose votes are all alike: 1.000" in output
    assert "two for 7 scores 0" in output and summary(pages / "run")["episodes"] == 4
    assert "7 (two)</a>" in (pages / "run/report.html").read_text()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "line 1: it must name the columns"),
        ("reference,a,b,choice\n", "no choices"),
        ("reference,a,b,choice\ntea.html,good.html,rough.html,left", "line 2: choice"),
        ("reference,a,b,choice\ntea.html,good.html,typo.html,a", "line 2: there is no file"),
        ("reference,a,b,choice\ntea.html,good.html,./good.html,a", "the same file"),
        ("reference,a,b,choice\ntea.html,good.html,rough.html,a,b", "more cells"),
        ("ref_html,html1,html2,win1,win2,tie\n<p>a,<p>b,<p>c,1,-1,0", "line 2: win2"),
        ('{"html1": "", "html2": "", "win1": 1, "win2": 0, "tie": 0}', "neither a picture"),
        ('[{"reference": "tea.html"},]', "not a JSON array"),
        ('[{"reference": "tea.html"}]', "row 1: it must name"),
        ("reference,a,b,choice".encode("utf-16"), "UTF-8"),
    ],
)
def test_wrong_labels_are_explained(pages, text, said):
    result = web2code("score", "--labels", write(pages, labels_csv=text) / "labels.csv")
    assert result.exit_code == 1 and said in result.output


PIECES = [
    "reference,a,b,choice\n",
    "ref_html,html1,html2,win1,win2,tie\n",
    "a.html",
    "b.html",
    *',;\n\r"\0{}[]a1~',
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_table_is_read_or_refused(tmp_path_factory, text):
    folder = write(tmp_path_factory.getbasetemp() / "tables", a_html="", b_html="", labels_csv=text)
    try:
        assert Labels(folder / "labels.csv", folder, folder, ()).pairs
    except ConfigError as error:
        assert "labels.csv" in str(error)
