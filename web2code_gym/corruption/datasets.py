"""Tasks by index: generated, stored, or drawn afresh from a task set's golden pages."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Protocol

from cachetools import LRUCache

from web2code_gym.browser import Browser
from web2code_gym.corruption.difficulty import Difficulty
from web2code_gym.corruption.operators import DEFAULT_OPERATORS, Operator, find_operators
from web2code_gym.corruption.operators.redrawing import for_varied_pages
from web2code_gym.corruption.sampling import DEFAULT_TURNS, CorruptionConfig, sample_task
from web2code_gym.corruption.task import Kind, Step, Task
from web2code_gym.corruption.task_set import StoredPage, TaskSet
from web2code_gym.errors import ConfigError, PageError, TaskSetError
from web2code_gym.pages.generator import TEST_PAGES, generate_page
from web2code_gym.pages.page import Page, Split
from web2code_gym.seeding import seeded

ENDLESS = 2**31
"""Indexes of endless tasks are drawn below this."""
_TRAJECTORIES_REMEMBERED = 2000
_MOST_STAND_INS = 30


class Tasks(Protocol):
    count: int | None
    """How many make one pass through the pages, or None if there is no end to them."""
    endless: bool
    """Whether every index names a task."""

    def page(self, index: int) -> Page: ...

    def task(self, index: int, browser: Browser) -> Task: ...


def open_tasks(
    kind: Kind,
    task_set: TaskSet | None,
    split: Split,
    turns: int | None,
    difficulty: Difficulty | None,
    evident: bool,
    operators: Iterable[Operator] | None = None,
    varied: bool = False,
) -> Tasks:
    chosen = None if operators is None else find_operators(operators)
    if chosen and kind == "macro":
        raise ConfigError("Only micro tasks have operators. A macro task always removes a region.")
    if task_set is None:
        if varied and kind == "micro":
            chosen = for_varied_pages(chosen or DEFAULT_OPERATORS)
        config = CorruptionConfig(turns or DEFAULT_TURNS, difficulty or Difficulty(), evident, kind, chosen)
        return _Generated(split, config, varied)
    folder, manifest = task_set.folder, task_set.manifest
    if manifest.kind != kind and difficulty is None and not chosen:
        raise TaskSetError(
            f"{folder} holds {manifest.kind} tasks. Use MTWeb2Code-{manifest.kind}-v0, build it with"
            f" --kind {kind}, or give a difficulty to draw {kind} tasks from its pages."
        )
    pages = [page for page in manifest.pages if page.split == split]
    if not pages:
        raise TaskSetError(f"{folder} has no {split} pages. `web2code build --test-share` sets the split.")
    if difficulty is None and not evident and not chosen:
        return _Stored(task_set, pages, turns)
    config = CorruptionConfig(
        turns or manifest.turns, difficulty or Difficulty(manifest.difficulty), evident, kind, chosen
    )
    return _Redrawn(task_set, pages, config)


class _TaskCache:
    """Remembers trajectories, since drawing one takes a dozen renders."""

    def __init__(self, config: CorruptionConfig) -> None:
        self._config = config
        self._steps: LRUCache[tuple[str, int], tuple[Step, ...]] = LRUCache(_TRAJECTORIES_REMEMBERED)

    def task(self, page: Page, seed: int, browser: Browser) -> Task:
        key = page.workspace.digest, seed
        if key not in self._steps:
            self._steps[key] = sample_task(page, self._config, seed, browser).steps
        return Task(page, self._steps[key])


class _Generated:
    def __init__(self, split: Split, config: CorruptionConfig, varied: bool) -> None:
        self.count = TEST_PAGES if split == "test" else None
        self.endless = split == "train"
        self._split, self._varied, self._cache = split, varied, _TaskCache(config)
        self._stand_ins = _MOST_STAND_INS if config.operators else 0

    def page(self, index: int) -> Page:
        return generate_page(index, self._split, varied=self._varied)

    def task(self, index: int, browser: Browser) -> Task:
        other, rng = index, seeded("stand-in", index)
        # A page may hold nothing that the chosen operators apply to; another one stands in for it.
        for attempt in range(1 + self._stand_ins):
            try:
                return self._cache.task(self.page(other), index + 1 if attempt else 0, browser)
            except PageError as error:
                if not self._stand_ins:
                    raise
                other, reason = rng.randrange(self.count or ENDLESS), error
        raise ConfigError(f"None of {1 + self._stand_ins} generated pages gives a task. {reason}")


class _Stored:
    def __init__(self, task_set: TaskSet, pages: list[StoredPage], turns: int | None) -> None:
        self._task_set, self._turns = task_set, turns
        self._tasks = [(page, steps) for page in pages for steps in page.trajectories]
        self.count: int | None = len(self._tasks)
        self.endless = False
        self._checked: set[int] = set()

    def page(self, index: int) -> Page:
        return self._task_set.load(self._tasks[index][0])

    def task(self, index: int, browser: Browser) -> Task:
        task = Task(self.page(index), self._tasks[index][1][: self._turns])
        if index not in self._checked and not _fits(task, browser):
            raise TaskSetError(
                f"The defects of task {index} don't fit its page, {task.page.name}. The manifest of"
                f" {self._task_set.folder} was changed, or this Chromium parses the page differently."
                " Build the set again, or give a difficulty to draw new defects."
            )
        self._checked.add(index)
        return task


def _fits(task: Task, browser: Browser) -> bool:
    try:
        stages = task.stages
    except ValueError:
        return False
    counts = [len(browser.render_cached(stage).layout) for stage in stages]
    return all(
        0 < position < count
        for step, (before, after) in zip(task.steps, pairwise(counts), strict=True)
        for defect in step
        for positions, count in ((defect.target, before), (defect.corrupted, after))
        for position in positions
    )


class _Redrawn:
    """In training, index `count` and up go round the pages again, with other defects each time."""

    def __init__(self, task_set: TaskSet, pages: list[StoredPage], config: CorruptionConfig) -> None:
        self._task_set, self._cache = task_set, _TaskCache(config)
        self._pages = [page for page in pages for _ in page.trajectories]
        self.count: int | None = len(self._pages)
        self.endless = pages[0].split == "train"

    def page(self, index: int) -> Page:
        return self._task_set.load(self._pages[index % len(self._pages)])

    def task(self, index: int, browser: Browser) -> Task:
        seed = seeded("redrawn", self._task_set.manifest.seed, index).getrandbits(63)
        first = index % len(self._pages)
        # A page with no repeated pattern gives nothing away; the next one stands in for it.
        for stored in {page.name: page for page in self._pages[first:] + self._pages[:first]}.values():
            try:
                return self._cache.task(self._task_set.load(stored), seed, browser)
            except PageError as error:
                reason = error
        raise TaskSetError(f"No page of {self._task_set.folder} gives a task with these settings. {reason}")
