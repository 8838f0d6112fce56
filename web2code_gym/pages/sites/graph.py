"""Tests as a dependency graph, and its cut into workflows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from web2code_gym.errors import TaskSetError
from web2code_gym.pages.sites.workflows import Case, Resolution, Shot, Workflow


@dataclass(frozen=True)
class Node:
    """Its case's objective is its name."""

    module: str
    case: Case
    follows: str = ""
    """The node that leaves the browser as this one needs it."""
    after: tuple[str, ...] = ()
    """Nodes that leave the server as this one needs it."""
    prototype: str = ""
    """The picture that is taken once it has run."""

    @property
    def name(self) -> str:
        return self.case.objective

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.follows, *self.after)))


def cut(nodes: Sequence[Node], resolution: Resolution) -> tuple[Workflow, ...]:
    """Each module gets a browser session of its own, so that a failure stays in it.

    Within it, nodes share their context. What they need from another module is played once, as set-up.
    """
    named = {node.name: node for node in nodes}
    if len(named) < len(nodes):
        raise TaskSetError("Two tests have the same objective, so others can't name them.")
    if unknown := {name for node in nodes for name in node.needs} - named.keys():
        raise TaskSetError(f"A test depends on {min(unknown)!r}, and no test has that objective.")
    modules: dict[str, list[Node]] = {node.module: [] for node in nodes}
    for name in _in_order({node.name: node.needs for node in nodes}, "tests"):
        modules[named[name].module].append(named[name])
    earlier = {
        module: {named[name].module for node in members for name in node.after} - {module}
        for module, members in modules.items()
    }
    order = list(_in_order(earlier, "modules"))
    workflows = []
    for index, module in enumerate(order):
        played = list(
            {each.name: each for node in modules[module] for each in _context(node, named)}.values()
        )
        own = [node.module == module for node in played]
        workflows.append(
            Workflow(
                index=index,
                depends_on=tuple(sorted(map(order.index, earlier[module]))),
                summary=module,
                resolution=resolution,
                content=tuple(
                    node.case if counts else node.case.model_copy(update={"validations": ()})
                    for node, counts in zip(played, own, strict=True)
                ),
                prototype={
                    node.prototype: Shot(idx=at + 1)
                    for at, node in enumerate(played)
                    if node.prototype and own[at]
                },
            )
        )
    return tuple(workflows)


def downstream(nodes: Sequence[Node], broken: Iterable[str]) -> set[str]:
    """With all that depend on them."""
    found, needs = set(broken), {node.name: node.needs for node in nodes}
    for name in _in_order(needs, "tests"):
        if found.intersection(needs[name]):
            found.add(name)
    return found


def _context(node: Node, named: Mapping[str, Node]) -> list[Node]:
    chain = [node]
    while chain[-1].follows:
        chain.append(named[chain[-1].follows])
    return chain[::-1]


def _in_order(needs: Mapping[str, Iterable[str]], what: str) -> Iterator[str]:
    """As they were written, as far as their needs allow."""
    sorter, place = TopologicalSorter(needs), {name: at for at, name in enumerate(needs)}
    try:
        sorter.prepare()
    except CycleError as error:
        raise TaskSetError(
            f"These {what} depend on each other in a circle: {' > '.join(error.args[1])}."
        ) from None
    ready: set[str] = set()
    while ready := ready.union(sorter.get_ready()):
        ready.remove(first := min(ready, key=place.__getitem__))
        sorter.done(first)
        yield first
