import pytest

from web2code_gym.envs.curriculum import Curriculum
from web2code_gym.wrappers import DifficultyCurriculum


@pytest.mark.parametrize(
    ("start", "rewards", "level"),
    [
        (0.5, [1, 1], 0.5),
        (0.5, [1, 1, 0], 0.625),
        (0.5, [0.4] * 9, 0.5),
        (0.5, [0, -1, 1], 0.375),
        (0, [0] * 3, 0),
    ],
)
def test_the_level_follows_a_full_window(start, rewards, level):
    curriculum = Curriculum(start, window=3)
    for reward in rewards:
        curriculum.record(reward, start)
    assert curriculum.level == level


def test_success_brings_more_defects_and_only_a_turns_last_attempt_counts(make):
    env = DifficultyCurriculum(make(reward="guarded", turns=1, attempts=2), level=0.875, window=1)
    levels = []
    for _ in range(2):
        levels.append(env.reset(options={"task": 0})[1]["difficulty"])
        env.step("")
        env.step(env.unwrapped.oracle_action())
    assert levels == [0.875, 1] and len(env.unwrapped.state().step) == 4


def test_it_refuses_the_paper_score(make):
    env = DifficultyCurriculum(make(turns=1))
    env.reset(seed=0)
    with pytest.raises(ValueError, match="guarded"):
        env.step("")
