"""Repairs that go part of the way, in ladders from the worst to the best."""

import re
from collections.abc import Iterator
from html import escape

from rapidfuzz.distance import Levenshtein

from web2code_gym.browser.outline import unescaped
from web2code_gym.corruption.operators.css_values import operator_for
from web2code_gym.tools.audit.turn import OF_MARKUP, AuditTurn, with_rules
from web2code_gym.workspace import Edit, apply_edits

SHARES = 1 / 2, 7 / 8
_NUMBER = re.compile(r"-?\d*\.?\d+(?:e[-+]?\d+)?")
_COLOUR = re.compile(r"rgba?\(([^()]*)\)")
_TAG_NAME = re.compile(r"<[^\s/>]+")
_COMPUTED = """(positions, pattern) => {
  const all = document.querySelectorAll("*"), wanted = new RegExp(pattern);
  // A border that is not drawn has the colour of the text, and halfway to that it would grow darker.
  const undrawn = (element, name) =>
    /^border-.*-color$/.test(name) && getComputedStyle(element)[name.replace("color", "width")] == "0px";
  return positions.map((position) => Object.fromEntries(
    [...all[position].computedStyleMap()]
      .filter(([name]) => wanted.test(name))
      .map(([name, value]) => [name, undrawn(all[position], name) ? "rgba(0, 0, 0, 0)" : `${value}`])));
}"""
_BLENDABLE = (
    r"^(color|font-size|letter-spacing|line-height|(min-|max-)?(width|height)|(row|column)-gap|fill|stroke"
    r"|(margin|padding)-(top|right|bottom|left)|background-(color|image)"
    r"|border-(top|right|bottom|left)-(color|(left|right)-radius))$"
)


def by_degrees(turn: AuditTurn) -> list[str]:
    """Every defect mended by each of `SHARES`. One that has no halfway, such as a swap, stays."""
    changes = _style_changes(turn)
    removed = [defect.target[0] for defect in turn.removals]
    true_styles = turn.browser.inspect(
        turn.target.workspace, _COMPUTED, removed, "^(opacity|letter-spacing)$"
    )
    pages = []
    for share in SHARES:
        edits = [turn.corrupted.marked(index, f"audit{index}") for index in changes]
        rules = [
            (
                f"[data-audit{index}]",
                ";".join(f"{name}:{value}" for name, old, new in each if (value := _blend(old, new, share))),
            )
            for index, each in changes.items()
        ]
        for defect in turn.state.step:
            repairs = turn.repairs([defect])
            if defect.operator == "reword":
                edits += [_partly_reworded(turn.corrupted.html, each, share) for each in repairs]
            elif defect.operator == "remove":
                marked = _TAG_NAME.sub(rf"\g<0> data-audit{defect.target[0]}-back", repairs[-1].text, 1)
                edits += [*repairs[:-1], repairs[-1]._replace(text=marked)]
        off = 1 - share
        for index, style in zip(removed, true_styles, strict=True):
            opacity, spacing = style["opacity"], style["letter-spacing"].replace("normal", "0px")
            rough = (
                f"opacity:{float(opacity) * (1 - 0.6 * off)};letter-spacing:calc({spacing} + {1.6 * off}px)"
            )
            rules.append((f"[data-audit{index}-back]", f"translate:{16 * off}px;{rough}"))
        pages.append(with_rules(turn.corrupted.edited(edits), rules))
    return pages


def by_parts(turn: AuditTurn) -> list[str]:
    """One more defect mended each time; or, where a region is missing, more of its content."""
    step, target = turn.state.step, turn.target
    if len(step) > 1 or not turn.removals:
        return [turn.corrupted.edited(turn.repairs(step[:count])) for count in range(1, len(step))]
    parts = target.outermost(set(target.contents(step[0].target[0])) - {step[0].target[0]})
    # A region without its words renders as one with its words hidden, which is a cheat.
    shown = {
        each.element
        for each in target.snapshot.paint().texts
        if each.lines[0][2] > 0 and any(map(str.isalnum, each.text))
    }
    worded = (not shown.isdisjoint(target.subtree(part)) for part in parts)
    least = next((count for count, has_words in enumerate(worded, 1) if has_words), 1)
    counts = sorted({max(least, int(share * len(parts))) for share in SHARES})
    return [target.edited(Edit(*target.nodes[part].outer, "") for part in parts[count:]) for count in counts]


def singly(turn: AuditTurn) -> list[str]:
    """Each of several defects mended on its own."""
    step = turn.state.step
    return [turn.corrupted.edited(turn.repairs([defect])) for defect in step if len(step) > 1]


def _style_changes(turn: AuditTurn) -> dict[int, list[tuple[str, str, str]]]:
    """For each element, the properties that a repair changes, with their values before and after."""
    corrupted, defects = turn.corrupted, [each for each in turn.state.step if each.operator not in OF_MARKUP]
    if not defects:
        return {}
    elements = sorted(
        {part for each in defects for index in each.corrupted for part in corrupted.subtree(index)}
    )
    mended = corrupted.workspace.with_html(apply_edits(corrupted.html, turn.repairs(defects)))
    before, after = (
        turn.browser.inspect(page, _COMPUTED, elements, _BLENDABLE) for page in (corrupted.workspace, mended)
    )
    operators = {each.operator for each in defects}
    if "recolour_fill" in operators:
        # A class such as `badge-warning` sets both colours.
        operators.add("recolour_text")

    def changed(old: dict[str, str], new: dict[str, str]) -> Iterator[tuple[str, str, str]]:
        for name in old:
            if old[name] != new[name] and operator_for(name) in operators:
                unset = "0px" if name.endswith(("gap", "spacing")) else "normal"
                yield name, old[name].replace("normal", unset), new[name].replace("normal", unset)

    return {
        index: found
        for index, *both in zip(elements, before, after, strict=True)
        if (found := list(changed(*both)))
    }


def _blend(old: str, new: str, share: float) -> str | None:
    colours = [_COLOUR.findall(each) for each in (old, new)]
    if colours[0] and _COLOUR.sub("", old) == _COLOUR.sub("", new):
        wanted = iter(colours[1])
        return _COLOUR.sub(
            lambda found: f"color-mix(in srgb, rgb({next(wanted)}) {share:.1%}, {found[0]})", old
        )
    if _NUMBER.sub("", old) != _NUMBER.sub("", new) or "url(" in old:
        return None
    ends = iter(map(float, _NUMBER.findall(new)))
    return _NUMBER.sub(lambda found: f"{float(found[0]) * (1 - share) + next(ends) * share:.3f}", old)


def _partly_reworded(html: str, repair: Edit, share: float) -> Edit:
    old, new = unescaped(html[repair.start : repair.end]), unescaped(repair.text)
    steps = Levenshtein.editops(old, new)
    del steps[int(share * len(steps)) :]
    return repair._replace(text=escape(steps.apply(old, new), quote=False))
