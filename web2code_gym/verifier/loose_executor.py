"""Carries out moves and decides claims, for the sentences that only the loose grammar reads."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import islice

from web2code_gym.browser.live import User
from web2code_gym.browser.live.input import Control
from web2code_gym.browser.live.survey import Node, Survey, screens, survey
from web2code_gym.verifier.executor import choose, patiently, perform
from web2code_gym.verifier.grammar import Claim, Move, Term, Thing
from web2code_gym.verifier.grammar.actions import sample_for
from web2code_gym.verifier.grammar.lexicon import LANDMARKS
from web2code_gym.verifier.grammar.words import content_words, has_phrase, has_word, stems
from web2code_gym.verifier.grounding.claims import Judge, is_told_by_change
from web2code_gym.verifier.grounding.controls import Finder
from web2code_gym.verifier.grounding.page import Span, TooIntricate
from web2code_gym.verifier.grounding.prototypes import is_home
from web2code_gym.verifier.grounding.scene import Scene
from web2code_gym.verifier.grounding.topics import describing
from web2code_gym.verifier.grounding.truth import Context, Truth
from web2code_gym.verifier.step_parser import Step

_CLOSERS = Thing("button", (Term("close"),)), Thing("button", (Term("cancel"),))


class LooseExecutor:
    """One workflow's."""

    def __init__(self, user: User) -> None:
        self._user, self.clicked = user, ""
        self._earlier: list[Survey] = []

    def forget(self) -> None:
        self._earlier = []

    def remember(self) -> None:
        """Some claims speak of what an action changes."""
        self._earlier = [*self._earlier[:1], *self._earlier[1:][-2:], survey(self._user.window)]

    def move(self, move: Move, context: Context) -> Truth:
        """`NO` if its control is missing, and `UNKNOWN` if it may be there under another description."""
        try:
            return self._move(move, context)
        except TooIntricate:
            return Truth.UNKNOWN

    def _move(self, move: Move, context: Context) -> Truth:
        user, (verb, target, value) = self._user, move
        if verb == "close":
            return Truth.of(self._close(value, context))
        if verb == "submit":
            return Truth.of(self._send(context))
        if verb == "fill":
            return Truth.of(self._fill())
        if target is None:
            assert verb != "visit"
            return Truth.of(not perform(user, Step(verb, None, value)))
        if verb == "reveal":
            return self._reveal(target, context)
        if verb == "select":
            return self._select(target, value, context)
        control = patiently(user, lambda: self._reach(target, context), bool) or self._behind_a_menu(
            target, context
        )
        if not control and verb == "visit" and is_home(" ".join(target.words)) and not target.places:
            # The sentence does not say how, and a site need not have a link to its first page.
            return Truth.of(not perform(user, Step("open", None, "/")))
        if not control:
            return Truth.UNKNOWN if Finder(self._scene(), context).could_be_missed(target) else Truth.NO
        if verb == "hover":
            user.hover(control)
        elif verb == "type":
            user.fill(control, value)
        elif (
            verb not in ("check", "uncheck")
            or control.checked is None
            or control.checked != (verb == "check")
        ):
            user.click(control, 1 + (verb == "double-click"))
        return Truth.YES

    def decide(self, claims: Sequence[Claim], context: Context, named: bool) -> list[Truth]:
        """They have to hold at once. `named` says that an exact check has found text on the page."""
        marks = any("active" in each.states for claim in claims for each in claim.everything())
        context = replace(context, clicked=self.clicked)
        given, truths = claims, [Truth.UNKNOWN] * len(claims)
        if not named and all(each.absent for each in claims):
            # Nothing is absent from an empty page in the sense that a test means.
            claims = [*claims, Thing("page")]
        with self._user.hands_off() if marks else nullcontext(), suppress(TooIntricate):
            truths = patiently(
                self._user, lambda: self._decided(claims, context), lambda found: Truth.NO not in found
            )
        truths = [min([each, *truths[len(given) :]]) for each in truths[: len(given)]]
        return settled(given, truths, named or bool(context.expected))

    def _decided(self, claims: Sequence[Claim], context: Context) -> list[Truth]:
        """What the page says it shows is the most that can hold. Its screens then have to confirm that."""
        window, scene = self._user.window, Scene(survey(self._user.window), self._earlier, context.prototypes)
        context = replace(context, alerts=tuple(window.alerts))
        judge = Judge(scene, context)
        most = [judge.presence(each) for each in claims]
        seen = [
            Truth.NO if truth and not is_told_by_change(claim) else truth
            for claim, truth in zip(claims, most, strict=True)
        ]
        if any(not truth and not claim.absent for claim, truth in zip(claims, most, strict=True)):
            return [Truth.YES if claim.absent else truth for claim, truth in zip(claims, most, strict=True)]
        shown: set[int] = set()
        try:
            for more in screens(window, _by_relevance(scene, claims)) if seen != most else ():
                judge = Judge(scene.showing(shown := shown | more), context)
                seen = [
                    now if now == top else min(top, judge.presence(claim))
                    for claim, now, top in zip(claims, seen, most, strict=True)
                ]
                if seen == most:
                    break
        finally:
            window.ask("restore")
        return [truth.opposite if claim.absent else truth for claim, truth in zip(claims, seen, strict=True)]

    def _scene(self) -> Scene:
        return Scene(survey(self._user.window), self._earlier)

    def _reach(self, target: Thing, context: Context) -> Control | None:
        scene = self._scene()
        at_the_top = any(each.kind in ("logo", "header", "navigation") for each in target.everything())
        if at_the_top and not scene.landmarks.headers and scene.page.scrolled:
            # A header may slide away while the page is scrolled down.
            perform(self._user, Step("scroll", None, "top"))
            scene = self._scene()
        for index in Finder(scene, context).ranked(target):
            if control := self._user.surveyed(index):
                self.clicked = scene.caption_of(Span.of(scene.page.nodes[index]))
                return control
        return None

    def _behind_a_menu(self, target: Thing, context: Context) -> Control | None:
        """An item that is said to be in a named menu may need that menu opened."""
        for _, place in target.places:
            if place.kind != "menu" or not place.names:
                continue
            if opener := self._reach(Thing("link", place.names), context):
                for act in self._user.hover, self._user.click:
                    act(opener)
                    if control := self._reach(target, context):
                        return control
        return None

    def _reveal(self, target: Thing, context: Context) -> Truth:
        """Checks look at all of a page, so only a named place has to exist."""
        scene = self._scene()
        found = sorted(
            Judge(scene, context).instances(target, scene.page.whole),
            key=lambda each: (-each[1], scene.landmarks.in_shell(each[0])),
        )
        for span, _ in found[:1]:
            self._user.surveyed(scene.page.leaves(span)[0].index if scene.page.leaves(span) else 0)
            self._user.window.rest()
        named = all(has_phrase(scene.words.text, each.text) for each in target.names if each.form == "quoted")
        return Truth.YES if named else Truth.NO

    def _select(self, target: Thing, value: str, context: Context) -> Truth:
        user, scene = self._user, self._scene()
        offering = [
            each.index
            for each in scene.page.controls(scene.page.whole)
            if any(has_phrase(one, value) for one in each.options)
        ]
        ranked = Finder(scene, context).ranked(replace(target, kind="select"))
        for index in sorted(offering, key=lambda each: each not in ranked[:1]):
            if user.surveyed(index) and user.pick(value):
                return Truth.YES
        field = (
            self._reach(replace(target, kind="field"), context)
            if target.kind in ("field", "topic", "name", "number")
            else None
        )
        if field and field.role == "field":
            user.fill(field, value)
            return Truth.YES
        option = Thing("option", (Term(value, "quoted"),))
        if self.move(Move("click", option.within("in", target)), context) == Truth.YES:
            return Truth.YES
        opener = self._reach(replace(target, kind="button"), context) if target.terms else None
        return Truth.YES if opener and choose(user, opener, value) else Truth.NO

    def _close(self, how: str, context: Context) -> bool:
        user, landmarks = self._user, self._scene().landmarks
        closers = [each.within("in", Thing("dialog")) for each in _CLOSERS] if landmarks.dialogs else _CLOSERS
        if how == "outside":
            user.click(Control(2, user.window.viewport.height - 2))
        elif closer := self._first(closers, context):
            user.click(closer)
            return True
        else:
            user.press("Escape")
        return bool(landmarks.dialogs or landmarks.menus)

    def _send(self, context: Context) -> bool:
        scene = self._scene()
        buttons = [Thing("button", terms).within("in", Thing("form")) for terms in ((Term("submit"),), ())]
        if scene.find("form", scene.page.whole) and (button := self._first(buttons, context)):
            self._user.click(button)
        else:
            self._user.press("Enter")
        return bool(scene.find("field", scene.page.whole))

    def _fill(self) -> bool:
        scene = self._scene()
        largest = sorted(scene.find("form", scene.page.whole), key=lambda each: each.start - each.end)[:1]
        fields = [each for form in largest for each in scene.page.controls(form) if each.role == "field"]
        for field in fields:
            if control := self._user.surveyed(field.index):
                self._user.fill(control, sample_for(" ".join([*field.labels, field.hints])) or "Sample")
        return bool(fields)

    def _first(self, targets: Sequence[Thing], context: Context) -> Control | None:
        return next(filter(None, (self._reach(each, context) for each in targets)), None)


def settled(claims: Sequence[Claim], truths: Sequence[Truth], known: bool) -> list[Truth]:
    """What is only likely holds if the page is `known` to be the right one, or another claim shows that."""
    sure = (
        claim for claim, truth in zip(claims, truths, strict=True) if truth == Truth.YES and not claim.absent
    )
    known |= any(
        (each.names or describing(each.terms) or (each.kind == "page" and each.terms))
        and each.kind not in LANDMARKS
        for claim in sure
        for each in claim.everything()
    )
    return [(Truth.YES if known else Truth.UNKNOWN) if each == Truth.LIKELY else each for each in truths]


def _by_relevance(scene: Scene, claims: Sequence[Claim]) -> list[Node]:
    """A long page is not looked at to its end, so what has the claims' words comes first."""
    terms = [term for claim in claims for thing in claim.everything() for term in thing.names]
    words = [word for each in terms for word in content_words(each.text)]

    def is_named(leaf: Node) -> bool:
        return any(has_phrase(leaf.text, each.text) for each in terms) or (
            len(leaf.text) < 60 and any(has_word(stems(leaf.text), each) for each in words)
        )

    leaves = scene.page.leaves(scene.page.whole)
    named = list(islice(filter(is_named, leaves), 4))
    others = (each for each in leaves if each not in named)
    return [*named, *sorted(others, key=lambda each: scene.landmarks.in_shell(Span.of(each)))]
