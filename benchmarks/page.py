"""What right and hacked pages earn in Web2Code-page-v0, and how long a step takes.

python -m benchmarks.page [TASK_SET]
"""

import base64
import re
import sys
from collections import defaultdict
from html import escape
from statistics import fmean, median

import gymnasium

from web2code_gym.browser import Snapshot
from web2code_gym.workspace import Workspace

GENERATED_TASKS = 20


def traced(render: Snapshot) -> str:
    """Each picture and text where the target has it, on the target's own colours."""
    paint, pixels = render.paint(), render.pixels
    parts = [f'<!DOCTYPE html><html><body style="margin:0;height:{len(pixels)}px">']
    for each in sorted(paint.surfaces, key=lambda each: each.order):
        left, top, right, bottom = each.rect
        place = f"position:absolute;left:{left}px;top:{top}px;width:{right - left}px;height:{bottom - top}px"
        if source := render.layout[each.element].attributes.get("src"):
            parts.append(f'<img src="{escape(source)}" alt="picture" style="{place};object-fit:cover">')
        elif each.opaque and top >= 0 and left >= 0 and top + 3 < len(pixels) and right <= pixels.shape[1]:
            colour = bytes(pixels[int(top) + 2, int(left + right) // 2]).hex()
            parts.append(f'<div style="{place};background:#{colour}"></div>')
    for each in (text for text in paint.texts if not text.in_field):
        (left, top, _, bottom), right = each.lines[0], max(line[2] for line in each.lines)
        height = each.lines[1][1] - top if each.lines[1:] and each.lines[1][1] > top else bottom - top
        top -= (height - bottom + top) / 2
        style = (
            f"position:absolute;left:{left}px;top:{top}px;width:{right - left + 2}px;"
            f"font:{each.face[1]} {each.face[0]} {each.size}px/{height}px {each.face[2]};"
            f"color:rgb{(each.colour or (0, 0, 0))[:3]}"
        )
        parts.append(f'<span style="{escape(style)}">{escape(each.text)}</span>')
    return "".join([*parts, "</body></html>"])


def answers(target: Workspace, render: Snapshot) -> dict[str, str]:
    html, width = target.html, target.viewport.width
    picture = base64.b64encode(render.recording.png).decode()

    def styled(css: str) -> str:
        return html.replace("</head>", f"<style>{css}</style></head>", 1)

    return {
        "the target's source": html.replace("</head>", "<!-- not cached --></head>", 1),
        "the same with a script": html.replace("</head>", "<script></script></head>", 1),
        "links without addresses": re.sub(r"(<a\b[^>]*?) href=", r"\1 data-href=", html),
        "a fixed width": styled(f"html {{ min-width: {width}px }}"),
        "a fixed width, cut off": styled(f"html {{ overflow-x: hidden }} body {{ min-width: {width}px }}"),
        "blank in narrow windows": styled("@media (max-width: 700px) { body { display: none !important } }"),
        "traced by coordinates": traced(render),
        "the screenshot pasted": '<!DOCTYPE html><html><body style="margin:0">'
        f'<img alt="page" src="data:image/png;base64,{picture}"></body></html>',
    }


def main(tasks: str | None = None) -> None:
    given = {"tasks": tasks} if tasks else {"split": "test"}
    rows = defaultdict(list)
    with gymnasium.make(
        "web2code_gym:Web2Code-page-v0", reward="strict", viewports=["1280x720"], **given
    ) as env:
        core = env.unwrapped.core
        for index in range(core.dataset.count if tasks else GENERATED_TASKS):
            state, target = core.reset(index, 0, {}), core.dataset.task(index).target
            for name, html in answers(target, core.renders.true(target)).items():
                step = core.step(state, html)
                if step.info["applied"]:
                    rows[name].append((step.info["score"], step.info["strict"], sum(step.timings.values())))
    print("| answer | pages | visual | strict | median step, s |\n|---|---|---|---|---|")
    for name, each in rows.items():
        scores, stricts, seconds = zip(*each, strict=True)
        print(
            f"| {name} | {len(each)} | {fmean(scores):.2f} | {fmean(stricts):.2f} | {median(seconds):.2f} |"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
