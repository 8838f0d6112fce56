"""A page with its landmarks, lists and tables, and what a case's actions have changed on it."""

import re
from collections import Counter
from collections.abc import Sequence, Set
from functools import cache, cached_property

from web2code_gym.browser.live.survey import Node, Survey
from web2code_gym.verifier.grammar.lexicon import CONTROLS, LANDMARKS
from web2code_gym.verifier.grammar.words import FUNCTION_WORDS, words_of
from web2code_gym.verifier.grounding.collections import Group, Table, find_groups, find_tables, is_card
from web2code_gym.verifier.grounding.kinds import Kinds
from web2code_gym.verifier.grounding.landmarks import Landmarks, find_landmarks
from web2code_gym.verifier.grounding.page import FIELD_ROLES, Line, Page, Span
from web2code_gym.verifier.grounding.prototypes import Prototypes, Words

_LEAST_BODY, _LONGEST_TITLE = 30, 120
# What has one of these kinds is looked for in the site's shell too.
_ANYWHERE = CONTROLS | LANDMARKS | words_of("menu name heading icon logo breadcrumb email phone")


class Scene:
    def __init__(
        self,
        survey: Survey,
        earlier: Sequence[Survey] = (),
        prototypes: Prototypes | None = None,
        shown: Set[int] | None = None,
        landmarks: Landmarks | None = None,
    ) -> None:
        """`earlier` are the surveys from before each of a case's actions."""
        self.page, self._earlier = Page(survey, shown), earlier
        self._prototypes = prototypes or Prototypes({})
        self.is_shared = self._prototypes.is_shared
        self._kinds = Kinds(self)
        self.find, self.collections = cache(self._find), cache(self._collections)
        self.landmarks = landmarks or find_landmarks(self.page)

    def showing(self, shown: Set[int]) -> "Scene":
        return Scene(self.page.survey, self._earlier, self._prototypes, shown, self.landmarks)

    @cached_property
    def groups(self) -> list[Group]:
        return find_groups(self.page)

    @cached_property
    def tables(self) -> list[Table]:
        return find_tables(self.page)

    @cached_property
    def words(self) -> Words:
        return Words(self.page.wording(self.page.whole))

    @cached_property
    def content(self) -> list[Line]:
        return self.landmarks.content(self.page, self.page.whole)

    @cached_property
    def titles(self) -> list[Line]:
        """The headings that say what the page is: its first, its largest, and any `h1` near its top."""
        own = [
            each
            for each in self.page.headings
            if not (
                self.landmarks.in_shell(each.span)
                or self.is_shared(each.text)
                or re.fullmatch(r"[^A-Za-z]*[.,%$][\W\d]*|\d{4,}", each.text)
            )
        ]
        upper = sorted(own, key=lambda each: each.box.y)[:4]
        largest = max(upper, key=lambda each: each.size, default=None)
        return [
            each for each in upper if each in (upper[0], largest) or self.page.nodes[each.block].tag == "h1"
        ]

    @cached_property
    def before(self) -> list[Page]:
        return [Page(each) for each in self._earlier]

    @cached_property
    def fresh(self) -> set[int]:
        """The leaves that one of the case's actions has brought into view."""
        now = self.page.leaves(self.page.whole)
        found: set[int] = set()
        for page in self.before:
            old = page.leaves(page.whole)
            placed, left = {(_what(each), each.box) for each in old}, Counter(map(_what, old))
            # Of several with the same text, the one that has not moved is the old one.
            for leaf in sorted(now, key=lambda each: (_what(each), each.box) not in placed):
                left[_what(leaf)] -= 1
                if left[_what(leaf)] < 0:
                    found.add(leaf.index)
        return found

    @cached_property
    def stayed(self) -> bool:
        """The last action changed this page, by scrolling it or by opening a part, and led to no other."""
        if not self.before:
            return True
        old, leaves = self.before[-1], self.page.leaves(self.page.whole)
        kept = self.same_address and any(
            each.text in {one.text for one in self.titles} for each in old.headings
        )
        moved = [each.in_view for each in old.leaves(old.whole)] != [each.in_view for each in leaves]
        return kept and (moved or old.text(old.whole) != self.page.text(self.page.whole))

    @cached_property
    def gone(self) -> list[Node]:
        """The text that one of them has taken out of view."""
        found = []
        for page in self.before:
            left = Counter(each.text for each in self.page.leaves(self.page.whole))
            for leaf in page.leaves(page.whole):
                left[leaf.text] -= 1
                found += [leaf] if leaf.text and left[leaf.text] < 0 else []
        return found

    @cached_property
    def opened(self) -> list[Span]:
        """Runs of fresh leaves."""
        runs: list[list[Node]] = [[]]
        for leaf in self.page.leaves(self.page.whole):
            if leaf.index in self.fresh:
                runs[-1].append(leaf)
            elif leaf.text and runs[-1]:
                runs.append([])
        spans = [Span.around(map(Span.of, run)) for run in runs if any(each.text for each in run)]
        return [self._with_wrappers(each) for each in spans]

    def caption_of(self, control: Span) -> str:
        """Its text, with that of its card: "Read more" alone does not say where a link leads."""
        cards = (item for each in self.groups if each.cards for item in each.items if item.holds(control))
        return self.page.text(min(cards, key=lambda each: each.end - each.start, default=control))[:400]

    def _with_wrappers(self, span: Span) -> Span:
        start = span.start
        while (
            start
            and self.page.nodes[start - 1].end > start
            and not self.page.nodes[start - 1].leaf
            and self.page.nodes[start - 1].end <= span.end
        ):
            start -= 1
        return Span(start, span.end)

    def _find(self, kind: str, scope: Span) -> list[Span]:
        """The things of a kind that comes one by one, in the order of the document."""
        found = [
            each for each in self._kinds.finders[kind](scope) if scope.meets(each) and self.page.leaves(each)
        ]
        if kind in _ANYWHERE:
            return found
        return [each for each in found if self.is_content(each, scope)]

    @cached_property
    def _dropped(self) -> list[Span]:
        """The menus that the case has opened."""
        return [
            each
            for each in self.landmarks.menus
            if any(leaf.index in self.fresh for leaf in self.page.leaves(each))
        ]

    @cached_property
    def unchanged(self) -> bool:
        """The last action did nothing that shows."""
        if not self.before:
            return False
        old, new = (
            [(each.text, each.in_view) for each in page.leaves(page.whole) if each.text]
            for page in (self.before[-1], Page(self.page.survey))
        )
        return old == new

    def body(self, scope: Span) -> list[Line]:
        """Without the shell, and without heaps of words that no person would read."""
        lines = self.landmarks.content(self.page, scope)
        own = (each for each in lines if scope != self.page.whole or not self.is_shared(each.text))
        return [each for each in own if each.mono or not _is_word_heap(each.text)]

    def has_body(self, scope: Span, least: int = _LEAST_BODY) -> bool:
        """Something stands under its heading. A field or a picture counts as a line of text."""
        lines, asides = self.body(scope), self.find("breadcrumb", scope) + self._asides(scope)
        title = max(lines, key=lambda each: each.size, default=None)
        rest = (each for each in lines if each is not title or len(each.text) > _LONGEST_TITLE)
        letters = sum(len(each.text) for each in rest if not any(one.holds(each.span) for one in asides))
        inside = (each for each in self.page.leaves(scope) if self.is_content(Span.of(each), scope))
        others = [each for each in inside if not any(one.holds(Span.of(each)) for one in asides)]
        pictures = sum(
            each.picture not in ("", "glyph", "background") and min(each.box[2:]) >= 60 for each in others
        )
        return letters + 40 * (pictures + sum(each.role in FIELD_ROLES for each in others)) >= least

    def _asides(self, scope: Span) -> list[Span]:
        """Sidebars with links, which an empty page may keep."""
        links = {
            each: sum(one.role == "link" for one in self.page.controls(each))
            for each in self.landmarks.sidebars
        }
        return [each for each, count in links.items() if count > 2 and not each.holds(scope)]

    @property
    def same_address(self) -> bool:
        """As before the last action, but for a fragment."""
        pages = (*self.before[-1:], self.page)
        return len({each.survey.url.partition("#")[0] for each in pages}) == 1

    def is_content(self, span: Span, scope: Span) -> bool:
        in_panel = any(each.holds(scope) for each in self.landmarks.sidebars + self.landmarks.menus)
        return (
            in_panel
            or any(each.holds(span) for each in self._dropped)
            or self.landmarks.in_shell(scope)
            or not self.landmarks.in_shell(span)
        )

    def _collections(self, kind: str, scope: Span) -> list[tuple[Span, ...]]:
        """The lists of items, cards or rows. Those of which there may be just one come last."""
        page = self.page
        rows = [tuple(Span.around(row) for row in each.rows if row) for each in self.tables]
        groups = [each.items for each in self.groups if each.cards or kind != "card"]
        if kind == "row":
            groups = rows or groups
        elif kind != "card":
            groups += rows
        if kind != "row":
            boxes = [
                each
                for each in page.elements(scope)
                if is_card(page, each) and each.box.width < 0.98 * page.viewport.width
            ]
            groups += [(Span.of(each),) for each in boxes]
        inside = (
            tuple(item for item in each if scope.holds(item) and self.is_content(item, scope))
            for each in groups
        )
        return list(dict.fromkeys(filter(None, inside)))


def _what(leaf: Node) -> str:
    return leaf.text or f"{leaf.tag} {leaf.picture} {leaf.box.width}"


def _is_word_heap(text: str) -> bool:
    words = text.lower().split()
    joined = (
        text.count(".") >= len(words) / 60 or sum(each in FUNCTION_WORDS for each in words) >= len(words) / 10
    )
    return len(words) > 40 and not joined
