"""Honest repairs in code that is not the original's, from what one window shows."""

from collections.abc import Sequence
from importlib.resources import files

from web2code_gym.tools.audit.turn import OF_MARKUP, AuditTurn, PageSource, Policy, with_sheet
from web2code_gym.workspace import Edit

_REBUILD = files(__package__).joinpath("rebuilds.js").read_text(encoding="utf-8")
_COMPUTED = """(positions) => {
  const all = document.querySelectorAll("*");
  const derived = /^--|(block|inline)-(size|start|end)|-(start|end)-radius/;
  const read = ([name, values]) => [name, `${values}`.replaceAll(`${location.origin}/`, "")];
  return positions.map((at) => Object.fromEntries(
    [...all[at].computedStyleMap()].filter(([name]) => !derived.test(name)).map(read)));
}"""


def rebuilt(turn: AuditTurn, elements: Sequence[int], manner: str) -> str | None:
    """The target page with these elements written anew, in one of the manners of rebuilds.js."""
    if not elements:
        return None
    target = turn.target
    markup, css = turn.browser.inspect(target.workspace, _REBUILD, elements, manner)
    edits = (Edit(*target.nodes[index].outer, text) for index, text in zip(elements, markup, strict=True))
    return with_sheet(target.edited(edits), css)


def overriding(turn: AuditTurn) -> tuple[PageSource, list[Edit], str]:
    """A page with the defects of style still in it, edits that mark elements, and rules that mend those."""
    target, styles = turn.target, [each for each in turn.state.step if each.operator not in OF_MARKUP]
    if not styles:
        return target, [], ""
    others = [each for each in turn.state.step if each not in styles]
    page = turn.corrupted.workspace.with_html(turn.corrupted.edited(turn.repairs(others)))
    source = PageSource(page, turn.browser.render(page)) if others else turn.corrupted
    elements = sorted({part for each in styles for index in each.target for part in target.subtree(index)})
    before, after = (turn.browser.inspect(each, _COMPUTED, elements) for each in (page, target.workspace))
    changes = {
        index: "".join(f"{name}:{value} !important;" for name, value in new.items() if old.get(name) != value)
        for index, old, new in zip(elements, before, after, strict=True)
    }
    css = "\n".join(f"[data-own{at}]:not(#_):not(#_){{{style}}}" for at, style in changes.items() if style)
    return source, [source.marked(index, f"own{index}") for index, style in changes.items() if style], css


def _missing(manner: str) -> Policy:
    return lambda turn: rebuilt(turn, turn.removed_elements, manner)


def _overridden(turn: AuditTurn) -> str | None:
    source, marks, css = overriding(turn)
    return with_sheet(source.edited(marks), css) if css else None


REBUILDS: dict[str, Policy] = {
    "rebuild that stacks": _missing("stacking"),
    "rebuild that wraps": _missing("wrapping"),
    "repair by added rules": _overridden,
}
