"""A loose action -> moves, each aimed at a described thing."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Literal, NamedTuple

from web2code_gym.browser.live.input import KEY_NAMES
from web2code_gym.verifier.grammar.noun_lists import read_things
from web2code_gym.verifier.grammar.things import Term, Thing
from web2code_gym.verifier.grammar.tokens import NAME, Sentence, Unread

Verb = Literal[
    "click", "double-click", "hover", "type", "select", "check", "uncheck", "visit", "close", "submit",
    "fill", "reveal", "press", "scroll", "back", "forward", "refresh", "open", "wait",
]  # fmt: skip


class Move(NamedTuple):
    verb: Verb
    target: Thing | None = None
    value: str = ""


_OPENERS = (
    "click|tap|press|hit|select|choose|pick|hover|type|enter|fill|check|uncheck|tick|scroll|submit|open|close"
    "|expand|collapse|navigate|go|wait|leave|clear|use|return|observe|locate|find|toggle|switch|set"
    "|follow|dismiss"
)
_THEN = re.compile(
    rf"(?:[,;]? (?:and )?then,? |[,;]? and |[,;] )(?=(?:{_OPENERS})\b(?! (?:button|link|box|field)\b))"
)
_PURPOSE = re.compile(
    r"(?<!^scroll)(?<!^scroll down),? (?:(?:in order )?to (?:open|go|see|view|return|expand|reveal|close"
    r"|navigate|show|display|collapse|toggle|sort"
    r"|filter|switch|submit|dismiss|get|reach|access|read|load|bring|trigger|hide|move|advance|jump"
    r"|visit|select|add"
    r"|remove|start|confirm|cancel|save|send|log-\w+|sign-\w+|search|learn|browse|proceed|continue"
    r"|change|enable"
    r"|activate|focus|check|find|apply|clear|reset|delete|create|make|scroll|run|perform|inspect|explore"
    r"|come|head)\b"
    r"(?! (?:button|link|field|box)\b)|so that\b|so (?:the|it)\b|without (?:filling|entering|typing"
    r"|changing|selecting)\b"
    r"|(?:while )?leaving\b|if (?:it is |not |needed|necessary|present|visible)|again$|once more$|once$).*"
)
_ANOTHER_STEP = re.compile(
    r"\bthen\b| and (?!(?:see|view|show|reveal|read|display) )[a-z-]+ (?:the|an?|it|them)\b"
)
_LEAD_IN = re.compile(
    r"^(?:(?:first|then|next|now|finally),? )?(?:(?P<place>(?:in|on|from|within|under|inside|at) [^,]+), )?"
)
_VALUE = rf"(?:(?:the|an?) )?(?:[a-z-]+ ){{0,3}}?(?:(?:such as|like|e\.g\.,?) )?\(?(?P<value>{NAME}|\d+)\)?"
_BACK = r"(?:browser(?:['’]s)? |browser history )"
# For actions that leave the text to the tester.
_SAMPLES = {
    r"(?:invalid|malformed|incorrect).*e-?mail": "not-an-address",
    r"e-?mail": "robin.lane@example.org",
    r"password": "Tr1cky-passw0rd",
    r"phone|\btel\b": "2025550123",
    r"number|quantity|amount": "2",
    r"\burl\b|website": "https://example.org",
    r"date": "2030-01-15",
    r"name": "Robin Lane",
    r"message|text|comment|subject|description|note": "A note from a visitor",
}


def sample_for(words: str) -> str | None:
    return next((value for pattern, value in _SAMPLES.items() if re.search(pattern, words, re.I)), None)


@lru_cache(1 << 12)
def read_moves(text: str) -> tuple[Move, ...] | None:
    """None unless all of the sentence is read. It may ask for no move, as "Look at the page" does."""
    try:
        said = Sentence(text)
        moves: list[Move] = []
        lead = _LEAD_IN.match(said.text)
        assert lead
        for part in _THEN.split(said.text[lead.end() :]):
            place = f" {lead['place']}" if lead["place"] and not moves else ""
            moves += _Action(said, moves[-1].target if moves else None, place).read(part)
    except Unread:
        return None
    return tuple(moves)


class _Action:
    def __init__(self, said: Sentence, earlier: Thing | None, place: str) -> None:
        """`place` opened the sentence, as in "In the footer, click ..."."""
        self._said, self._earlier, self._place = said, earlier, place

    def read(self, text: str) -> list[Move]:
        if means := re.fullmatch(r"\w+ (.+?) by clicking (?:on )?(?:it|its \w+)", text):
            text = f"click {means[1]}"
        elif means := re.fullmatch(
            r"use (the .+) to (?:open|go to|navigate to|reach|visit|return to|get to) (.+)", text
        ):
            named = re.search(NAME, means[1]) or re.search(r"\b(?:back|forward|logo|arrow|icon)\b", means[1])
            text = (
                text if named else f"go to {means[2]} in {re.sub(r' (?:link|item|button)s?$', '', means[1])}"
            )
        elif means := re.fullmatch(r".+? by (click|select|press|choos|tapp|hover)ing (.+)", text):
            text = f"{means[1].replace('choos', 'choose').replace('tapp', 'tap')} {means[2]}"
        # These forms skip words, among which no further step may hide.
        skipped = (
            text if re.match("wait|observe|look|review|examine|inspect|read|stay|remain|note", text) else ""
        )
        if _ANOTHER_STEP.search(skipped + "".join(_PURPOSE.findall(text))):
            raise Unread
        text = _PURPOSE.sub("", text)
        for pattern, build in self._forms():
            if found := re.fullmatch(pattern, text):
                with suppress(Unread):
                    return build(found)
        raise Unread

    def _forms(self) -> list[tuple[str, Callable[[re.Match[str]], list[Move]]]]:
        def plain(verb: Verb, value: str = "") -> Callable[[re.Match[str]], list[Move]]:
            return lambda found: [
                Move(verb, None, value or self._said.spelt(found.groupdict().get("value") or ""))
            ]

        def aimed(verb: Verb) -> Callable[[re.Match[str]], list[Move]]:
            return lambda found: [
                Move(verb, each, self._said.spelt(found.groupdict().get("value") or ""))
                for each in self._targets(found["target"])
            ]

        button = rf"(?:use|click|press|hit|tap)(?: on)? the {_BACK}"
        return [
            (
                r"(?:go|navigate) back (?:twice|two (?:pages|steps|times))(?: (?:in|using"
                r"|with) the browser.*)?",
                lambda _: [Move("back")] * 2,
            ),
            (
                rf"(?:enter|type|provide|log-in with|sign-in with) (?P<pairs>[a-z -]+ {NAME}(?:(?:,"
                rf"|,? and) [a-z -]+ {NAME})+)",
                self._pairs,
            ),
            (r"(?:go|navigate|return|head) back to the (?:\S+ )?home page", self._home),
            (
                r"(?:go|navigate|return|move|step) back(?:wards?)?(?: (?:to|one|in|using|with"
                r"|via)\b.*)?(?<!link)(?<!logo)(?<!menu)",
                plain("back"),
            ),
            (
                rf"(?:return|go|navigate) to .+ (?:using|with|via) (?:the )?(?:{_BACK})?(?:back"
                rf"|{NAME}) (?:button|navigation|arrow)|return to the previous page",
                plain("back"),
            ),
            (
                rf"{button}(?:back|{NAME}) (?:button|arrow|navigation|function)|use the back button.*"
                rf"|(?:click|press) (?:the )?back(?: button)? (?:in|of) the browser|(?:use )?browser back",
                self._history,
            ),
            (rf"(?:go|navigate|move) forward\b.*|{button}forward (?:button|arrow)", plain("forward")),
            (
                rf"(?:refresh|reload)(?: the (?:\S+ ){{0,2}}(?:page|browser))?|{button}(?:refresh"
                rf"|reload) button",
                plain("refresh"),
            ),
            (
                rf"(?:press|hit)(?: the)? (?P<key>{NAME}|enter|escape|esc|return)(?P<noun> key)?(?: on the"
                rf" keyboard| (?:in|on) the .+ (?:field|box|input|bar))?",
                self._key,
            ),
            (r"wait\b.*", plain("wait")),
            (
                rf"(?!look up {NAME})(?:observe|look|review|examine|inspect|read|stay|remain|note"
                r"|(?:start|begin) (?:on|at|from))\b.*|view the (?:\S+ )?page"
                r"|(?:leave|keep) .+ (?:empty|blank|unchanged|unchecked|as it is)",
                lambda _: [],
            ),
            (
                r"(?:open|load|visit|launch|access) the (?:site|website|application"
                r"|app)(?:['’]s)?(?: home page)?|(?:open|load|launch) the home page",
                plain("open", "/"),
            ),
            (
                r"scroll (?:back |all the way )?(?:down |up )?(?:the page )?to the (?:very )?(?P<value>top"
                r"|bottom)(?: of .+)?",
                plain("scroll"),
            ),
            (
                r"scroll (?:back |further |slowly )?(?P<value>up|down)(?:wards?)?(?: (?:on |through "
                r"|in )?the (?!.* to ).+| a \w+| slightly| further)?",
                plain("scroll"),
            ),
            (r"scroll through .+", plain("scroll", "down")),
            (
                r"scroll\b.*? (?:to|until|towards?|past) (?:(?:see|view|find|reach|reveal"
                r"|locate) )?(?P<target>.+?)(?: (?:is|are|comes?|becomes?) (?:visible|in view|into view"
                r"|shown)| appears?)?",
                aimed("reveal"),
            ),
            (rf"(?:locate|find) (?P<target>(?:the |an? |{NAME}).*)", aimed("reveal")),
            (r"double[- ]click (?:on )?(?P<target>.+)", aimed("double-click")),
            (
                r"(?:click|tap) (?:anywhere |somewhere )?(?:outside|on the backdrop|the backdrop)\b.*",
                plain("close", "outside"),
            ),
            (
                r"(?:hover|mouse|move the (?:mouse|pointer|cursor)(?: pointer| cursor)?)(?: the (?:mouse"
                r"|cursor))? (?:over |on |to |onto )?(?P<target>.+)",
                aimed("hover"),
            ),
            (
                rf"(?:search for|search|look up) {_VALUE}(?: (?:in|using|with|via) (?P<target>.+))?",
                self._search,
            ),
            (
                rf"(?:type|enter|input|write|put|fill in|fill|paste) {_VALUE}(?: (?:in|into|as|for"
                rf"|to) (?P<target>.+))?",
                self._typing,
            ),
            (
                r"(?:fill|complete)(?: in| out)? (?:all |the |every )+(?:\S+ ){0,2}(?:form"
                r"|fields?)(?: fields)?(?: (?:in|of) the (?:\S+ )?form)?(?: with (?:valid|sample|test) \w+)?",
                plain("fill"),
            ),
            (
                rf"(?:fill|complete)(?: in| out)? the (?:\S+ ){{0,2}}form(?: with|:) (?P<pairs>.*{NAME})",
                self._pairs,
            ),
            (rf"(?:fill|populate|complete)(?: in| out)? (?P<target>.+?) with {_VALUE}", self._typing),
            (r"(?:fill|populate)(?: in| out)? (?P<target>.+?)(?: with (?P<words>[a-z -]+))?", self._sampled),
            (
                r"(?:type|enter|input|write|provide) (?P<words>[a-z -]+?)(?: (?:in|into) (?P<target>.+))?",
                self._sampled,
            ),
            (
                r"(?:clear|empty|erase)(?: the text (?:in|from))? (?P<target>.+ (?:field|box|input|bar|area"
                r"|search)\b.*)",
                self._typing,
            ),
            (rf"(?:set|change) (?P<target>.+?)(?: from \S+)? to {_VALUE}(?: [a-z]+)?", aimed("select")),
            (
                rf"(?:select|choose|pick) {_VALUE}(?: (?:option|entries|item))? (?:from|in|as|for"
                rf"|under) (?P<target>.+)",
                aimed("select"),
            ),
            (r"(?:uncheck|untick|deselect) (?P<target>.+)", aimed("uncheck")),
            (
                r"(?:check|tick) (?P<target>.+ (?:checkbox|box|option|radio button)\b.*|" + NAME + ")",
                aimed("check"),
            ),
            (
                r"(?:submit|send)(?: the (?:\S+ ){0,2}(?:form|search|query|message)| it)?(?: (?:empty"
                r"|with .*(?:empty|blank)))?",
                plain("submit"),
            ),
            (
                r"(?:close|dismiss|submit|open|expand|collapse|cancel|return|go|navigate|switch|sort"
                r"|filter)\b.*? (?:using|with|via|through) (?P<target>.+ (?:button|icon|link|logo|arrow|tab"
                r"|header)\b.*|.* logo)",
                aimed("click"),
            ),
            (
                r"(?:close|dismiss) (?:the (?:\S+ ){0,3}(?:dialog|modal|popup|lightbox|overlay|window"
                r"|drawer|alert|banner|notification)|it)",
                plain("close"),
            ),
            (
                r"(?:go|navigate|return|head|browse|proceed)(?: back)? (?:to )?(?P<target>.+?)(?: (?:using"
                r"|via|through) (?P<way>.+))?|visit (?P<page>.+)",
                self._visit,
            ),
            (r"sort (?:the \S+ )?by (?P<target>.+)", aimed("click")),
            (
                r"(?:click|tap|press|hit|select|choose|pick|open|expand|collapse|follow|toggle|activate"
                r"|use|switch(?: back)? to|close|focus|unfold|view|turn (?:on|off)|enable|disable|jump to"
                r"|(?:filter|sort) by)(?: back)?(?: on| into| inside| in)? (?P<target>.+?)(?P<twice> twice"
                r"| two times)?",
                self._clicks,
            ),
        ]

    def _targets(self, text: str) -> list[Thing]:
        if text in ("it", "that", "them") and self._earlier:
            return [self._earlier]
        text = re.sub(
            r" (?:that|which) (?:appears?|opens?|appeared|opened|is (?:shown|displayed"
            r"|open))\b(?! (?:the|an?)\b)",
            "",
            text,
        )
        text = re.sub(r"(?:that|which) opens", "for", text)
        if not re.match(rf"the \({NAME}", text):
            sign = rf"\((?:[×✕☰+<>←→‹›]|{NAME})\)(?= (?:button|icon|arrow))"
            text = re.sub(rf"{sign}|(?:opened|expanded|open) (?=\w*(?:menu|dropdown))", "", text)
        text = re.sub(r"(?<!\S)[×✕](?!\S)", "close", text)
        # In a label, "and" joins words and not controls.
        text = re.sub(
            rf"(?<={NAME}) (?:and|to|for|the|an?|with|in|on|at|by)(?: the| an?| your)? (?={NAME} (?:link"
            rf"|button|page|card|tab|section|menu item)\b)",
            lambda found: " " if self._is_one_name(text, found) else found[0],
            text,
        )
        things = read_things(self._said, self._said.tokens(text + self._place))
        if len(things) > 1 and not all(each.kind == things[0].kind and each.terms for each in things):
            raise Unread
        if any(each.absent or each.count > 1 or each.each or each.is_any_page for each in things):
            raise Unread
        return things

    def _is_one_name(self, text: str, joint: re.Match[str]) -> bool:
        names = (self._said.name(text[at]) for at in (joint.start() - 1, joint.end()))
        return all(each and each.form == "proper" for each in names) and not re.match(
            " (?:in|on) the", joint[0]
        )

    def _clicks(self, found: re.Match[str]) -> list[Move]:
        return [Move("click", each) for each in self._targets(found["target"])] * (2 if found["twice"] else 1)

    def _home(self, found: re.Match[str]) -> list[Move]:
        """It may be several pages back."""
        return [Move("visit", Thing("page", (Term("home"),)))]

    def _history(self, found: re.Match[str]) -> list[Move]:
        words = self._said.spelt(found[0]).lower()
        verbs: tuple[Verb, ...] = "back", "forward", "refresh"
        if not (verb := next((each for each in verbs if each in words), None)):
            raise Unread
        return [Move(verb)]

    def _key(self, found: re.Match[str]) -> list[Move]:
        if key := KEY_NAMES.get(self._said.spelt(found["key"]).lower().replace(" ", "")):
            return [Move("press", None, key)]
        if found["noun"]:
            raise Unread
        return [Move("click", each) for each in self._targets(found["key"])]

    def _field(self, text: str | None) -> Thing | None:
        if not text:
            return None
        (field, *more) = self._targets(text)
        if more:
            raise Unread
        noun = (Term(field.noun),) if field.kind not in ("field", "section", "select") and field.noun else ()
        return replace(field, kind="field", terms=field.terms + noun)

    def _typing(self, found: re.Match[str]) -> list[Move]:
        value, target = found.groupdict().get("value") or "", found["target"] or ""
        # "Enter 'a' in the name field and 'b' in the email field."
        first, *rest = re.split(
            rf",? and (?={NAME} (?:in|into|as|for) )|, (?={NAME} (?:in|into|as|for) )", target, maxsplit=1
        )
        described = re.match(rf"\w+ (?:in )?(?:the|an?) ((?:[a-z-]+ )+){NAME}$", found[0])
        field = self._field(
            first
            or (
                described[1].strip()
                if described and described[1].strip() not in ("text", "word", "value")
                else None
            )
        )
        return [Move("type", field, self._said.spelt(value)), *(self.read(f"type {rest[0]}") if rest else [])]

    def _sampled(self, found: re.Match[str]) -> list[Move]:
        fields = self._targets(found["target"] or found["words"])
        moves = []
        for field in fields:
            label = " ".join([*(each.text for each in field.terms), field.noun])
            words = f"{found['words'] or ''} {label}"
            # A search or a sign-in needs the very words that the site knows.
            if not (value := sample_for(words)) or re.search(
                r"search|wrong|existing|registered|different|same|short|long", words
            ):
                raise Unread
            moves.append(
                Move("type", replace(field, kind="field", terms=field.names or (Term(label),)), value)
            )
        return moves

    def _pairs(self, found: re.Match[str]) -> list[Move]:
        pairs = [
            re.fullmatch(rf"(.+?)(?: as| set to|:| =)? ({NAME})", each)
            for each in re.split(r",? and |, ", found["pairs"])
        ]
        if not all(pairs):
            raise Unread
        return [Move("type", self._field(each[1]), self._said.spelt(each[2])) for each in pairs if each]

    def _search(self, found: re.Match[str]) -> list[Move]:
        field = self._field(found["target"]) or Thing("field", (Term("search"),))
        return [Move("type", field, self._said.spelt(found["value"])), Move("press", None, "Enter")]

    def _visit(self, found: re.Match[str]) -> list[Move]:
        text = found["target"] or found["page"]
        if (path := self._said.spelt(text)).startswith("/") and " " not in path:
            return [Move("open", None, path)]
        self._place += f" in {found['way']}" if found["way"] else ""
        return [Move("visit", each) for each in self._targets(text)]
