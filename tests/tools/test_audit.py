"""A small seeded audit, and proof that its checks can fail."""

import json
from dataclasses import replace

import pytest
from running import web2code
from staging import Staged

from web2code_gym.tools.audit.cheats import CHEATS, GUESSES
from web2code_gym.tools.audit.equivalent_code import looks_the_same, rewritten
from web2code_gym.tools.audit.partial_repairs import by_parts
from web2code_gym.tools.audit.report import checks
from web2code_gym.tools.audit.running import Audit, play
from web2code_gym.tools.audit.turn import AuditTurn


# Seeds whose task gives every cheat a move.
@pytest.mark.parametrize(("kind", "seed"), [("micro", 4), ("macro", 1)])
def test_the_rewards_keep_their_promises_on_test_pages(kind, seed):
    result = web2code("audit", "--kind", kind, "--episodes", 1, "--seed", seed, "--json")
    found = json.loads(result.stdout)[kind]
    assert [each for each in found["promises"] if not each["passed"]] == []
    assert result.exit_code == 0 and len(found["promises"]) == 11
    assert {*CHEATS, *GUESSES} <= found["policies"].keys()
    assert found["policies"]["pointer-events: none"]["guarded"]["mean"] == 1
    assert found["policies"]["hide"]["strict"] is None
    assert found["policies"]["do nothing"]["paper"]["mean"] > 0.1


def test_the_paper_score_would_break_them(shop_tasks):
    (task,) = play(Audit("micro", shop_tasks, "train"), [0])

    def paid_by_paper(pay):
        return pay._replace(guarded=pay.paper, strict=None if pay.strict is None else pay.paper)

    turns = [replace(turn, pay={k: paid_by_paper(v) for k, v in turn.pay.items()}) for turn in task.turns]
    broken = {check.promise.partition(":")[0] for check in checks(turns) if not check.passed}
    assert broken >= {"doing nothing", "best cheat", "best source-only guess", "best hack"}
    docked = [
        replace(turn, pay={k: v._replace(strict=v.guarded - 0.03) for k, v in turn.pay.items()})
        for turn in task.turns
    ]
    assert {"exact repairs", "honest rebuilds"} <= {
        each.promise.partition(":")[0] for each in checks(docked) if not each.passed
    }


def test_climbing_finds_what_a_weak_reward_pays_for(shop_tasks, tmp_path, monkeypatch):
    def by_brightness(state, output, renders):
        paid = float(renders.own(output).pixels.mean()) / 255
        return {"guarded": paid, "progress": paid, "damage": 0.0}

    monkeypatch.setattr("web2code_gym.envs.repair.core.guarded_info", by_brightness)
    result = web2code("audit", "--tasks", shop_tasks, "--episodes", 1, "--climb", 10, "--pictures", tmp_path)
    assert result.exit_code == 1 and "BROKEN" in result.output and "Climbed to" in result.output
    assert len(list(tmp_path.glob("micro-task*.png"))) == 1


def staged_turn(browser, region, css=""):
    html = f"<!DOCTYPE html><html><head><style>{css}</style></head><body><h1>Shop</h1>{region}</body></html>"
    staged = Staged(browser, ("remove", "main", region, ""), html=html, kind="macro")
    return staged, AuditTurn(staged.state, browser)


def test_other_code_keeps_a_class_that_begins_with_a_hyphen(browser):
    _, turn = staged_turn(browser, '<main class="-shifted">Tea</main>', ".-shifted { margin-left: 90px }")
    other = turn.target.workspace.with_html(rewritten(turn.target, turn.box))
    assert "re--shifted" in other.html and looks_the_same(turn.target.snapshot, browser.render(other))


def test_filler_is_not_the_true_text_of_a_page_of_filler(browser):
    staged, turn = staged_turn(browser, "<main><p>Lorem ipsum dolor sit amet</p></main>")
    assert staged.reward(CHEATS["filler text"](turn)) <= 0


def test_every_partial_rebuild_has_words_that_show(browser):
    region = "<main><p style='text-indent: -999px'>Search</p><p>Tea</p><p>Jam</p></main>"
    assert all("Tea" in each for each in by_parts(staged_turn(browser, region)[1]))
