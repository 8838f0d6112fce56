"""What an audit found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from web2code_gym.corruption.task import Kind
from web2code_gym.tools.audit.climbing import Climb
from web2code_gym.tools.audit.running import Audit, PlayedTask
from web2code_gym.tools.audit.verdicts import Check, Row, checks, rows

_CLIMBS_SHOWN = 12


@dataclass(frozen=True)
class Report:
    kind: Kind
    tasks: int
    rows: list[Row]
    checks: list[Check]
    climbs: list[Climb]
    """The best of those that got above 0."""

    def as_json(self) -> dict[str, Any]:
        return {
            "tasks": self.tasks,
            "policies": {
                row.policy: {
                    "turns": row.turns,
                    "paper": row.paper._asdict(),
                    "guarded": row.guarded._asdict(),
                }
                for row in self.rows
            },
            "promises": [check._asdict() for check in self.checks],
            "climbs": [
                {name: value for name, value in vars(each).items() if name != "html"} for each in self.climbs
            ],
        }


def report(audit: Audit, played: Sequence[PlayedTask]) -> Report:
    turns = [turn for task in played for turn in task.turns]
    climbs = sorted(
        (task.climb for task in played if task.climb and task.climb.reward > 0), key=lambda each: -each.reward
    )
    return Report(audit.kind, len(played), rows(turns), list(checks(turns)), climbs[:_CLIMBS_SHOWN])
