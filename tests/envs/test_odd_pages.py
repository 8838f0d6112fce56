"""Valid markup that few people write, and that a policy will try sooner or later."""

from web2code_gym.workspace.blocks import format_block

STYLES = [
    "* { scale: 1e38 }",
    "html { display: none }",
    "html { writing-mode: vertical-rl; direction: rtl }",
    "* { color: oklch(none 9 none / none); background: color(display-p3 9 -9 1e30 / 1e-9) }",
    "* { font-size: 1e-6px !important; border-radius: calc(5% + 1e20px) / 3% }",
    "*::before { content: '\\1F600\\D800' counter(x) } *::first-letter { float: left }",
    "* { display: list-item; list-style: 'ß' inside; text-transform: uppercase }",
]
MARKUP = [
    f"<div><template shadowrootmode=closed></template>{'<s>x</s>' * 50}</div><style>s {{ top: 0 }}</style>",
    "<math><mi>x</math><svg><foreignObject width=90 height=90><p>İ😀</svg>",
    "<dialog open>a</dialog><textarea>😀\n</textarea><input value=😀 type=password><plaintext>",
]


def test_each_is_scored_and_followed_by_an_observation(make):
    env = make(reward="guarded", excerpt=200)
    for added in [*(f"<style>{each}</style>" for each in STYLES), *MARKUP]:
        env.reset(seed=0)
        seen, reward, _, _, info = env.step(format_block("</body>", f"{added}</body>"))
        assert info["applied"] and -1 <= reward <= 0 <= info["score"] < 1, added
        assert seen in env.observation_space and len(seen["excerpt"]) <= 200, added
