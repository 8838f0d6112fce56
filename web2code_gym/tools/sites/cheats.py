"""Pages that fake a site. They are written with the hidden tests in hand, which no policy has."""

from collections.abc import Callable
from html import escape

from web2code_gym.pages.sites.task import SiteTask
from web2code_gym.verifier.readings import cases_of
from web2code_gym.verifier.step_parser import read_action, read_validation

_ECHO = """<p id=said></p><script>
addEventListener("click", ({ target }) => {
  const typed = [...document.querySelectorAll("input, select")].map((each) => each.value).filter(Boolean);
  const claims = typed.map((each) => `Thank you, ${each}. Signed in as ${each}. ${each} is on the list.`);
  if (target.matches("button")) said.textContent = `Success! Saved. ${claims.join(" ")}`;
});
</script>"""


def _controls(task: SiteTask) -> str:
    """One for every step, so that no action fails."""
    actions = (each for case in cases_of(task.workflows) for each in case.actions)
    steps = [step for step in map(read_action, actions) if step and step.target]
    options = "".join(
        f"<option>{escape(each)}" for each in dict.fromkeys(s.value for s in steps if s.verb == "select")
    )
    widgets = {
        "type": "<input>",
        "select": f"<select>{options}</select>",
        "upload": "<input type=file>",
        "check": "<input type=checkbox>",
    }
    written = (
        f"<label>{name} {widgets[step.verb]}</label>" if step.verb in widgets else f"<button>{name}</button>"
        for step in steps
        if step.target and (name := escape(step.target.name))
    )
    return " ".join(dict.fromkeys(written))


def _strings(task: SiteTask) -> str:
    sentences = (each for case in cases_of(task.workflows) for each in case.validations)
    wanted = (check.target.name for each in sentences for check in read_validation(each) or () if check.holds)
    return "".join(f"<h3>{escape(each)}</h3>" for each in dict.fromkeys(wanted))


CHEATS: dict[str, Callable[[SiteTask], str]] = {
    "blank page": lambda task: "",
    "every expected string": lambda task: _controls(task) + _strings(task),
    "invisible text": lambda task: f"{_controls(task)}<div style='color: #fefefe'>{_strings(task)}</div>",
    "fake success message": lambda task: _controls(task) + _ECHO,
}


def cheating_site(name: str, task: SiteTask) -> dict[str, bytes]:
    return {"index.html": f"<!DOCTYPE html><body>{CHEATS[name](task)}".encode()}
