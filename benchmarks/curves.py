"""Draws figures from training runs' TensorBoard logs: python -m benchmarks.curves OUT.svg TAG,TAG RUN..."""

import sys
from html import escape
from itertools import cycle
from pathlib import Path

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

COLOURS = "#1456c0", "#d9580b", "#13854e", "#a233b0"
LEFT, TOP, WIDTH, HEIGHT = 50, 14, 470, 220


def curve(run: Path, tag: str) -> list[tuple[int, float]]:
    logs = (EventAccumulator(str(file)).Reload() for file in run.glob("runs/**/events.*"))
    return sorted((e.step, e.value) for log in logs if tag in log.Tags()["scalars"] for e in log.Scalars(tag))


def main() -> None:
    tags, runs = sys.argv[2].split(","), list(map(Path, sys.argv[3:]))
    curves = {
        run.name if len(tags) == 1 else tag.rpartition("/")[2]: curve(run, tag)
        for run in runs
        for tag in tags
    }
    steps, values = zip(*(point for each in curves.values() for point in each), strict=True)
    least, most = min(values) * 5 // 1 / 5, -(-max(values) * 5 // 1) / 5

    def place(step: float, value: float) -> tuple[float, float]:
        return round(LEFT + WIDTH * step / max(steps)), round(TOP + HEIGHT * (most - value) / (most - least))

    parts = ['<rect width="680" height="280" fill="#fff"/>']
    for tick in range(round(5 * least), round(5 * most) + 1):
        x, y = place(0, tick / 5)
        parts.append(f'<path d="M{x} {y}h{WIDTH}" stroke="{"#ddd" if tick else "#777"}"/>')
        parts.append(f'<text x="{x - 8}" y="{y + 4}" text-anchor="end">{tick / 5:g}</text>')
    for step in 0, max(steps) // 2, max(steps):
        parts.append(
            f'<text x="{place(step, 0)[0]}" y="{TOP + HEIGHT + 18}" text-anchor="middle">{step}</text>'
        )
    parts.append(f'<text x="{LEFT + WIDTH // 2}" y="{TOP + HEIGHT + 36}" text-anchor="middle">steps</text>')
    for row, ((name, points), colour) in enumerate(zip(curves.items(), cycle(COLOURS))):
        line = " ".join("{},{}".format(*place(*point)) for point in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts.append(
            f'<text x="{LEFT + WIDTH + 14}" y="{TOP + 12 + 18 * row}" fill="{colour}">{escape(name)}</text>'
        )
    opening = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="680" height="280" style="font: 13px sans-serif">'
    )
    Path(sys.argv[1]).write_text("\n".join([opening, *parts, "</svg>\n"]))


if __name__ == "__main__":
    main()
