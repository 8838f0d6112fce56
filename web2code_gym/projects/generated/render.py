"""Renders a plan as a stack's files. The templates draw their own sizes with `pick`."""

import json
from functools import cache
from pathlib import Path
from random import Random

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from web2code_gym.projects.generated.plan import Plan

_TEMPLATES = Path(__file__).with_name("templates")
# JSX and Vue both use double braces.
_JINJA = Environment(
    loader=FileSystemLoader(_TEMPLATES),
    variable_start_string="[[",
    variable_end_string="]]",
    block_start_string="[%",
    block_end_string="%]",
    comment_start_string="[#",
    comment_end_string="#]",
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
_COMPONENTS = {
    "hero": "Hero",
    "catalog": "Catalog",
    "table": "PriceTable",
    "form": "SignupForm",
    "stats": "Stats",
    "tabs": "Tabs",
    "faq": "Faq",
    "counter": "Estimate",
}
_JINJA.filters |= {"js": json.dumps, "component": _COMPONENTS.__getitem__}


def render_files(rng: Random, plan: Plan) -> dict[str, bytes]:
    """A template named `PAGE` is rendered once for each route."""
    context = vars(plan) | plan.tokens._asdict() | {"sections": plan.sections}
    context["pick"] = lambda *choices: rng.choice(choices)
    unused = {name for section, name in _COMPONENTS.items() if section not in plan.sections}
    files = {}
    for template in _templates_of(plan.stack):
        path = template.partition("/")[2]
        if Path(path).name.partition(".")[0] in unused:
            continue
        for route in plan.routes if "PAGE" in path else plan.routes[:1]:
            page = (route.path[1:].removesuffix(".html") or "index") if plan.stack == "plain" else route.label
            text = _JINJA.get_template(template).render(context, route=route)
            files[path.replace("PAGE", page)] = f"{text.rstrip()}\n".encode()
    return dict(sorted(files.items()))


@cache
def _templates_of(stack: str) -> list[str]:
    folders = (f"{stack}/",) if stack == "plain" else (f"{stack}/", "vite/")
    return [name for name in _JINJA.list_templates() if name.startswith(folders)]
