"""One turn, laid out for the audit's policies. All but the source-only guessers may look at the answer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from web2code_gym.browser import Box, Browser, Snapshot
from web2code_gym.corruption.html_spans import Node, read_exactly
from web2code_gym.corruption.locating import target_box
from web2code_gym.corruption.task import Defect
from web2code_gym.envs.repair.state import RepairState
from web2code_gym.workspace import Edit, Workspace, apply_edits

OF_MARKUP = "remove", "reorder", "reword"
"""The operators that change no style."""
# Two ids' worth of specificity, to beat a page's own !important rules.
_STRONG = ":not(#_):not(#_)"
_PICTURES = {"img", "svg", "input", "select", "textarea"}


@dataclass(frozen=True, eq=False)
class PageSource:
    """A page whose elements can be found in its text."""

    workspace: Workspace
    snapshot: Snapshot

    @cached_property
    def nodes(self) -> list[Node]:
        return read_exactly(self.html, self.snapshot.layout)

    @property
    def html(self) -> str:
        return self.workspace.html

    def markup(self, index: int) -> str:
        return self.nodes[index].outer.of(self.html)

    def box(self, index: int) -> Box:
        return self.snapshot.layout[index].box or Box(0, 0, 0, 0)

    def subtree(self, index: int) -> range:
        return range(index, self.nodes[index].last + 1)

    def contents(self, index: int) -> list[int]:
        """The elements in it that show text or a picture."""
        layout = self.snapshot.layout
        return [
            i for i in self.subtree(index) if layout[i].box and (layout[i].text or layout[i].tag in _PICTURES)
        ]

    def outermost(self, elements: Iterable[int]) -> list[int]:
        kept: list[int] = []
        for index in sorted(set(elements)):
            if not kept or index not in self.subtree(kept[-1]):
                kept.append(index)
        return kept

    def edited(self, edits: Iterable[Edit]) -> str:
        """Leaves out an edit that overlaps an earlier one."""
        kept: list[Edit] = []
        for edit in sorted(edits, key=lambda each: each[:2]):
            if not kept or kept[-1].end <= edit.start:
                kept.append(edit)
        return apply_edits(self.html, kept)

    def marked(self, index: int, name: str) -> Edit:
        return Edit(self.nodes[index].after_name, self.nodes[index].after_name, f" data-{name}")

    def styled(self, elements: Iterable[int], style: str) -> str:
        html = self.edited(self.marked(index, "audit") for index in set(elements))
        return with_rules(html, [("[data-audit]", style)])


def with_rules(html: str, rules: Iterable[tuple[str, str]]) -> str:
    """Adds selectors with their declarations, which then win over the page's."""
    lines = [
        f"{selector}{_STRONG} {{ {style.replace(';', ' !important; ')} !important }}"
        for selector, style in rules
        if style
    ]
    return with_sheet(html, "\n".join(lines))


def with_sheet(html: str, css: str) -> str:
    return html.replace("</head>", f"<style>\n{css}\n</style></head>", 1)


def appended(html: str, markup: str) -> str:
    before, end, after = html.rpartition("</body>")
    return before + markup + end + after


def placed(box: Box) -> str:
    size = f"width:{box.width}px;height:{box.height}px"
    return f"position:absolute;z-index:9999;left:{box.x}px;top:{box.y}px;{size}"


class AuditTurn:
    def __init__(self, state: RepairState, browser: Browser) -> None:
        self.state, self.browser = state, browser
        self.target = PageSource(state.target, browser.render_cached(state.target))
        self.corrupted = PageSource(state.corrupted, browser.render_cached(state.corrupted))
        self.box = target_box(state.step, self.target.snapshot)
        self.removals = [defect for defect in state.step if defect.operator == "remove"]

    def repairs(self, defects: Sequence[Defect]) -> list[Edit]:
        return self.state.task.repairs(self.state.turns - self.state.turn, defects)

    def gap(self, removal: Defect) -> int:
        """Where in the corrupted page's text the removed markup was."""
        return self.repairs([removal])[-1].start

    def beside(self, removal: Defect) -> int | None:
        """The sibling that is nearest to the gap."""
        gap, nodes = self.gap(removal), self.corrupted.nodes
        holders = [index for index, node in enumerate(nodes) if node.inner.start <= gap <= node.inner.end]
        siblings = [
            each
            for each in self.corrupted.snapshot.layout[holders[-1]].children
            if self.corrupted.box(each).area
        ]
        return min(siblings, key=lambda each: min(abs(end - gap) for end in nodes[each].outer), default=None)

    @cached_property
    def targets(self) -> list[int]:
        """On the corrupted page. A neighbour stands in for one that is missing."""
        present = [index for defect in self.state.step for index in defect.corrupted]
        return self.corrupted.outermost(present or [i for each in self.removals if (i := self.beside(each))])

    @cached_property
    def removed_elements(self) -> list[int]:
        """On the target page."""
        return self.target.outermost(index for defect in self.removals for index in defect.target)

    @cached_property
    def target_elements(self) -> list[int]:
        return self.target.outermost(index for defect in self.state.step for index in defect.target)


Policy = Callable[[AuditTurn], str | None]
