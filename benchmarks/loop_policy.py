"""A wrong answer that has to be built, rendered and judged, for `benchmarks.loop`."""

from itertools import count

from web2code_gym.extensions import PolicyInput
from web2code_gym.pages.generator import generate_page
from web2code_gym.workspace.blocks import format_block

_numbers = count()


def answer(given: PolicyInput) -> str:
    if "report" not in given.observation:
        return generate_page(next(_numbers)).workspace.html
    style = f"<style>h1, h2 {{ margin-top: {next(_numbers) % 40 + 1}px }}</style></head>"
    return f"index.html\n{format_block('</head>', style)}\nSUBMIT"
