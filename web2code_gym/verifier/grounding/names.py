"""Whether something on the page has a thing's names, and answers to its description."""

from itertools import islice

from web2code_gym.verifier.grammar import Term, Thing
from web2code_gym.verifier.grammar.lexicon import CONTROLS, LANDMARKS, PICTURES
from web2code_gym.verifier.grammar.words import (
    content_words,
    has_phrase,
    has_word,
    hint_stems,
    share_in,
    squashed,
    stems,
)
from web2code_gym.verifier.grounding.page import Span
from web2code_gym.verifier.grounding.scene import Scene
from web2code_gym.verifier.grounding.topics import Topics, describing
from web2code_gym.verifier.grounding.truth import Truth, all_of

LABELLED = CONTROLS | {"column"}
_MAIN = {"main", "page", "product", "article"}
_LONGEST_LABEL = 80


class Names:
    def __init__(self, scene: Scene, topics: Topics) -> None:
        self._scene, self._page, self._topics = scene, scene.page, topics

    def fit(self, thing: Thing, span: Span) -> Truth:
        page, kind = self._page, thing.kind
        if not thing.terms:
            return Truth.YES
        if kind == "logo" and not thing.many:
            # Its letters may be drawn, so the site's name may stand anywhere.
            anywhere = f"{self._scene.words.text} {page.survey.title}"
            return Truth.of(all(has_name(anywhere, each) for each in thing.names) or None)
        if kind == "heading" and not thing.many and not self._is_titled(thing, span):
            return Truth.NO
        labelled = kind in LABELLED | {"heading"}
        text = "\n".join([page.wording(span), *(page.labels(page.holder(span)) if labelled else ())])
        if (kind in PICTURES or (kind in LABELLED and not thing.many)) and self._is_called(thing, span, text):
            return Truth.YES
        if labelled and not (thing.many or thing.names):
            return self._topics.unlabelled(thing, span)
        if not labelled:
            text = "\n".join([text, *(each.text for each in self._topics.captions(span))])
        named = self.in_text(thing, text)
        if named == Truth.LIKELY and kind in ("field", "column"):
            return Truth.NO
        if not named or (thing.names and named == Truth.YES):
            return named
        return min(named, self._topics.belongs(thing, span, describing(thing.terms)))

    def in_text(self, thing: Thing, text: str) -> Truth:
        drawn = thing.kind in LANDMARKS | PICTURES
        return all_of(self._topics.excuse(each, drawn) for each in thing.names if not has_name(text, each))

    def in_address(self, thing: Thing) -> Truth:
        url, terms = self._page.survey.url, [term for each in thing.everything() for term in each.terms]
        named = all(each.text.lower() in url.lower() for each in terms if each.form != "plain")
        words = describing(terms)
        return Truth.of(named and (not words or share_in(words, url) > 0) if terms else None)

    def beside_its_label(self, thing: Thing, span: Span) -> Truth:
        """A small number is on most pages, so "the cart badge shows 2" needs it beside the cart."""
        page, words = self._page, describing(thing.terms)
        if not words or any(len(each.text) > 3 for each in thing.names):
            return Truth.YES
        near = ((each.hints, page.text(Span.of(each))) for each in islice(page.lineage(span.start), 4))
        known = hint_stems(" ".join(f"{hints} {text}" for hints, text in near if len(text) < _LONGEST_LABEL))
        return Truth.of(any(has_word(known, each) for each in words))

    def _is_titled(self, heading: Thing, span: Span) -> bool:
        """A few words in a long heading are no title, and a card's heading is not the page's."""
        pieces = [letters for each in self._page.leaves(span) if (letters := squashed(each.text))]
        for name in (squashed(each.text) for each in heading.names if each.form == "quoted"):
            opens = any(each.startswith(name) or name.startswith(each) for each in pieces)
            if not opens and len(name) < 0.45 * sum(map(len, pieces)):
                return False
        if not heading.names or heading.places or _MAIN.isdisjoint(heading.words):
            return True
        largest = max((each.size for each in self._scene.titles), default=0)
        return any(
            each.size >= 0.8 * largest or each in self._scene.titles for each in self._page.lines(span)
        )

    def _is_called(self, thing: Thing, span: Span, text: str) -> bool:
        """By its label or, where it has no letters to show, by what its attributes say."""
        page, words = self._page, describing(thing.terms, labels=True)
        nodes = [page.holder(span), *page.nodes[span.start : min(span.end, span.start + 6)]]
        nodes += islice(page.lineage(span.start), 3 * (thing.kind in PICTURES))
        hints = " ".join(each.hints for each in nodes)
        known = hint_stems(f"{hints} {self._its_form(span)}" if "search" in words else hints)
        if not thing.names:
            return bool(words) and 2 * sum(has_word(known | stems(text), each) for each in words) >= len(
                words
            )
        unlettered = thing.kind in PICTURES or not any(map(str.isalpha, page.text(span)))

        def hinted(name: Term) -> bool:
            allowed = unlettered or (thing.kind == "link" and name.form == "proper")
            return allowed and all(has_word(known, each) for each in content_words(name.text) or [name.text])

        return all(has_name(text, each) or hinted(each) for each in thing.names)

    def _its_form(self, span: Span) -> str:
        """A field that stands alone goes by its button too."""
        for holder in self._page.lineage(span.start):
            if len(controls := self._page.controls(Span.of(holder))) > 1:
                alone = sum(each.role == "field" for each in controls) == 1
                return f"{holder.hints} {self._page.wording(Span.of(holder))[:200]}" * alone
        return ""


def has_name(text: str, name: Term) -> bool:
    """A name in capitals may have other endings or another order, and a single word may be a synonym."""
    if has_phrase(text, name.text):
        return True
    if name.form == "quoted" or not name.text[0].isalpha() or not (words := content_words(name.text)):
        return False
    return all(stems(each) & stems(text) for each in words) if words[1:] else has_word(stems(text), words[0])
