"""Picks the further views in which an answer's changes could do damage."""

from collections.abc import Collection, Iterator, Sequence

from rapidfuzz.distance import Indel

from web2code_gym.browser.views import View
from web2code_gym.envs.debug.task import Changes, Covered
from web2code_gym.projects.project import Project
from web2code_gym.seeding import seeded

LEAST_SAMPLED, MOST_SAMPLED = 2, 6


def sampled_views(
    project: Project, survey: Sequence[Covered], start: Changes, answer: Changes, checked: Collection[View]
) -> list[View]:
    """One for each changed place that no other view draws, and then more, on routes that are not yet checked.

    The choice depends on the task and on which source the changes lie in, so a repeat gets the same views.
    """
    places = [
        frozenset(each.view for each in survey if anchor is None or anchor in each.anchors)
        for path in sorted(answer)
        if answer[path] != start.get(path, b"")
        for anchor in _changed_anchors(project, survey, path, answer[path] or b"")
    ]
    order = [each.view for each in survey]
    seeded("sample", repr(sorted(start.items()))).shuffle(order)
    chosen: list[View] = []
    while len(chosen) < MOST_SAMPLED:
        seen = {*checked, *chosen}
        wanted = [each for each in places if not each & seen] or places * (len(chosen) < LEAST_SAMPLED)
        routes, sizes = {each.route for each in seen}, {each.viewport for each in seen}
        if not (
            views := [view for view in order if view not in seen and any(view in each for each in wanted)]
        ):
            break
        chosen.append(min(views, key=lambda view: (view.route in routes, view.viewport in sizes)))
    return chosen


def _changed_anchors(
    project: Project, survey: Sequence[Covered], path: str, data: bytes
) -> Iterator[str | None]:
    """Of the elements and functions in which the file differs from the sound one. None stands for any."""
    own = {anchor for each in survey for anchor in each.anchors if anchor.rpartition(":")[0] == path}
    lines = sorted((int(anchor.rpartition(":")[2].rstrip("()")), anchor) for anchor in own)
    changed = {
        each.src_pos + 1
        for each in Indel.editops(project.files.get(path, b"").split(b"\n"), data.split(b"\n"))
    }
    nearest = (
        max((each for each in lines if each[0] <= line), default=(0, None))[1] for line in sorted(changed)
    )
    yield from dict.fromkeys(nearest)
    # A stylesheet or a script in any file can reach any page.
    yield None
