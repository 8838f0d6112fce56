import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from web2code_gym.envs.discrete.menu import Menu
from web2code_gym.envs.game import SabotageGame
from web2code_gym.workspace import write_patch


@pytest.fixture
def game(shop_tasks):
    made = []
    yield lambda **settings: made.append(SabotageGame(tasks=shop_tasks, **settings)) or made[-1]
    for each in made:
        each.close()


def test_it_passes_pettingzoos_own_tests(game):
    api_test(game(tries=2), num_cycles=4)
    seed_test(lambda: game(tries=2), num_cycles=4)


@pytest.mark.parametrize(("mended", "pay"), [(0, 0), (1, 0.75), (2, 1), (4, 0)])
def test_the_saboteur_is_paid_for_what_is_mended_only_sometimes(game, monkeypatch, mended, pay):
    env = game(budget=1)
    env.reset(seed=0)
    env.step(env.observe("saboteur")["offered"].argmax())
    state = env._state
    answers = iter([write_patch(state.current.html, state.repairs(state.current))] * mended + [""] * 4)
    monkeypatch.setattr(Menu, "patch", lambda *_: next(answers))
    for _ in range(4):
        assert env.agent_selection == "repairer" and not env.terminations["repairer"]
        env.step(0)
    assert all(env.terminations.values()) and env.rewards["saboteur"] == pay


def test_the_budget_bounds_the_defects_and_a_dud_costs(game):
    env = game(budget=2)
    env.reset(seed=0)
    first = np.flatnonzero(env.observe("saboteur")["offered"])[0]
    env.step(first)
    assert env.rewards["saboteur"] == 0 and not env.observe("saboteur")["offered"][first]
    env.step(first)
    assert env.rewards["saboteur"] == -0.1 and env.agent_selection == "repairer"
    assert len(env.infos["saboteur"]["operators"]) == 1
