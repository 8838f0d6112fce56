"""What a page or a part of it is about. The expected prototype tells which words to ask for."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from web2code_gym.verifier.grammar import Term, Thing
from web2code_gym.verifier.grammar.lexicon import GENERIC, LANDMARKS
from web2code_gym.verifier.grammar.words import content_words, has_phrase, has_word, share_in, stems, words_of
from web2code_gym.verifier.grounding.identity import HALF, MOST, Identity
from web2code_gym.verifier.grounding.page import Line, Span
from web2code_gym.verifier.grounding.scene import Scene
from web2code_gym.verifier.grounding.truth import Context, Truth, all_of

_JUST_CLICKED = words_of("selected clicked chosen")
# These say nothing of a card, but they tell one field or button from another.
_LABEL_WORDS = words_of("title user new view top left right")
_USUAL_LABELS = stems("name email password phone message subject search address city date price quantity")
_LONGEST_TITLE = 120


def describing(terms: Sequence[Term], labels: bool = False) -> list[str]:
    """The words that tell a thing from others of its kind."""
    words = dict.fromkeys(word for each in terms if each.form == "plain" for word in content_words(each.text))
    return [each for each in words if each not in GENERIC or (labels and each in _LABEL_WORDS)]


class Topics:
    def __init__(self, scene: Scene, context: Context, identity: Identity) -> None:
        self._scene, self._page, self._context = scene, scene.page, context
        self._identity, self._expected = identity, identity.expected

    def subject(self, thing: Thing, scope: Span) -> Truth:
        """Whether the text there is about this."""
        scene, page, words = self._scene, self._page, describing(thing.terms)
        whole, lines = scope == page.whole, scene.body(scope)
        if not (scene.has_body(scope) if whole else page.leaves(scope)):
            return Truth.NO
        fields = (
            each for each in page.leaves(scope) if each.labels and scene.is_content(Span.of(each), scope)
        )
        text = "\n".join(
            [*(each.text for each in lines), *(label for each in fields for label in each.labels)]
        )
        if not (named := all_of(self._mentions(text, each, bool(words)) for each in thing.names)):
            return named
        if not whole:
            found = not words or thing.names or share_in(words, text) >= HALF
            return min(named, Truth.YES if found else self.belongs(thing, scope, words))
        words += [word for each in thing.names for word in content_words(each.text)]
        if self._expected:
            return min(named, self._as_in_the_prototype(words))
        if self._context.label and scene.unchanged:
            # These are the words of the page on which a dead link was clicked.
            return Truth.NO
        under_title = share_in(words, "\n".join(each.text for each in lines if each not in scene.titles[:1]))
        if not words or (under_title and (share := share_in(words, text)) >= 0.3):
            return min(named, Truth.LIKELY) if words and share < HALF else named
        # The text may say it in other words, if its title has one that is not just the link's.
        titled = share_in([each for each in words if not share_in([each], self._context.label)], text)
        return Truth.NO if len(words) > 2 and under_title < 0.2 and not titled else Truth.UNKNOWN

    def _mentions(self, text: str, name: Term, described: bool) -> Truth:
        if _is_named(text, name, 0.66):
            return Truth.YES
        # In "the features of Acme", the site's name may stand only in its header.
        return (
            Truth.LIKELY if described and has_phrase(self._scene.words.text, name.text) else self.excuse(name)
        )

    def _as_in_the_prototype(self, words: list[str]) -> Truth:
        """The test was written from the prototype, so it holds if the lines that it speaks of are there."""
        assert self._expected
        if self._identity.is_elsewhere:
            return Truth.NO
        if len(passage := self._expected.passage(words)) > 1:
            return Truth.of(self._scene.words.share_of(passage) >= HALF)
        match = self._identity.match
        return Truth.YES if match >= MOST else Truth.LIKELY if match >= HALF else Truth.UNKNOWN

    def sections(self, thing: Thing, scope: Span) -> Iterator[tuple[Span, Truth]]:
        scene, page, words = self._scene, self._page, describing(thing.terms)
        if not (thing.names or words):
            titles = sum(scope.holds(each.span) for each in page.headings)
            count = max([titles, *map(len, scene.collections("card", scope))]) if thing.many else 0
            yield scope, Truth.of(count >= max(2, thing.count)) if thing.many else self.subject(thing, scope)
            return

        def is_its_title(text: str) -> bool:
            named = all(_is_named(text, each, 0.99) for each in thing.names)
            return len(text) < _LONGEST_TITLE and (named if thing.names else share_in(words, text) >= HALF)

        labels = [each for each in page.lines(scope) if is_its_title(each.text)]
        headings = [each for each in labels if page.is_heading(each) and scene.is_content(each.span, scope)]
        linked = [each for each in labels if thing.names and page.control_of(each.span)]
        for label in headings or [each for each in labels if thing.names and each not in linked][:8]:
            under = (each for each in page.leaves(page.section(label)) if not label.span.holds(Span.of(each)))
            shown = (each for each in under if each.text or each.picture or each.role)
            if any(scene.is_content(Span.of(each), label.span) for each in shown):
                yield page.section(label), Truth.YES
        if headings:
            return
        # A group in a menu goes by the name of the link that unfolds it.
        for label in linked if thing.states or thing.parts or thing.noun != "section" else ():
            groups = (
                span for each in page.lineage(label.span.start) if page.lines(span := Span.of(each))[1:]
            )
            if (group := next(groups, None)) and page.lines(group)[0].span == label.span:
                yield group, Truth.YES
        # "The skills section" may have another heading, or none. One that is quoted or was seen may not.
        lost = (
            self._expected and not labels and any(self._expected.words.has(each.text) for each in thing.names)
        )
        if not lost and all(each.form != "quoted" for each in thing.names):
            truth = self.subject(thing, scope)
            truth = max(truth, self.belongs(thing, scope, words)) if truth and thing.parts else truth
            yield scope, min(Truth.LIKELY, truth)

    def captions(self, span: Span) -> list[Line]:
        """The headings over something, and the lines right around it."""
        page = self._page
        cut = bisect_left(page.headings, span.start, key=lambda each: each.span.start)
        over = page.headings[max(0, cut - 12) : cut]
        outer = [each for each in over if page.section(each).holds(span)]
        before, after = Span(max(0, span.start - 12), span.start), Span(span.end, span.end + 6)
        near = *over[-1:], *outer, *page.lines(before)[-2:], *page.lines(after)[:1]
        return [each for each in near if self._scene.is_content(each.span, span)]

    def belongs(self, thing: Thing, span: Span, words: list[str]) -> Truth:
        """Whether words that only describe, as in "event cards", can be meant of this one."""
        scene, own = self._scene, self._page.wording(span)
        if not words:
            return Truth.YES
        if thing.kind in LANDMARKS | {"logo", "dialog", "breadcrumb"} or scene.landmarks.in_shell(span):
            return Truth.YES if share_in(words, own) else Truth.LIKELY
        if self._identity.is_elsewhere:
            return Truth.NO
        if thing.kind == "message":
            if share_in(words, own) > 1 / 3 or share_in(words, "\n".join(self._context.alerts)):
                return Truth.YES
            # Any new text may be the message in other words. Without any, there is none.
            return Truth.of(
                None if any(each.index in scene.fresh for each in self._page.leaves(span)) else False
            )
        around = "\n".join([own, *(each.text for each in self.captions(span))])
        if share_in(words, around) > (1 / 3 if thing.kind in ("text", "prose", "heading") else 0):
            return Truth.YES
        lost = self._is_in_the_prototype(words) and not share_in(words, scene.words.text)
        return Truth.NO if lost else Truth.LIKELY

    def unlabelled(self, thing: Thing, span: Span) -> Truth:
        """Whether a control or a heading can be the described one although its label lacks the words."""
        words, label = describing(thing.terms, labels=thing.kind != "heading"), self._page.wording(span)
        if thing.kind == "heading" and self._context.clicked and _JUST_CLICKED.intersection(thing.words):
            return Truth.of(share_in(content_words(label), self._context.clicked) > HALF)
        if not words or share_in(words, label) >= HALF:
            return Truth.YES
        if thing.kind == "heading":
            return (
                self.belongs(thing, span, words)
                if self._scene.is_content(span, self._page.whole)
                else Truth.NO
            )
        lettered = any(map(str.isalpha, label))
        if self._identity.match >= MOST and not self._is_in_the_prototype(words):
            return Truth.UNKNOWN if lettered and thing.kind in ("field", "column") else Truth.LIKELY
        # "The recipient field" may be labelled "To", but an email field is called so.
        usual = thing.kind in ("field", "column") and any(has_word(_USUAL_LABELS, each) for each in words)
        sure = usual or self._identity.is_elsewhere or self._is_in_the_prototype(words)
        return Truth.NO if lettered and sure else Truth.UNKNOWN

    def excuse(self, name: Term, drawn: bool = False) -> Truth:
        """For a name that the page lacks. If the prototype lacks it too, it was only the writer's word."""
        if name.form == "proper" and self._expected and self._identity.match >= MOST:
            known = self._expected.words
            if not (known.has(name.text) or share_in(content_words(name.text), known.text) == 1):
                return Truth.LIKELY
        return Truth.UNKNOWN if drawn else Truth.NO

    def _is_in_the_prototype(self, words: list[str]) -> bool:
        return bool(self._expected and any(map(self._expected.mentions, words)))


def _is_named(text: str, name: Term, least: float) -> bool:
    return has_phrase(text, name.text) or (
        name.form == "proper" and share_in(content_words(name.text), text) > least
    )
