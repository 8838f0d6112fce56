"""A page's renders against their references, as `info` holds the result."""

from collections.abc import Mapping
from statistics import fmean
from typing import Any

from web2code_gym.rewards.strict.faults import Fault
from web2code_gym.rewards.visual.judge import PARTS, VisualScore
from web2code_gym.workspace import Viewport


def visual_info(scores: Mapping[Viewport, VisualScore]) -> dict[str, Any]:
    """Each viewport counts alike. Without any there is no page, which earns 0 in every dimension."""
    return {
        "score": fmean([each.score for each in scores.values()] or [0.0]),
        "dimensions": {
            name: fmean([each.parts[name] for each in scores.values()] or [0.0]) for name in PARTS
        },
        "viewports": {viewport.name: each.score for viewport, each in scores.items()},
    }


def strict_info(score: float, faults: list[Fault]) -> dict[str, Any]:
    return {
        "strict": max(0.0, score - sum(each.cost for each in faults)),
        "faults": [each.as_json() for each in faults],
    }
