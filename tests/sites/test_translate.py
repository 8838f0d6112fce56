"""`web2code translate` and `web2code coverage`. A scripted model is wrong in each way that it can be."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from running import web2code
from sites import club
from sites.small import PAGES

from web2code_gym import TaskSetError
from web2code_gym.pages.sites.folders import read_task, write_task
from web2code_gym.tools.sites.translating import translate
from web2code_gym.verifier.readings import Reader
from web2code_gym.workspace import Workspace

RELEASED = Path(__file__).parents[1] / "released/v1"
GO, GOOD = "Find your way over to what it costs us", "Adults pay more than juniors"
ANSWERS = {
    GO: 'Click the "Fees" link',
    GOOD: '- The page displays "$120"\n- The page displays "$60"',
    "Guests pay less than adults": 'The page displays "$5"',
    "The club is more than a name": 'The page displays "Weir Club"',
    "The page is less than empty": 'The page does not display "Lorem"',
    "The fees fade in": "NONE",
    "The fees are aligned": "They look aligned to me.",
}


@pytest.fixture(scope="module")
def task(verifier):
    cases = club.CASES | {"fees": ([GO], [GOOD])}
    doubtful = list(ANSWERS)[2:]
    return club.task(verifier, cases | {"table": ([], doubtful[:1]), "terms": ([], doubtful[1:])})


def model(server, answers=ANSWERS):
    def answer(request):
        asked = json.dumps(request["messages"][0]).partition("with the same meaning")[2]
        return next(rules for sentence, rules in answers.items() if sentence in asked)

    return server.playing(answer)


def test_translations_that_the_solution_bears_out_are_kept_and_used(task, server, tmp_path):
    write_task(task, folder := tmp_path / "frontend/club")
    before = json.loads(web2code("coverage", tmp_path, "--json").stdout)
    assert (before["cases"], before["decided"], before["tasks"][0]["unread_actions"]) == (12, 4, [GO])

    said = web2code("translate", tmp_path, "--model", "scripted", "--base-url", model(server).base_url).output
    written = json.loads((folder / "translations.json").read_bytes())
    assert "10 of 12 cases, and 4 before" in said and server.url not in json.dumps(written)
    assert written["validations"] == {
        GOOD: {
            "rules": ['The page displays "$120"', 'The page displays "$60"'],
            "model": "scripted",
            "checked_against": "solution",
        }
    }
    reasons = [written["rejected"][each]["reason"] for each in list(ANSWERS)[2:]]
    wanted = ["solution does not pass", "menu", "menu", "can't say it", "none of the forms"]
    assert all(words in reason for words, reason in zip(wanted, reasons, strict=True))
    assert "unread validation: The fees fade in" in web2code("coverage", folder).output

    Workspace(club.site(table="")).write_to(site := tmp_path / "site")
    cases = json.loads(web2code("verify", folder, site, "--json").stdout)["cases"]
    assert [each["verdict"] for each in cases[4:7]] == ["fail", "undecided", "undecided"]


def test_without_a_solution_they_are_held_against_the_prototypes(task, verifier, server, monkeypatch):
    # Spares the test OCR. The words are the same.
    words = verifier.prototype_words(task)
    monkeypatch.setattr(verifier, "prototype_words", lambda task: words)
    found = translate(
        verifier, replace(task, solution={}), model(server, ANSWERS | {GO: 'Click the "Tariff" link'})
    )
    assert found.validations.keys() == {GOOD} and found.validations[GOOD].checked_against == "prototypes"
    assert found.rejected[GO].reason == 'No prototype shows "Tariff".'
    assert found.rejected["Guests pay less than adults"].reason == 'The prototype fees lacks "$5".'


def test_a_translation_that_held_before_the_actions_tests_nothing(verifier, server):
    cases = dict(list(club.CASES.items())[:8]) | {"more": (["Scroll down"], [GOOD])}
    found = translate(
        verifier, club.task(verifier, cases), model(server, {GOOD: 'The page displays "Reserve"'})
    )
    assert "holds before" in found.rejected[GOOD].reason and not found.validations


@pytest.mark.parametrize(
    ("content", "error"),
    [
        ({"version": 2}, "version"),
        ({"validation": {}}, "Did you mean 'validations'"),
        ({"validations": {GOOD: {"rules": []}}}, "at least 1"),
        ({"validations": {GOOD: {"rules": ["It is nicer than before"]}}}, "can't read"),
        ({"actions": {GOOD: {"rules": ["key enter"]}}}, "don't have"),
    ],
)
def test_a_slip_in_the_file_is_named(task, content, error):
    with pytest.raises(TaskSetError, match=f"translations.json of club.*{error}"):
        Reader.of(replace(task, translations=json.dumps(content).encode()))


def test_the_stored_file_opens_and_a_resume_notices_it(tmp_path):
    folder = shutil.copytree(RELEASED / "tea", tmp_path / "tea")
    run = "eval", "Vision2Web-L2-v0", "--tasks", folder, "--policy", "oracle", "--out", tmp_path / "run"
    assert web2code(*run, "--episodes", 1).exit_code == 0
    shutil.copy(RELEASED / "translations.json", folder)
    assert Reader.of(read_task(folder)).translations.validations
    refused = web2code(*run, "--episodes", 2)
    assert refused.exit_code == 1 and "tasks" in refused.output


def test_a_folder_without_tasks_is_refused(tmp_path):
    Workspace(PAGES).write_to(tmp_path)
    assert "holds no task" in web2code("coverage", tmp_path).output
