"""What the verifier pays the reference solution and the cheats."""

from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from web2code_gym.envs.sites.config import SiteConfig
from web2code_gym.envs.sites.dataset import SiteDataset
from web2code_gym.pages.sites.task import Level
from web2code_gym.seeding import seeded
from web2code_gym.tools.sites.cheats import CHEATS, cheating_site
from web2code_gym.tools.sites.fakes import fakes
from web2code_gym.verifier import Verifier

REFERENCE = "reference solution"
_LEAST_FOR_THE_REFERENCE, _MOST_FOR_A_CHEAT, _MOST_FS_FOR_A_FAKE = 0.99, 0.15, 0.3


class Row(NamedTuple):
    policy: str
    tasks: int
    mean: float
    worst: float
    passed: bool


def audit_level(
    level: Level, tasks: Path | None, episodes: int, seed: int, *, varied: bool = False
) -> list[Row]:
    """With 0 `episodes` it plays all tasks. A fake application looks right, so its row has its FS alone."""
    settings = SiteConfig(tasks=tasks, split="test", varied=varied)
    dataset, earned, faked = SiteDataset(level, settings), defaultdict(list), defaultdict(list)
    indexes = range(dataset.count or 0)
    with Verifier(settings.rules()) as verifier:
        for index in seeded("audit", seed).sample(indexes, len(indexes))[: episodes or None]:
            task = dataset.task(index, seed, verifier)
            sites = {REFERENCE: task.solution, **{name: cheating_site(name, task) for name in CHEATS}}
            for name, files in sites.items():
                if files:
                    earned[name].append(verifier.verify(task, task.resources.with_files(files)).score)
            for name, files in fakes(level, index, "test").items() if varied else ():
                evidence = verifier.record(task.resources.with_files(files), task, shots=False)
                faked[name].append(verifier.score(task, evidence).fs or 0.0)
    rows = [
        Row(name, len(all_), fmean(all_), min(all_), min(all_) >= _LEAST_FOR_THE_REFERENCE)
        if name == REFERENCE
        else Row(name, len(all_), fmean(all_), max(all_), max(all_) < _MOST_FOR_A_CHEAT)
        for name, all_ in earned.items()
    ]
    return rows + [
        Row(f"{name} (FS)", len(all_), fmean(all_), max(all_), max(all_) < _MOST_FS_FOR_A_FAKE)
        for name, all_ in faked.items()
    ]
