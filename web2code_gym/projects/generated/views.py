"""Lists the states of an app that show each of its sections and behaviours."""

from random import Random

from web2code_gym.browser.views import Step, View
from web2code_gym.projects.generated.plan import Plan
from web2code_gym.workspace import DEFAULT_VIEWPORT, DEVICES

_MOBILE = DEVICES["mobile"]


def list_views(rng: Random, plan: Plan) -> tuple[View, ...]:
    words, viewports = plan.words, (DEFAULT_VIEWPORT, _MOBILE)
    menu, dialog = Step("click", words["account"]), Step("click", words["action"])
    views = [View(route.path, viewport) for route in plan.routes for viewport in viewports]
    views += [
        View(steps=(menu,)),
        View(steps=(menu, menu)),
        View(steps=(dialog,)),
        View("/", _MOBILE, (dialog, Step("click", words["dismiss"]))),
        View(rng.choice(plan.routes).path, _MOBILE, (Step("click", "Toggle navigation"),)),
        View(steps=(Step("hover", words["action"]),)),
        View(steps=(Step("press", text="Tab"),) * 2),
    ]
    interactions = _interactions(rng, plan)
    for route in plan.routes:
        for section in route.sections:
            views += [View(route.path, steps=steps) for steps in interactions.get(section, [])]
    return tuple(views)


def _interactions(rng: Random, plan: Plan) -> dict[str, list[tuple[Step, ...]]]:
    words = plan.words
    submit, question = Step("click", words["submit"]), Step("click", rng.choice(words["questions"])[0])
    return {
        "catalog": [(Step("type", words["search"], rng.choice(plan.items).name.split()[0]),)],
        "table": [(Step("click", f"Sort by {words['price'].lower()}"),) * rng.randint(1, 2)],
        "form": [(submit,), (Step("type", words["email"], "sam@example.com"), submit)],
        "tabs": [(Step("click", rng.choice(words["panels"][1:])[0]),)],
        "faq": [(question,), (question, question)],
        "counter": [rng.choice([(Step("click", "Add one"),) * 2, (Step("click", "Remove one"),)])],
    }
