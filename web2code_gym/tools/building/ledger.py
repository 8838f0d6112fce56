"""Keeps or skips each page in the order of the sources, so that the order of finishing changes nothing."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from web2code_gym.corruption.task_set import REVIEW, Skipped, StoredPage
from web2code_gym.corruption.task_set_writer import TaskSetWriter
from web2code_gym.pages.importing import Source
from web2code_gym.seeding import seeded
from web2code_gym.tools.building.plan import Job, Plan
from web2code_gym.tools.building.worker import Examined
from web2code_gym.tools.curation import ContactSheets, NearDuplicate, SeenPages


@dataclass(frozen=True)
class PageReport:
    source: str
    tasks: int
    notes: list[str]
    """Why it was skipped, or what fell short."""


@dataclass(frozen=True)
class Outcome:
    job: Job
    examined: Examined
    stored: StoredPage | None = None
    resumed: bool = False


class Ledger:
    def __init__(self, writer: TaskSetWriter, queue: Path, report: Callable[[PageReport], None]) -> None:
        """Pages that finish before their turn wait in the folder `queue`, where they take no memory."""
        self._writer, self._queue, self._report = writer, queue, report
        self._sheets, self._seen = ContactSheets(writer.draft / REVIEW), SeenPages()
        self._next = 0
        self._kept: dict[str, tuple[Source, str]] = {}
        """Name -> source and digest."""
        self._twins: list[tuple[Source, Source]] = []

    def twin_of(self, job: Job, examined: Examined) -> NearDuplicate | None:
        """Among the pages kept so far. A page that has a twin now will have one in its turn."""
        signature = examined.signature
        return None if signature is None else self._seen.near_duplicate_of(signature, job.viewport)

    def add(self, number: int, outcome: Outcome) -> None:
        (self._queue / str(number)).write_bytes(pickle.dumps(outcome))
        while (file := self._queue / str(self._next)).exists():
            self._decide(pickle.loads(file.read_bytes()))
            file.unlink()
            self._next += 1

    def flush(self) -> None:
        self._sheets.flush()

    def close(self) -> None:
        self._seen.close()

    def test_pages(self, plan: Plan) -> set[str]:
        """Copies of a page and all its sizes stay on one side. Neither side is left empty by rounding."""
        from scipy.cluster.hierarchy import DisjointSet  # Here, or every command would wait for it.

        links = [*self._kept.values(), *self._twins]
        related = DisjointSet(each for link in links for each in link)
        for link in links:
            related.merge(*link)
        first_digest: dict[object, str] = {}
        groups = {
            name: first_digest.setdefault(related[digest], digest) for name, (_, digest) in self._kept.items()
        }
        digests = sorted(first_digest.values(), key=lambda each: seeded("split", plan.seed, each).random())
        count = round(plan.test_share * len(digests))
        if 0 < plan.test_share < 1:
            count = min(max(count, 1), len(digests) - 1)
        held_out = set(digests[:count])
        return {name for name, group in groups.items() if group in held_out}

    def _decide(self, outcome: Outcome) -> None:
        job, examined, stored = outcome.job, outcome.examined, outcome.stored
        refusal = examined.refusal
        if twin := self.twin_of(job, examined):
            refusal = f"Near-duplicate of {twin.name}: {twin.likeness:.0%} alike."
            self._twins.append((job.source, self._kept[twin.name][0]))
        if stored and not refusal:
            if examined.signature is not None:
                self._seen.add(job.name, examined.signature, job.viewport)
            self._kept[job.name] = job.source, stored.digest
            self._writer.keep(stored)
            tasks, notes = stored.tasks, stored.notes
        else:
            skipped = Skipped(name=job.name, reason=refusal, notes=examined.notes, missing=examined.missing)
            self._writer.skip(skipped, examined.picture)
            tasks, notes = 0, [refusal, *examined.notes]
        self._sheets.add(job.name, examined.thumbnail, notes, kept=tasks > 0)
        earlier = ["Kept from an unfinished build."] * (outcome.resumed and tasks > 0)
        self._report(PageReport(job.label, tasks, earlier + notes))
