import pytest

from web2code_gym.envs.excerpt import GAP
from web2code_gym.workspace.blocks import format_block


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


def test_elements_that_a_shadow_tree_leaves_out_do_no_harm(make):
    env = make(excerpt=200)
    env.reset(seed=0)
    host = f"<div><template shadowrootmode=closed></template>{'<s>unseen</s>' * 50}</div>"
    seen, *_, info = env.step(format_block("</body>", f"<style>s {{ color: red }}</style>{host}</body>"))
    assert info["applied"] and 0 < len(seen["excerpt"]) <= 200
