"""Whether a claim holds in a scene: the thing is found by its kind, and then by all that is said of it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise

from web2code_gym.verifier.grammar import Claim, Term, Thing
from web2code_gym.verifier.grammar.lexicon import COLLECTIONS, CONTROLS, LANDMARKS, PICTURES, SPOTS, WRITTEN
from web2code_gym.verifier.grammar.words import content_words, has_word, stems, words_of
from web2code_gym.verifier.grounding.identity import Identity
from web2code_gym.verifier.grounding.names import LABELLED, Names, has_name
from web2code_gym.verifier.grounding.page import Span, abreast
from web2code_gym.verifier.grounding.scene import Scene
from web2code_gym.verifier.grounding.states import States
from web2code_gym.verifier.grounding.topics import Topics, describing
from web2code_gym.verifier.grounding.truth import Context, Truth, all_of, any_of

Found = tuple[Span, Truth]
# One of these is as good as several.
_UNCOUNTED = LANDMARKS | WRITTEN - {"heading", "name"} | words_of("code pagination breadcrumb carousel")
# Most pages have these, so only a name tells which one is meant.
_COMMON = COLLECTIONS | words_of("topic content section prose text message link option")
# The rules know where these end.
_BOUNDED = words_of("dialog menu table form footer row")
_WORDED = WRITTEN | words_of("section topic item content link")
_SHAPELESS = words_of("topic text number item date content price prose")
_IN_A_BANNER = words_of("image heading text prose date")
_PASSAGES = words_of("topic section prose message code")
_MOST_CANDIDATES, _MOST_SAMPLED, _MOST_AREAS = 1500, 60, 40
# The share of a list's items that must have a part, if each is said to have it and if the list is.
_NEARLY_EACH, _MANY = 0.75, 0.4


class Judge:
    def __init__(self, scene: Scene, context: Context) -> None:
        self._scene, self._page, self._context = scene, scene.page, context
        self._identity = Identity(scene, context)
        self._topics = Topics(scene, context, self._identity)
        self._names, self._states = Names(scene, self._topics), States(scene, context)
        self._best = cache(self._best_in)

    def presence(self, claim: Claim) -> Truth:
        """Of the thing, even if the claim is that it is absent."""
        whole = self._page.whole
        if is_told_by_change(claim):
            return Truth.of(not self._scene.gone if self._scene.before else None)
        if claim.absent:
            return self._best(replace(claim, absent=False), whole)
        if self._identity.is_a_heap and claim.kind not in LANDMARKS:
            # A table of contents has no prototype, and may quote the pages that have one.
            return Truth.NO if self._identity.expected else min(Truth.UNKNOWN, self._best(claim, whole))
        if self._identity.is_where_the_click_leads(claim, describing(claim.terms)):
            page = Thing("page", (*claim.terms, Term(claim.noun)), "content", parts=claim.parts)
            if (truth := self._best(page, whole)) or claim.names:
                return truth
        return self._best(claim, whole) or self._doubt(claim)

    def _doubt(self, claim: Claim) -> Truth:
        """A thing that was not found may be missing, or the rules may have misjudged the page's parts."""
        whole, pieces, complete = self._page.whole, list(_pieces(claim)), self._identity.is_complete
        if len(pieces) > 1 and all(self._best(each, whole) for each in pieces):
            worded = all(each.kind in _WORDED and not each.states for each in pieces)
            return Truth.LIKELY if worded and complete else Truth.UNKNOWN
        dead = self._context.label and self._scene.unchanged
        if not dead and self._scene.has_body(whole) and any(self._other_readings(claim)):
            return Truth.UNKNOWN
        things = claim.everything()
        static = all(each.states <= SPOTS | {"abreast"} for each in things)
        if not (complete and static) or claim.kind in PICTURES | {"page", "dialog", "menu"}:
            return Truth.NO
        # With all of the prototype's words there, only what is named or has no words is surely missing.
        named = all(has_name(self._scene.words.text, name) for each in things for name in each.names)
        drawn = (each for each in things if each.kind in PICTURES | {"field", "form", "progress", "heading"})
        found = all(self._best(Thing(each.kind, each.terms, many=each.many), whole) for each in drawn)
        return Truth.UNKNOWN if named and found else Truth.NO

    def _other_readings(self, claim: Claim) -> Iterator[bool]:
        """Whether it holds without what the rules only guess at. Names are never given up."""
        scene, whole = self._scene, self._page.whole
        if claim.kind == "page":
            return
        if (plain := self._without_guesses(claim)) != claim:
            yield bool(self._best(plain, whole))
        if claim.kind in ("dialog", "menu", "sidebar") and ("open" in claim.states or claim.kind == "dialog"):
            # Something else than that may have opened, but not another page.
            opened = scene.opened if scene.stayed else []
            what = replace(claim, kind="content", terms=claim.names, states=frozenset(), places=())
            yield any(self._best(what, each) for each in opened)
        # It may stand in what was taken for the header, a side menu or the footer.
        if describing(claim.terms) and not claim.places:
            least = Truth.LIKELY if claim.kind in ("button", "link", "icon") else Truth.YES
            yield any(self._best(claim, each) >= least for each in scene.landmarks.shell)

    def _without_guesses(self, thing: Thing) -> Thing:
        """Which list "the second item" is in, and what plain words such as "the sender" look like."""
        named = any(each.names for each in thing.everything())
        parts = (self._without_guesses(each) for each in thing.parts if not self._is_a_guess(each))
        if named:
            return replace(thing, parts=tuple(parts))
        # "A highlighted note" stands out, but is not the current one of several.
        states = thing.states - {"active"} if thing.kind in _PASSAGES else thing.states
        return replace(thing, parts=tuple(parts), ordinal=0, states=states)

    def _is_a_guess(self, part: Thing) -> bool:
        if part.absent or any(each.names or each.states or each.count for each in part.everything()):
            return False
        # In "features such as triggers", the noun is a word of the text and no button.
        worded = part.noun != part.kind and has_word(self._scene.words.stems, part.noun)
        return worded or part.kind in ("topic", "text", "option")

    def _best_in(self, thing: Thing, scope: Span) -> Truth:
        return any_of(truth for _, truth in self.instances(thing, scope))

    def instances(self, thing: Thing, scope: Span) -> Iterator[Found]:
        """Where the thing may be. Several of a kind make one instance."""
        others = (replace(each, places=each.places or thing.places) for each in thing.others)
        for one in replace(thing, others=()), *others:
            for area, sure in self._areas(one, scope):
                for span, own in self._within(_with_its_name(one), area):
                    if truth := own and min(own, sure, self._neighbours(one, span)):
                        yield span, truth

    def regions(self, place: Thing, scope: Span) -> list[Found]:
        """Like `instances`, for a thing that is said to hold another."""
        if place.kind == "column" and (tables := [each.span for each in self._scene.tables]):
            cells = self.instances(place, scope)
            return [(table, truth) for cell, truth in cells for table in tables if table.holds(cell)]
        if place.kind in ("name", "heading", "tab", "topic", "column"):
            place = replace(place, kind="section", count=0, many=False)
        found = self.instances(place, self._page.whole)
        return [(span.within(scope), truth) for span, truth in found if span.meets(scope)]

    def _areas(self, thing: Thing, scope: Span) -> list[Found]:
        areas = [(scope, Truth.YES)]
        for relation, place in reversed(thing.places):
            # "The article" is the page itself.
            itself = place.kind == "item" and not (place.names or place.ordinal or place.many)
            # A "header image" is in the banner under the bar.
            named = any(each.names for each in thing.everything())
            if place.kind == "header" and thing.kind in _IN_A_BANNER and not named:
                place = replace(place, others=(*place.others, Thing("hero")))
            if _holds(relation, place) and not itself:
                inner = ((each, sure) for area, sure in areas for each in self.regions(place, area))
                areas = [*dict.fromkeys((span, min(truth, sure)) for (span, truth), sure in inner)]
                del areas[_MOST_AREAS:]
        return areas

    def _neighbours(self, thing: Thing, span: Span) -> Truth:
        def lies(relation: str, other: Span) -> bool:
            own, theirs = self._page.box(span), self._page.box(other)
            if relation == "beside" or span.meets(other):
                return True
            return own.bottom > theirs.y if relation == "below" else own.y < theirs.bottom

        def has(relation: str, place: Thing) -> Truth:
            found = self.instances(place, self._page.whole)
            truth = any_of(truth for other, truth in found if lies(relation, other))
            # "Above the folder list" only says where to look.
            return truth or (Truth.UNKNOWN if _is_vague(place) else Truth.NO)

        return all_of(has(*each) for each in thing.places if not _holds(*each))

    def _within(self, thing: Thing, scope: Span) -> Iterator[Found]:
        kind, on_the_page = thing.kind, scope == self._page.whole
        if kind == "page":
            yield scope, min(self._identity.of(thing, self._topics.sections), self._qualities(thing, scope))
        elif kind == "url":
            yield scope, self._names.in_address(thing)
        elif kind in ("topic", "content") or (on_the_page and _is_a_topic(thing)):
            if kind in ("text", "option") and not thing.parts:
                thing = replace(thing, terms=(*thing.terms, Term(thing.noun)))
            yield scope, min(self._topics.subject(thing, scope), self._qualities(thing, scope))
        elif kind == "section" and thing.each and thing.parts:
            yield from self._lists(replace(thing, kind="item", noun=""), scope)
        elif kind == "section":
            for span, truth in self._topics.sections(thing, scope):
                yield span, min(truth, self._qualities(thing, span))
        elif kind == "column" and on_the_page and not (self._scene.tables or thing.names):
            yield from self._within(replace(thing, kind="item"), scope)
        elif kind in COLLECTIONS:
            thing = replace(thing, terms=thing.names) if kind == "row" else thing
            yield from (self._lists if thing.many or kind == "list" else self._items)(thing, scope)
        elif kind == "menu":
            yield from self._menus(thing, scope)
        elif kind == "name" or (kind in WRITTEN - {"heading"} and thing.names and not thing.many):
            yield from self._written(thing, scope)
        else:
            yield from self._among(thing, self._candidates(thing, scope)[:_MOST_CANDIDATES], scope)

    def _candidates(self, thing: Thing, scope: Span) -> list[Span]:
        scene, page, kind = self._scene, self._page, thing.kind
        spans = [*scene.find(kind, scope)]
        if kind in ("button", "link", "tab", "option", "logo") and thing.names:
            # Any element may have a click handler that only its script knows of.
            wanted = [content_words(each.text) for each in thing.names]
            texts = (Span.of(one) for one in page.leaves(scope) if content_words(one.text) in wanted)
            plain = (each for each in texts if page.text(each) and not page.control_of(each))
            spans += [each for each in plain if not any(one.span.holds(each) for one in scene.titles)]
        if kind == "header" and (thing.parts or thing.names):
            spans += scene.find("hero", scope)
        if kind == "sidebar" and "open" in thing.states:
            spans += scene.find("dialog", scope)
        if kind == "image" and any(place.kind == "content" for _, place in thing.places):
            # The picture behind a page's title is not in its text.
            spans = [each for each in spans if not any(each.holds(one.span) for one in scene.titles)]
        if kind == "logo" and (thing.many or describing(thing.terms)):
            spans = scene.find("image", scope) + scene.find("icon", scope) + ([] if thing.many else spans)
        if scope != page.whole:
            # A card's title may be a link in plain type, and its text may be short.
            lines = [each.span for each in page.lines(scope)]
            return spans or {"heading": lines[:2], "prose": lines[1:]}.get(kind, [])
        of_the_shell = kind in LANDMARKS or {"navigation", "nav", "menu"} & {
            *thing.noun.split(),
            *thing.words,
        }
        if (thing.many or kind == "heading") and not (thing.names or of_the_shell):
            return [each for each in spans if scene.is_content(each, scope)]
        return spans

    def _written(self, thing: Thing, scope: Span) -> Iterator[Found]:
        """Text that is given by its words."""
        page = self._page
        figure = not any(letter.isalpha() for each in thing.names for letter in each.text)
        quoted = thing.kind in ("name", "text") and all(each.form == "quoted" for each in thing.names)
        if "active" in thing.states:
            pieces = [Span.of(each) for each in page.leaves(scope) if each.text]
        elif figure or quoted or thing.states:
            pieces = [each.span for each in page.lines(scope)]
        else:
            pieces = [each.span for each in self._scene.landmarks.content(page, scope)]
        hits = [each for each in pieces if all(has_name(page.text(each), name) for name in thing.names)]
        for span in hits[:_MOST_CANDIDATES]:
            near = self._names.beside_its_label(thing, span) if figure else Truth.YES
            yield span, near and self._qualities(thing, span)
        if hits or thing.states:
            return
        if thing.kind == "name" and scope == page.whole and not (figure or quoted):
            truth = self._topics.subject(thing, scope)
        else:
            # It may run over several lines, or stand in a field, in an alert or in the shell.
            truth = self._names.in_text(thing, "\n".join([page.wording(scope), *self._context.alerts]))
        yield scope, min(truth, self._qualities(thing, scope))

    def _menus(self, thing: Thing, scope: Span) -> Iterator[Found]:
        """An open menu. A "menu" may also be the site's navigation, and a "dropdown" a field."""
        scene, opens = self._scene, "open" in thing.states
        # Its name is on the control that opens it.
        named = self._names.in_text(thing, scene.words.text)
        bare = replace(thing, terms=(), states=thing.states - {"open"})
        for span in scene.opened if opens and scene.before else scene.find("menu", self._page.whole):
            # All of another page is new, too.
            if scene.same_address or span in scene.landmarks.menus or scene.landmarks.in_shell(span):
                yield span, min(named, self._qualities(bare, span))
        kinds = ["navigation", "list"] * (thing.noun == "menu")
        if thing.noun.startswith("dropdown") or thing.names:
            kinds += ["select", "button"] if thing.terms and not thing.parts else ["select"]
        for kind in () if opens else kinds:
            yield from self._within(replace(thing, kind=kind), scope)

    def _lists(self, thing: Thing, scope: Span) -> Iterator[Found]:
        groups, thing = self._scene.collections(thing.kind, scope), replace(thing, many=True)
        singles = [each[0] for each in groups if len(each) == 1][: 5 * _MOST_SAMPLED]
        one_will_do = thing.only or (thing.kind == "row" and len(singles) == len(groups))
        # Cards that are not alike still count together, either the outermost or the innermost.
        outer = tuple(each for each in singles if sum(one.holds(each) for one in singles) == 1)
        inner = tuple(each for each in singles if sum(map(each.holds, singles)) == 1)
        for items in dict.fromkeys([*(each for each in groups if each[1:] or one_will_do), outer, inner]):
            yield from self._among(thing, list(items), scope)
        plain = thing.kind == "item" and thing.noun and not (thing.count or thing.only or thing.states)
        if plain and self._identity.is_complete:
            # "The plans are shown" does not say that they are a list.
            yield scope, min(Truth.LIKELY, self._topics.subject(thing, scope), self._qualities(thing, scope))

    def _items(self, thing: Thing, scope: Span) -> Iterator[Found]:
        groups = self._scene.collections(thing.kind, scope)
        lists = [each for each in groups if each[1:]]
        for items in lists if thing.ordinal and lists else groups:
            yield from self._among(thing, list(items), scope)
        if thing.kind != "item" or thing.ordinal:
            return
        # A menu has items too, and an article or a product may be all that the page is about.
        if thing.names and (thing.states or thing.noun in ("item", "entry")):
            yield from self._within(replace(thing, kind="link"), scope)
        if thing.names and not (thing.parts or thing.states):
            yield from self._written(replace(thing, terms=thing.names), scope)
        elif not thing.count:
            yield from self._within(replace(thing, kind="section"), scope)

    def _among(self, thing: Thing, spans: list[Span], scope: Span) -> Iterator[Found]:
        if thing.ordinal:
            if thing.kind in LABELLED:
                spans = [each for each in spans if self._names.fit(thing, each) == Truth.YES] or spans
            spans = thing.at_its_place(spans)
        if thing.many and spans:
            yield self._several(thing, spans, scope)
        elif not thing.many:
            for span in spans:
                if truth := self._names.fit(thing, span):
                    yield span, min(truth, self._qualities(thing, span))

    def _several(self, thing: Thing, spans: list[Span], scope: Span) -> Found:
        """In "cards with prices, such as 'Pro'", each card has a price, and one of them has the name."""
        boxes, each_has = thing.kind in COLLECTIONS | {"form", "table"}, thing.each or thing.only
        common = tuple(part for part in thing.parts if boxes and (each_has or not _is_one_of_them(part)))
        one = replace(thing, terms=thing.names * thing.only, parts=common, states=frozenset())
        spans = spans[:_MOST_SAMPLED] if common and not (thing.count or thing.only) else spans
        scored = ((each, min(self._names.fit(one, each), self._qualities(one, each))) for each in spans)
        kept = {span: truth for span, truth in scored if truth}
        narrowed = thing.only or "filtered" in thing.states or (thing.kind == "row" and thing.names)
        least = thing.count or (1 if narrowed or thing.kind in _UNCOUNTED else 2)
        share = 1 if thing.only else _NEARLY_EACH if thing.each else _MANY * (thing.kind in COLLECTIONS)
        exact = thing.count and not thing.at_least and thing.kind in COLLECTIONS | {"column"}
        if len(kept) < max(least, share * len(spans)) or (exact and len(kept) > thing.count):
            return scope, Truth.NO
        if "abreast" in thing.states and not any(
            abreast(*two) for two in pairwise(map(self._page.box, kept))
        ):
            return scope, Truth.NO
        hull, states = Span.around(kept), thing.states - {"abreast"}
        if thing.only and not (thing.names or thing.count or common):
            states |= {"filtered"}
        rest = replace(thing, parts=tuple(each for each in thing.parts if each not in common))
        return hull, min(
            sorted(kept.values())[len(kept) // 2],
            self._names.fit(thing, hull),
            self._qualities(replace(thing, parts=(), states=states), hull),
            self._qualities(replace(rest, states=frozenset()), hull if boxes else scope),
        )

    def _qualities(self, thing: Thing, span: Span) -> Truth:
        states = all_of(self._states.of(each, thing, span) for each in sorted(thing.states))
        return states and min(states, all_of(self._part(thing, at, span) for at in range(len(thing.parts))))

    def _part(self, thing: Thing, at: int, span: Span) -> Truth:
        part, whole = thing.parts[at], self._page.whole
        shapeless = part.kind in _SHAPELESS and not part.names
        if thing.kind in ("field", "select") and part.kind in ("name", "option", "text", "number"):
            return self._names.in_text(part, self._page.wording(span))
        if thing.kind in PICTURES | WRITTEN | CONTROLS | {"code"}:
            # What a picture or a line is said to come with is beside it, or else just describes it.
            if shapeless and part.kind != "prose":
                return self._topics.belongs(thing, span, describing(part.terms))
            if thing.kind in ("chart", "map", "image") and part.names:
                return max(self._best(part, whole), Truth.LIKELY if thing.kind == "chart" else Truth.UNKNOWN)
            span = span if thing.kind in CONTROLS and part.kind in ("name", "icon", "option") else whole
        if part.absent:
            return (
                Truth.UNKNOWN if _is_vague(part) else self._best(replace(part, absent=False), span).opposite
            )
        if "open" in thing.states and thing.kind in COLLECTIONS:
            # What an accordion's item reveals may lie right after its title.
            span = Span.around([span, *self._states.unfolded(span)])
        if self._is_a_column_or_field(thing, part, span):
            return Truth.YES
        if thing.kind == "table" and part.names and all(each.text.isdecimal() for each in part.names):
            # As in "entries 11 to 20", which stands under it.
            span = whole
        truth = self._best(_as_a_part_of(thing, part), span)
        # In "a form with fields and a map", the map need not be in the form. Nor is a table's pager in it.
        outside = any(each.fresh_start for each in thing.parts[1 : at + 1]) or (
            thing.kind in ("table", "form", "hero", "carousel")
            and part.kind in CONTROLS | {"pagination", "heading"}
        )
        if truth < Truth.YES and outside and thing.kind not in ("dialog", "menu") and not thing.each:
            return max(truth, self._best(part, whole))
        return truth

    def _is_a_column_or_field(self, thing: Thing, part: Thing, span: Span) -> bool:
        """As "names" are in "a table of people with names", and in "a form with name and email"."""
        if thing.kind == "table" and part.kind in _SHAPELESS and not part.names:
            cells = (cell for each in self._scene.tables if each.span == span for cell in each.header)
            header = stems("\n".join(map(self._page.text, cells)))
            return any(has_word(header, word) for word in (*describing(part.terms), *part.noun.split()))
        if thing.kind == "form" and part.kind in WRITTEN | {"topic"} and part.kind != "heading":
            field = replace(part, kind="field", terms=(*part.terms, Term(part.noun)), many=False)
            return self._best(field, span) == Truth.YES
        return False


def is_told_by_change(claim: Claim) -> bool:
    """A claim such as "the answer is hidden" can only be told from what has gone."""
    return claim.absent and (_is_vague(claim) or (claim.kind in ("menu", "sidebar") and not claim.parts))


def _holds(relation: str, place: Thing) -> bool:
    return relation == "in" or (relation == "below" and place.kind in ("name", "section"))


def _with_its_name(thing: Thing) -> Thing:
    """In "the heading shows 'Plans'", what it shows is its name."""
    said = [
        each for each in thing.parts if each.kind == "name" and not (each.absent or each.parts or each.places)
    ]
    if not said or thing.many or thing.kind not in WRITTEN - {"name"}:
        return thing
    parts = tuple(each for each in thing.parts if each is not said[0])
    return replace(thing, terms=thing.terms + said[0].names, parts=parts)


def _as_a_part_of(thing: Thing, part: Thing) -> Thing:
    if (
        thing.kind in ("list", "menu", "navigation", "sidebar")
        and part.kind in ("item", "option")
        and not part.names
    ):
        return replace(part, kind="text", terms=())
    # "Cards with pictures" have one each.
    return (
        replace(part, many=False)
        if thing.many and not part.count and part.kind not in ("item", "row")
        else part
    )


def _pieces(thing: Thing) -> Iterator[Thing]:
    """Its parts and places as things of their own. What has clear bounds keeps its parts."""
    bounded = thing.kind in _BOUNDED or thing.only or thing.ordinal
    parts = tuple(
        each for each in thing.parts if bounded or each.absent or (thing.many and each.kind in PICTURES)
    )
    places = tuple(each for each in thing.places if each[0] == "in" and each[1].kind in _BOUNDED - {"form"})
    yield replace(thing, parts=parts, places=places, each=thing.each and bool(parts))
    for part in (each for each in thing.parts if each not in parts):
        yield from _pieces(part)
    for _, place in (each for each in thing.places if each not in places):
        yield from _pieces(place)


def _is_a_topic(thing: Thing) -> bool:
    """Such as "the licence terms" or "support options", which have no shape of their own."""
    shapeless = thing.kind in ("text", "prose", "option") and not (thing.states or thing.names)
    return shapeless and bool(describing(thing.terms) or thing.parts)


def _is_one_of_them(part: Thing) -> bool:
    return bool(part.count) or part.kind in COLLECTIONS or any(each.names for each in part.everything())


def _is_vague(thing: Thing) -> bool:
    telling = thing.kind == "message" and describing(thing.terms)
    return thing.kind in _COMMON and not telling and not any(each.names for each in (thing, *thing.parts))
