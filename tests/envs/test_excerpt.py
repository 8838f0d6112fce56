import pytest

from web2code_gym.envs.excerpt import GAP


@pytest.mark.parametrize("most", [200, 1500])
def test_an_excerpt_is_verbatim_parts_in_order_within_its_size(make, most):
    env = make(excerpt=most)
    seen, _ = env.reset(seed=0)
    assert seen in env.observation_space and 0 < len(seen["excerpt"]) <= most < len(seen["html"])
    at = 0
    for part in seen["excerpt"].split(GAP):
        at = seen["html"].index(part, at) + len(part)
    assert env.step(env.unwrapped.oracle_action())[1] == 1


def test_it_shows_most_of_what_must_change(make):
    env, shown = make(excerpt=1500), []
    for task in range(4):
        seen, _ = env.reset(options={"task": task})
        state = env.unwrapped.state()
        quotes = (seen["html"][max(0, start - 6) : end + 1] for start, end, _ in state.repairs(state.current))
        shown += (quote.strip() in seen["excerpt"] for quote in quotes)
    assert sum(shown) >= 0.7 * len(shown)


def test_a_page_that_fits_is_shown_whole(make):
    seen, _ = make(excerpt=10**6).reset(seed=0)
    assert seen["excerpt"] == seen["html"]
