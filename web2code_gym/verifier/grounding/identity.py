"""Which page this is: by the words of the prototype that it should match, or else by what it calls itself."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from urllib.parse import urlsplit

from web2code_gym.verifier.grammar import Thing
from web2code_gym.verifier.grammar.lexicon import GENERIC
from web2code_gym.verifier.grammar.words import content_words, has_phrase, share_in, stem, stems, words_of
from web2code_gym.verifier.grounding.looks import is_marked
from web2code_gym.verifier.grounding.page import Line, Span
from web2code_gym.verifier.grounding.prototypes import ONE_OF_MANY, Prototype, is_home
from web2code_gym.verifier.grounding.scene import Scene
from web2code_gym.verifier.grounding.truth import Context, Truth

Sections = Callable[[Thing, Span], Iterable[tuple[Span, Truth]]]
# Shares of a prototype's own words: the page lacks nothing, it lacks little, it is that page, it is another.
_NEARLY_ALL, MOST, HALF, _FEW = 0.9, 0.8, 0.5, 0.2
_LEAST_PROSE = 80
# Words for a site's first page.
_HUBS = stems("index main dashboard overview welcome listing list start")
# Elsewhere these say nothing, but a page may be called so.
_PAGE_NAMES = words_of(
    "form forms buttons cards icons images layout links users documentation guide introduction"
    " examples options"
    " posts articles blank empty data"
)


class Identity:
    def __init__(self, scene: Scene, context: Context) -> None:
        self._scene, self._page, self._context = scene, scene.page, context
        self.expected = context.expected if context.expected and context.expected.own else None

    @cached_property
    def match(self) -> float:
        """The share of the expected prototype's own words that the page has."""
        return self._scene.words.share_of(self.expected.own) if self.expected else 0.0

    @property
    def is_complete(self) -> bool:
        return self.match >= _NEARLY_ALL

    @cached_property
    def is_elsewhere(self) -> bool:
        return bool(self.expected and self.match < _FEW and not self._is(self.expected, whole=False))

    @cached_property
    def _showing(self) -> list[Prototype]:
        return self._context.prototypes.shown(self._scene.words)

    @cached_property
    def is_a_heap(self) -> bool:
        """It shows several pages at once, none of whose prototypes has the others' words."""
        shown, words = self._context.prototypes.shown, self._scene.words
        rivalled = (each.whole and any(other.whole for other in shown(words, each)) for each in self._showing)
        return bool(self._showing) and all(rivalled)

    def is_where_the_click_leads(self, claim: Thing, described: list[str]) -> bool:
        """After a click on "Setup", "the Setup chapter" is a page. The link itself is not enough."""
        words = [word for each in claim.names for word in content_words(each.text)] + described
        label = self._context.label
        whole = claim.kind in ("topic", "content") or claim.noun in ("article", "post")
        same = share_in(content_words(label), " ".join(words)) > 0.5 and share_in(words, label) >= 0.5
        for name in (content_words(each.text) for each in claim.names[:1]):
            same &= len(name) < 2 or share_in(name, label) > 0.5
        return whole and same and not (claim.places or claim.states or self._scene.stayed)

    def of(self, thing: Thing, sections: Sections) -> Truth:
        scene, whole = self._scene, self._page.whole
        name = " ".join(each.text for each in thing.terms).strip()
        if thing.is_any_page or not name:
            return Truth.of(scene.has_body(whole))
        # On a site of one page, the menu leads to sections.
        if thing.noun == "section" and len(scene.fresh) < _FEW * len(self._page.leaves(whole)):
            found = (span for span, truth in sections(thing, whole) if truth == Truth.YES)
            if any(each.in_view for span in found for each in self._page.leaves(span)[:3]):
                return Truth.YES
            if scene.before and scene.same_address:
                return Truth.NO
        if (prototype := self._prototype_of(name)) and prototype.own:
            if self._is(prototype, whole=thing.noun == "content"):
                return Truth.YES
            return Truth.UNKNOWN if thing.noun != "content" and self._calls_itself(name) else Truth.NO
        return self._without_a_prototype(thing, name) if scene.has_body(whole) else Truth.NO

    def _calls_itself(self, name: str) -> bool:
        """Then it may be that page with much of it lost, or the prototype may be of another."""
        titles = [*self._scene.titles, *self._first_heading]
        more = any(each not in titles for each in self._scene.body(self._page.whole))
        named = (
            share_in(content_words(name) or name.lower().split(), "\n".join(each.text for each in titles))
            > HALF
        )
        return named and more and not self._showing

    @cached_property
    def _first_heading(self) -> list[Line]:
        """It is not among the titles if the menu has the same words."""
        return [each for each in self._page.headings if not self._scene.landmarks.in_shell(each.span)][:1]

    def _prototype_of(self, name: str) -> Prototype | None:
        prototypes = self._context.prototypes
        named = prototypes.named(name)
        if is_home(name):
            return named or self._context.home
        return self.expected or (
            named if named in self._showing else prototypes.named(name, one_of_many=False)
        )

    def _is(self, prototype: Prototype, whole: bool) -> bool:
        """`whole` asks for the page's content, and not just for the page."""
        scene, words = self._scene, self._scene.words
        rest = [each for each in prototype.own if each.text != prototype.title]
        if (rest and not words.share_of(rest)) or not scene.content:
            return False
        share, rivals = words.share_of(prototype.own), self._context.prototypes.shown(words, prototype)
        title = max(scene.titles, key=lambda each: each.size, default=None)
        own = {each.text: min(80, len(each.text)) for each in scene.body(self._page.whole) if each != title}
        known = sum(weight for text, weight in own.items() if prototype.words.has(text))
        faithful = known / max(1, sum(own.values()))
        if share < HALF:
            # Words in pictures are in a prototype too, and a page that has lost a part is still that page.
            enough = share >= (0.25 if whole else 0.08) and scene.has_body(self._page.whole, _LEAST_PROSE)
            return enough and faithful >= 0.7 and not rivals
        # A home page may show all that a small page has, and more.
        if prototype.whole and any(
            each.whole and words.share_of(each.own) >= share - 0.15 for each in rivals
        ):
            return False
        # Two products' pages differ in little but their titles.
        retitled = title and prototype.whole and not prototype.is_titled(title.text)
        return not retitled or faithful >= MOST

    def _without_a_prototype(self, thing: Thing, name: str) -> Truth:
        scene, context, survey = self._scene, self._context, self._page.survey
        titles, address = "\n".join(each.text for each in scene.titles), urlsplit(survey.url)
        at_home = context.home in self._showing if context.home else address.path in ("/", "/index.html")
        if is_home(name):
            doubtful = not (scene.titles and address.path.strip("/"))
            return Truth.of(at_home or share_in(["home"], titles) > 0 or (None if doubtful else False))
        said, about = content_words(name), ["about"] * name.lower().startswith("about")
        words = about + [each for each in said if each not in GENERIC]
        words = words or [each for each in said if each in _PAGE_NAMES]
        telling = [each for each in words if stem(each) not in ONE_OF_MANY | _HUBS]
        # Of "the colour utilities page", the word that was on the link tells it from its neighbours.
        clicked = [each for each in telling or words if share_in([each], context.label)]
        named = [word for each in thing.names for word in content_words(each.text)]
        key, hub = named or clicked or telling or words, bool(stems(name) & _HUBS)

        if share_in(key, titles) > 0.5 or any(has_phrase(titles, each.text) for each in thing.names):
            return Truth.YES
        if at_home and hub and (not telling or share_in(telling, f"{titles} {survey.title}") > 0.5):
            return Truth.YES
        if scene.before and not scene.fresh:
            return Truth.NO
        if not thing.names and any(self._was_clicked(each.text) for each in scene.titles):
            return Truth.YES
        if self._showing and not any(share_in(key, f"{each.name} {each.title}") for each in self._showing):
            return Truth.NO if telling or at_home or hub else Truth.LIKELY
        signs = share_in(key, "\n".join([titles, *self._signs(key), address.path, address.fragment]))
        if signs > 0.5:
            return Truth.YES
        if not (thing.names or clicked) and (signs or not telling):
            return Truth.UNKNOWN if not telling and context.clicked and scene.titles else Truth.LIKELY
        # Its heading may have other words than its link. Then the text should at least have them.
        prose = (
            each.text for each in scene.body(self._page.whole)[:12] if not self._page.control_of(each.span)
        )
        doubtful = (signs and not thing.names) or share_in(key, "\n".join(prose)) == 1
        return Truth.UNKNOWN if doubtful else Truth.NO

    def _was_clicked(self, title: str) -> bool:
        label, around = content_words(self._context.label), self._context.clicked
        return len(title) > 3 and (has_phrase(around, title) or share_in(label, title) > 0.6)

    def _signs(self, words: list[str]) -> Iterator[str]:
        """Where else a page says which one it is: its title, breadcrumb, first lines and marked menu item."""
        scene, page = self._scene, self._page
        yield page.survey.title
        yield from map(page.text, scene.find("breadcrumb", page.whole))
        yield from (each.text for each in self._first_heading if has_phrase(self._context.label, each.text))
        first = scene.body(page.whole)[:3]
        yield from (each.text for each in first if len(each.text) < 80 and not page.control_of(each.span))
        for item in (each for span in scene.landmarks.shell for each in page.leaves(span)):
            # The pointer may still mark the link that was clicked, so the page has to say so too.
            current = any("current" in each.states for each in islice(page.lineage(item.index), 4))
            if current and share_in(words, item.text) and is_marked(page, Span.of(item)):
                yield item.text
