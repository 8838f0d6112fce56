"""Index -> plan -> index.html and its assets."""

from dataclasses import replace
from random import Random
from xml.etree import ElementTree

from web2code_gym.pages.generator.artwork import Artwork
from web2code_gym.pages.generator.idioms import apply_idiom
from web2code_gym.pages.generator.markup import write_markup
from web2code_gym.pages.generator.plan import Plan, plan_page
from web2code_gym.pages.generator.random_values import redrawn_value
from web2code_gym.pages.generator.random_words import redrawn_text
from web2code_gym.pages.generator.resources import template
from web2code_gym.pages.generator.stylesheet import Rule, load_rules, mirrored, write_rules
from web2code_gym.pages.page import Page, Split
from web2code_gym.seeding import seeded
from web2code_gym.workspace import Workspace

MAX_HTML_BYTES = 30_000


def generate_page(index: int, split: Split = "train", *, varied: bool = False) -> Page:
    """The same page in every process. `train` is endless; `test` has `TEST_PAGES` pages.

    A `varied` page has the same structure, with random words and values.
    """
    plan = plan_page(index, split)
    if varied:
        # With a utility class or a variable, one use would give another away.
        plan = replace(plan, idiom=replace(plan.idiom, utilities=False, variables=False))
    workspace = render(plan, varied)
    while len(workspace.html.encode()) > MAX_HTML_BYTES:
        plan = plan.shortened()
        workspace = render(plan, varied)
    return Page(plan.name, plan.domain, workspace)


def render(plan: Plan, varied: bool = False) -> Workspace:
    art = Artwork(seeded("artwork", plan.name), plan.theme)
    markup = template(f"shells/{plan.shell.name}.html").render(
        plan=plan, site=plan.site, art=art, rng=seeded("markup", plan.name)
    )
    root = ElementTree.fromstring(markup)

    kinds = dict.fromkeys(section.kind for section in plan.sections)
    sheets = [
        "styles/base.css",
        "styles/chrome.css",
        f"shells/{plan.shell.name}.css",
        "styles/parts.css",
        *(f"components/{kind}.css" for kind in kinds),
        "styles/helpers.css",
    ]
    rules = [rule for sheet in sheets for rule in load_rules(sheet)]
    rules = apply_idiom(plan.idiom, root, rules, plan.theme)
    if varied:
        rules = _varied(root, rules, seeded("varied", plan.name))
    if plan.right_to_left:
        rules = [mirrored(rule) for rule in rules]
    return Workspace.of_page(write_markup(root, write_rules(rules)), art.files)


def _varied(root: ElementTree.Element, rules: list[Rule], rng: Random) -> list[Rule]:
    """Rewrites the tree in place."""
    for element in root.iter():
        element.text, element.tail = (redrawn_text(each or "", rng) for each in (element.text, element.tail))
        if placeholder := element.get("placeholder"):
            element.set("placeholder", redrawn_text(placeholder, rng))
    return [
        rule._replace(
            declarations={name: redrawn_value(name, value, rng) for name, value in rule.declarations.items()}
        )
        for rule in rules
    ]
