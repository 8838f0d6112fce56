"""Picks the further views in which an answer's changes could do damage."""

from collections.abc import Collection, Iterator, Sequence

from rapidfuzz.distance import Indel

from web2code_gym.browser.views import View
from web2code_gym.envs.debug.task import Changes, Covered
from web2code_gym.projects.project import Project
from web2code_gym.seeding import seeded

LEAST_SAMPLED, MOST_SAMPLED = 2, 6
_MOST_CONTROLS = 3


def sampled_views(
    project: Project, survey: Sequence[Covered], start: Changes, answer: Changes, checked: Collection[View]
) -> list[View]:
    """One for each changed place that no other view draws, and then more, on routes that are not yet checked.

    The choice depends on the task and on which source the changes lie in, so a repeat gets the same views.
    """
    anchors = [
        anchor
        for path in sorted(answer)
        if answer[path] != start.get(path, b"")
        for anchor in _changed_anchors(project, survey, path, answer[path] or b"", start.get(path))
    ]
    places = [
        frozenset(each.view for each in survey if anchor is None or anchor in each.anchors)
        for anchor in anchors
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
    return list(dict.fromkeys(each for each in (*chosen, *_uses(survey, anchors)) if each not in checked))


def _uses(survey: Sequence[Covered], anchors: Collection[str | None]) -> Iterator[View]:
    """A control whose source has changed is pointed at, clicked, and clicked again."""
    controls = [(each.view, step) for each in survey for key, step in each.controls.items() if key in anchors]
    for view, click in controls[:_MOST_CONTROLS]:
        yield from [view.then(click._replace(action="hover"))] * view.can_hover(click)
        yield from (view.then(click), view.then(click).then(click))


def _changed_anchors(
    project: Project, survey: Sequence[Covered], path: str, data: bytes, buggy: bytes | None
) -> Iterator[str | None]:
    """Of the elements and functions in which the file has lines of the answer's own. None stands for any."""
    own = {anchor for each in survey for anchor in each.anchors if anchor.rpartition(":")[0] == path}
    lines = sorted((int(anchor.rpartition(":")[2].rstrip("()")), anchor) for anchor in own)
    sound = project.files.get(path, b"")
    changed = _differences(sound, data) - _differences(sound, buggy or sound)
    # A handler that is written in a tag belongs to that element too.
    tags = [each for each in lines if not each[1].endswith("()")]
    yield from dict.fromkeys(
        max((each for each in among if each[0] <= line), default=(0, None))[1]
        for line, _ in sorted(changed)
        for among in (lines, tags)
    )
    # A stylesheet or a script in any file can reach any page.
    yield None


def _differences(sound: bytes, other: bytes) -> set[tuple[int, bytes]]:
    """Each line that is gone or new, with its number in the sound file."""
    lines = other.split(b"\n")
    return {
        (each.src_pos + 1, b"+" + lines[each.dest_pos] if each.tag == "insert" else b"-")
        for each in Indel.editops(sound.split(b"\n"), lines)
    }
