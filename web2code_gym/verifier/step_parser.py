"""A test's sentences -> steps and checks. A sentence is read whole or not at all."""

import re
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple, TypeVar

from web2code_gym.browser.live import Query
from web2code_gym.browser.live.input import KEY_NAMES
from web2code_gym.verifier.grammar.tokens import QUOTED

T = TypeVar("T")
Verb = Literal[
    "click", "double-click", "hover", "type", "select", "check", "uncheck", "upload",
    "press", "scroll", "reveal", "back", "forward", "refresh", "open", "wait",
]  # fmt: skip
Claim = Literal["text", "control", "value", "checked", "url", "order", "picture"]


class Step(NamedTuple):
    verb: Verb
    target: Query | None = None
    value: str = ""
    content: str = ""
    literal: bool = True
    """The target is named, and not described. If a description finds nothing, rules can't tell why."""


class Check(NamedTuple):
    claim: Claim
    target: Query
    value: str = ""
    holds: bool = True


_ROLES = {
    "link": "link|navigation (?:menu )?(?:item|link)|nav (?:item|link)",
    "button": "button",
    "checkbox": "check ?box|radio(?: button)?|switch|toggle",
    "field": "(?:text |input |search )?(?:field|box|input|bar)|text ?area",
    "dropdown": "drop-?down(?: menu| list)?|select(?:or)?",
    "": "(?:drop-?down )?menu (?:item|option|link)"
    "|menu|card|tab|option|item|entry|row|text|heading|icon|logo|image|picture",
}
_LANDMARKS = {
    "navigation": r"(?:(?:top|main|primary|site) )?(?:nav(?:igation)?(?: ?bar| menu)?|menu(?: bar)?)"
    r"|drop-?down(?: menu)?",
    "header": r"(?:(?:top|page|site) )?header(?: navigation| menu)?|top bar",
    "footer": r"(?:(?:page|site) )?footer(?: section| navigation)?",
    "sidebar": r"(?:(?:left|right) )?side ?(?:bar|menu|navigation)",
    "dialog": r"dialog|modal|pop-?up",
    "form": "form",
    "main": r"main content(?: area)?",
}
_OFFSET = 0xE000
# Each quotation is replaced by one private character, so that no word inside it is taken for grammar.
_Q = "[\ue000-\ue3ff]"
_THE, _ROLE = "(?:(?:the|an?) )?", "|".join(_ROLES.values())
_TARGET = (
    rf"{_THE}(?:(?P<role_first>{_ROLE}) "
    rf"(?:(?:labell?ed|named|called|titled|with (?:the )?text) )?(?P<quoted>{_Q})"
    rf"|(?P<label>{_Q})(?: (?P<role>{_ROLE}))?|(?P<words>[^\ue000-\ue3ff]+?) (?P<role_last>{_ROLE}))"
    r"(?: (?:in|on|within|inside|under|from|at|of|for|next to) (?P<place>.+))?"
)
_DESCRIPTION = re.compile(r"(?:first|second|third|fourth|last|any|one|another|each)\b", re.I)
_SENTENCE_IN_A_LABEL = re.compile(
    r", | (?:and then|then|to (?:open|go|see|view)) | and (?:click|press|type|select) "
)
_TEXTS = "heading|headline|title|text|message|label|notice|error|error message|words?"
_CONTROLS = "|".join(pattern for role, pattern in _ROLES.items() if role)
_SHOWS = r"(?P<no>does not |doesn't |no longer )?(?:displays?|shows?|contains?)"
_WHERE = rf"(?: (?:in|on) the (?:(?P<row>{_Q}) (?:row|card|item|entry)|(?P<dialog>dialog|modal|pop-?up)))?"
_THING = (
    rf"{_THE}(?:(?:(?:main|page|section) )?(?P<noun_first>{_TEXTS}|{_CONTROLS})s?"
    r"(?: (?:with (?:the )?text|reading|titled))?:? )?"
    rf"(?P<quotes>{_Q}(?:(?:,| and|, and) {_Q})*)"
    rf"(?: (?:(?:main|page|section) )?(?P<noun>{_TEXTS}|{_CONTROLS})s?)?"
)


class _Sentence:
    def __init__(self, text: str) -> None:
        self._quotes: list[str] = []
        self.shape = " ".join(QUOTED.sub(self._aside, re.sub(_Q, "", text)).split()).removesuffix(".")

    def _aside(self, found: re.Match[str]) -> str:
        self._quotes.append("".join(filter(None, found.groups())))
        return chr(_OFFSET + len(self._quotes) - 1)

    def text(self, part: str | None) -> str:
        return re.sub(_Q, lambda found: self._quotes[ord(found[0]) - _OFFSET], part or "")

    def read(self, forms: Iterable[tuple[str, Callable[[re.Match[str]], T | None]]]) -> T | None:
        for pattern, build in forms:
            if found := re.fullmatch(pattern, self.shape, re.I):
                return build(found)
        return None


def read_action(text: str) -> Step | None:
    said = _Sentence(text)

    def aimed(verb: Verb, role: str = "") -> Callable[[re.Match[str]], Step | None]:
        def build(found: re.Match[str]) -> Step | None:
            parts = found.groupdict()
            name = said.text(parts["quoted"] or parts["label"] or parts["words"]).strip()
            words, place = parts["words"] or "", _place(said, parts["place"])
            if not name or place is None or _DESCRIPTION.match(words) or _SENTENCE_IN_A_LABEL.search(words):
                return None
            noun = parts["role_first"] or parts["role"] or parts["role_last"] or ""
            query = Query(name, role or _kind(_ROLES, noun), *place, only=role == "field")
            literal = not (
                words[:1].islower() or (words and noun.lower() in ("icon", "logo", "image", "picture"))
            )
            return Step(verb, query, said.text(parts.get("value")), said.text(parts.get("content")), literal)

        return build

    def plain(verb: Verb) -> Callable[[re.Match[str]], Step | None]:
        return lambda found: Step(verb, value=said.text(found.groupdict().get("value")))

    def key(found: re.Match[str]) -> Step | None:
        name = KEY_NAMES.get(re.sub("[ _]", "", said.text(found["value"]).lower()))
        return Step("press", value=name) if name else None

    value = f"(?P<value>{_Q})"
    return said.read(
        [
            (r"browser: ?back|(?:go|navigate) back(?: to the previous page)?", plain("back")),
            (r"browser: ?forward|(?:go|navigate) forward", plain("forward")),
            (r"browser: ?(?:refresh|reload)|(?:refresh|reload)(?: the page)?", plain("refresh")),
            (rf"(?:key:?|press|hit) (?:the )?(?P<value>{_Q}|(?:arrow |page )?\w+)(?: key)?", key),
            (r"wait(?: (?:for )?(?P<value>\d{1,2}) seconds?)?", plain("wait")),
            (r"(?:go to|open|visit|navigate to) (?P<value>/\S*)", plain("open")),
            (r"scroll (?:down |up )?to the (?P<value>top|bottom)(?: of the page)?", plain("scroll")),
            (r"scroll (?P<value>up|down)(?: the page)?", plain("scroll")),
            (rf"scroll (?:down |up )?to (?:the )?{value}(?: section| heading)?", plain("reveal")),
            (rf"double[- ]click (?:on )?{_TARGET}", aimed("double-click")),
            (rf"(?:click|tap|press) (?:on )?{_TARGET}", aimed("click")),
            (rf"hover (?:over |on )?{_TARGET}", aimed("hover")),
            (rf"(?:type|enter) {value} (?:in|into) {_TARGET}", aimed("type", "field")),
            (rf"clear {_TARGET}", aimed("type", "field")),
            (rf"type {value}", plain("type")),
            (rf"(?:select|choose) {value} (?:from|in) {_TARGET}", aimed("select", "dropdown")),
            (rf"(?:check|tick) {_TARGET}", aimed("check", "checkbox")),
            (rf"(?:uncheck|untick) {_TARGET}", aimed("uncheck", "checkbox")),
            (
                rf"upload {value}(?: containing (?P<content>{_Q}))? (?:to|into|in) {_TARGET}",
                aimed("upload", "file"),
            ),
        ]
    )


def read_validation(text: str) -> list[Check] | None:
    said = _Sentence(text)

    def things(found: re.Match[str]) -> list[Check]:
        parts = found.groupdict()
        noun = (parts.get("noun_first") or parts["noun"] or "").lower()
        control = _kind(_ROLES, noun)
        role = control or "heading" * noun.startswith("head")
        names = [said.text(each) for each in re.findall(_Q, parts["quotes"]) or [parts["quotes"]]]
        where = said.text(parts["row"]), "dialog" * bool(parts["dialog"])
        return [
            Check("control" if control else "text", Query(name, role, *where), holds=not parts["no"])
            for name in names
        ]

    def about(claim: Claim, role: str = "") -> Callable[[re.Match[str]], list[Check]]:
        def build(found: re.Match[str]) -> list[Check]:
            parts = found.groupdict()
            query = Query(said.text(parts["name"]), role, said.text(parts.get("row")), only=bool(role))
            return [Check(claim, query, said.text(parts.get("value")), not parts.get("no"))]

        return build

    name, value = f"(?P<name>{_Q})", f"(?P<value>{_Q})"
    # Without quotation marks, only a capital tells a heading's text from a description of it.
    titled = (
        r"(?P<quotes>(?-i:[A-Z0-9])[^,\ue000-\ue3ff]*?) "
        r"(?:(?:main|page|section) )?(?P<noun>heading|button|link)"
    )
    checks = said.read(
        [
            (rf"the page {_SHOWS} the uploaded (?:picture|image) {name}", about("picture")),
            (rf"the page {_SHOWS} {name} (?:before|above) {value}", about("order")),
            (rf"the page {_SHOWS} {_THING}{_WHERE}", things),
            (
                rf"the page {_SHOWS} (?:the|an?) "
                rf"(?!.* (?:and|with|under|above|below) (?:the|an?) ){titled}{_WHERE}",
                things,
            ),
            (rf"{_THING} (?:is|are) (?P<no>not |no longer )?(?:visible|displayed|shown){_WHERE}", things),
            (
                rf"the {name} (?:{_ROLES['field']}) "
                rf"(?:(?:contains|holds|has the value) {value}|is empty)",
                about("value", "field"),
            ),
            (rf"the {name} (?:{_ROLES['dropdown']}) shows {value}", about("value", "dropdown")),
            (
                rf"the {name} (?:{_ROLES['checkbox']}) is (?P<no>not |un)?checked",
                about("checked", "checkbox"),
            ),
            (rf"the (?:page )?(?:url|address) (?P<no>does not )?contains? {name}", about("url")),
        ]
    )
    return checks if checks and all(each.target.name.strip() for each in checks) else None


def _kind(kinds: dict[str, str], words: str) -> str:
    return next((name for name, pattern in kinds.items() if re.fullmatch(pattern, words, re.I)), "")


def _place(said: _Sentence, words: str | None) -> tuple[str, str, str] | None:
    """A row, a landmark and a section. None if more than a place is said."""
    words = re.sub(r"^the ", "", words or "", flags=re.I)
    if _SENTENCE_IN_A_LABEL.search(words) or _DESCRIPTION.match(words):
        return None
    if row := re.fullmatch(
        rf"({_Q})(?: (?:row|card|item|entry))?|(?:row|card|item|entry) (?:for |of )?({_Q})", words, re.I
    ):
        return said.text(row[1] or row[2]), "", ""
    landmark = _kind(_LANDMARKS, words)
    return (
        "",
        landmark,
        "" if landmark else said.text(re.sub(r" (?:section|area|panel|menu|list|card)$", "", words)).strip(),
    )
