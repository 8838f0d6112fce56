"""How many loosely worded cases the rules decide, and how rightly: python -m benchmarks.wording FOLDER

FOLDER has a folder for each site, with `task/`, the working `site/`, the changed files of each broken site in
`broken/NAME/`, and `expected.json`: for `sound` and each NAME, the verdict of each case with validations.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from web2code_gym.pages.sites.folders import read_task
from web2code_gym.verifier import Verifier
from web2code_gym.workspace.folders import read_folder

SOUND = "sound"
DECIDED, RIGHT = 0.85, 0.95


class Trial(NamedTuple):
    site: str
    variant: str
    number: int
    objective: str
    expected: str
    verdict: str
    reason: str

    @property
    def decided(self) -> bool:
        return self.verdict != "undecided"

    @property
    def right(self) -> bool:
        """A blocked case is a failed one."""
        return self.decided and (self.verdict == "pass") == (self.expected == "pass")


def trials(folder: Path) -> list[Trial]:
    """OCR reads each prototype once and keeps its words on disk. No screenshot is taken or scored."""
    task, sound, found = read_task(folder / "task"), read_folder(folder / "site"), []
    with Verifier() as verifier:
        for variant, expected in json.loads((folder / "expected.json").read_bytes()).items():
            changes = {} if variant == SOUND else read_folder(folder / "broken" / variant)
            evidence = verifier.record(task.resources.with_files(sound | changes), task, shots=False)
            cases = [each for each in evidence.cases if each.case.validations]
            if not evidence.deployed or len(cases) != len(expected):
                sys.exit(f"{folder} ({variant}): {len(cases)} cases, {len(expected)} labels. {evidence.log}")
            found += [
                Trial(folder.name, variant, at, each.case.objective, wanted, each.verdict, each.reason)
                for at, (each, wanted) in enumerate(zip(cases, expected, strict=True))
            ]
    return found


def misses(played: list[Trial]) -> Iterator[str]:
    for each in (each for each in played if not each.right):
        where = f"{each.site} {each.variant} {each.number}"
        yield f"{where}: {each.verdict}, not {each.expected}. {each.objective}. {each.reason}"


def row(name: str, played: list[Trial]) -> bool:
    """Prints it, and says whether it meets the targets."""
    decided = [each for each in played if each.decided]
    wrong = [each for each in decided if not each.right]
    share, right = len(decided) / max(1, len(played)), 1 - len(wrong) / max(1, len(decided))
    passes, failing = (sum(each.expected != "pass" for each in some) for some in (wrong, played))
    print(
        f"{name:7} {len(played):4} cases, {len(decided)} decided ({share:.1%}), {right:.1%} of those rightly;"
        f" wrong passes {passes} of {failing}, wrong fails {len(wrong) - passes} of {len(played) - failing}"
    )
    return share >= DECIDED and right >= RIGHT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the labelled sites, or one of them")
    parser.add_argument("--workers", type=int, default=1, help="sites played at once, each with a browser")
    parser.add_argument("--misses", action="store_true", help="list each wrong or undecided case")
    options = parser.parse_args()
    labels = sorted(each for pattern in ("", "*/") for each in options.folder.glob(f"{pattern}expected.json"))
    if not labels or options.workers < 1:
        parser.error("it needs a folder of sites that have expected.json, and at least one worker")
    with ProcessPoolExecutor(options.workers) as pool:
        played = [trial for some in pool.map(trials, (each.parent for each in labels)) for trial in some]
    if options.misses:
        print(*misses(played), sep="\n")
    print(f"{len(labels)} sites")
    sound, broken = ([each for each in played if (each.variant == SOUND) == kind] for kind in (True, False))
    met = [row("sound", sound), row("broken", broken)]
    sys.exit(
        0 if all(met) else f"Under the targets: {DECIDED:.0%} decided, and {RIGHT:.0%} of those rightly."
    )


if __name__ == "__main__":
    main()
