"""Index -> plan -> files."""

from web2code_gym.pages.generator.plan import plan_page
from web2code_gym.pages.generator.render import render
from web2code_gym.pages.page import Page, Split

MAX_HTML_BYTES = 30_000


def generate_page(index: int, split: Split = "train") -> Page:
    """The same page in every process. `train` is endless; `test` has `TEST_PAGES` pages."""
    plan = plan_page(index, split)
    workspace = render(plan)
    while len(workspace.html.encode()) > MAX_HTML_BYTES:
        plan = plan.shortened()
        workspace = render(plan)
    return Page(plan.name, plan.domain, workspace)
