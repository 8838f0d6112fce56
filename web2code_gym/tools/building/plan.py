"""What a build is asked to make, and its jobs: one for each page of the task set."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from web2code_gym.corruption.sampling import CorruptionConfig
from web2code_gym.corruption.task_set import FORMAT_VERSION
from web2code_gym.pages.importing import Source
from web2code_gym.pages.importing.screenshots import by_page
from web2code_gym.tools.building.naming import UniqueNames, name_sources, without_secrets
from web2code_gym.tools.curation import Curation
from web2code_gym.workspace import DEFAULT_VIEWPORT, Viewport, content_hash


@dataclass(frozen=True)
class Plan:
    recipe: CorruptionConfig
    per_page: int = 1
    test_share: float = 0.0
    seed: int = 0
    curation: Curation = field(default_factory=Curation)
    viewports: tuple[Viewport, ...] = ()
    """If empty, a page is shown in the default window, and a screenshot's is told from its size."""
    whole_pages: bool = False
    """A task is to write a page for all the viewports at once. `recipe` and `per_page` are then unused."""


@dataclass(frozen=True)
class Job:
    source: Source
    """With absolute paths, since a worker has a working directory of its own."""
    viewport: Viewport
    name: str
    domain: str
    label: str
    """The source as the user named it."""
    size: int | None
    """The file's bytes, as the driver sees it."""
    key: str
    """Names all that the page's tasks are made from."""
    screenshots: tuple[Path, ...] = ()
    """Of a page that has no HTML."""


def jobs_of(sources: Sequence[Source], plan: Plan) -> Iterator[Job]:
    names, viewports = UniqueNames(), plan.viewports or (DEFAULT_VIEWPORT,)
    pages = _pages(sources) if plan.whole_pages else [(each, []) for each in sources]
    for (given, shots), (stem, domain) in zip(pages, name_sources([each for each, _ in pages]), strict=True):
        files = [_absolute(each) for each in shots or [given]]
        stats, stem = list(map(stat_of, files)), names.take(stem)
        size, saved = stats[0].st_size if stats[0] else None, [each and each.st_mtime_ns for each in stats]
        for viewport in [max(viewports)] if plan.whole_pages else viewports:
            name, label = stem, without_secrets(", ".join(map(str, shots or [given])))
            if viewport != DEFAULT_VIEWPORT and not plan.whole_pages:
                name, label = names.take(f"{stem}-{viewport.name}"), f"{label} ({viewport.name})"
            settings = plan.viewports if plan.whole_pages else (plan.recipe, plan.per_page, plan.seed)
            key = content_hash(
                [ascii((files, saved, viewport, name, domain, FORMAT_VERSION, settings)).encode()]
            )
            screenshots = tuple(Path(each.location) for each in files if shots)
            yield Job(files[0], viewport, name, domain, label, size, key, screenshots)


def _pages(sources: Sequence[Source]) -> list[tuple[Source, list[Source]]]:
    """The screenshots of one page at several sizes go together, under a made-up source that names it."""
    shots = by_page(Path(each.location) for each in sources if each.is_screenshot)
    return [(each, []) for each in sources if not each.is_screenshot] + [
        (Source(f"{page.absolute()}.png"), [Source(str(file)) for file in files])
        for page, files in shots.items()
    ]


def stat_of(source: Source) -> os.stat_result | None:
    is_file = not source.is_url and os.path.isfile(source.location)  # noqa: PTH113 (it never raises)
    return Path(source.location).stat() if is_file else None


def _absolute(source: Source) -> Source:
    if source.is_url:
        return source
    return source._replace(location=str(Path(source.location).absolute()))
