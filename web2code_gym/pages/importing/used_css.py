"""Writes out the rules that style a page at any screen size, one a line."""

import re
from collections.abc import Iterable, Iterator, Sequence

import tinycss2
from tinycss2.serializer import serialize_identifier

from web2code_gym.browser.outline import Wrappers, markup_names, nested
from web2code_gym.browser.tab import Tab
from web2code_gym.pages.importing.assets import Assets, absolute
from web2code_gym.pages.importing.css_rules import (
    FlatRule,
    Token,
    adopt_urls,
    escaped,
    spell,
    split_commas,
    subject_selector,
    url_in,
)
from web2code_gym.pages.importing.spare_css import SpareCss

_ASK = r"""(questions) => {
  const scratch = new CSSStyleSheet();
  const SIZE = /\([^()]*(width|height|aspect-ratio|orientation)([^()]|\([^()]*\))*\)/i;
  const holds = (query) => matchMedia(query).matches;
  // Each test of the screen's size may come out either way, unless it is a hack for another browser.
  const canHold = (query) => {
    const [size] = query.match(SIZE) ?? [];
    if (!size || !holds(`${size} or (not ${size})`)) return holds(query);
    return ["(color)", "(monochrome)"].some((outcome) => canHold(query.replace(size, outcome)));
  };
  const answers = {
    matches: (selector) => document.querySelector(selector) !== null,
    parses: (selectors) => (scratch.replaceSync(selectors + "{}"), scratch.cssRules.length === 1),
    media: (list) => holds(list) || list.split(/,(?![^(]*\))/).some((query) => query && canHold(query)),
    supports: (condition) => CSS.supports(condition),
  };
  return questions.map(([kind, text]) => {
    try {
      return answers[kind](text);
    } catch {
      return false;
    }
  });
}"""
_MARKUP = "() => document.documentElement.outerHTML.toWellFormed()"
# A query knows no sheet's prefixes, so it is asked for any namespace.
_NAMESPACE = re.compile(r"[\w-]+\|(?![=|])")
_Question = tuple[str, str]


class UsedCss:
    def __init__(
        self, tab: Tab, assets: Assets, loaded_fonts: Iterable[str], failed_fonts: Iterable[str]
    ) -> None:
        self._tab = tab
        self._assets = assets
        self._fonts = {_family(name) for name in loaded_fonts}
        self._failed_fonts = {_family(name) for name in failed_fonts}
        self._yes: set[_Question] = set()

    def write(self, rules: Sequence[FlatRule], inline_styles: Sequence[str]) -> str:
        """Also adds an asset with the spare rules, if there are any."""
        self._ask(question for rule in rules for question in _conditions(rule))
        live = [rule for rule in rules if self._yes.issuperset(_conditions(rule))]
        self._ask(_matches(selector) for rule in live for selector in _selectors(rule))
        used = [rule for rule in live if rule.node.type == "at-rule" or self._used_selectors(rule)]
        bodies = [tinycss2.parse_blocks_contents(rule.node.content or [], True, True) for rule in used]
        self._ask(_supports(item) for body in bodies for item in body if item.type == "declaration")
        named = _names_in_use(used, bodies, inline_styles)
        body_of = dict(zip(map(id, used), bodies, strict=True))
        shown: list[tuple[Wrappers, str]] = []
        spare = SpareCss(self._assets)
        for rule in live:
            body = body_of.get(id(rule), [])
            line = self._line(rule, body, named) if body or rule.node.type == "at-rule" else ""
            self._spare_the_rest(spare, len(shown), rule, body, line, named)
            if line:
                shown.append((tuple(map(escaped, rule.wrappers)), escaped(line)))
        spare.store(shown, markup_names(self._tab.evaluate(_MARKUP)) | named)
        return nested(shown)

    def _spare_the_rest(
        self, spare: SpareCss, place: int, rule: FlatRule, body: list[Token], line: str, named: set[str]
    ) -> None:
        declarations = [item for item in body if item.type == "declaration"]
        if rule.node.type == "qualified-rule":
            unused = [each for each in _selectors(rule) if not body or _matches(each) not in self._yes]
            spare.selectors(place, rule, unused, shown=bool(line))
            for item in declarations:
                if item.name.startswith("--") and item.name not in named:
                    spare.variable(place, rule, item)
        elif rule.node.lower_at_keyword == "font-face":
            descriptors = {item.lower_name: item for item in declarations}
            if "url(" not in line and descriptors.keys() >= {"font-family", "src"}:
                spare.font(place, rule, descriptors)
        elif not line and _is_definition(rule.node):
            spare.definition(place, rule)

    def _ask(self, questions: Iterable[_Question]) -> None:
        unique = list(set(questions))
        self._yes.update(q for q, yes in zip(unique, self._tab.evaluate(_ASK, unique), strict=True) if yes)

    def _used_selectors(self, rule: FlatRule) -> list[str]:
        return [spell(selector) for selector in _selectors(rule) if _matches(selector) in self._yes]

    def _line(self, rule: FlatRule, body: list[Token], named: set[str]) -> str:
        node = rule.node
        if node.type == "qualified-rule":
            items = [self._item(item, rule.base) for item in body if self._matters(item, named)]
            return f"{', '.join(self._used_selectors(rule))} {{ {' '.join(items)} }}" if items else ""
        if node.lower_at_keyword == "font-face":
            return self._font_face(body, rule.base)
        if _is_definition(node) and named.isdisjoint(_words(node.prelude)):
            return ""
        return "" if node.lower_at_keyword == "page" else self._item(node, rule.base)

    def _matters(self, item: Token, named: set[str]) -> bool:
        if item.type != "declaration":
            return bool(item.type != "error")
        if item.name.startswith("--"):
            return item.name in named
        # A transition never shows in a still picture, but it can catch a screenshot halfway.
        return "transition" not in item.lower_name and _supports(item) in self._yes

    def _item(self, item: Token, base: str) -> str:
        if item.type == "declaration":
            value = spell(adopt_urls(item.value, self._assets, base))
            return f"{serialize_identifier(item.name)}: {value}{' !important' * item.important};"
        head = (f"@{item.at_keyword} " if item.type == "at-rule" else "") + spell(item.prelude)
        if item.content is None:
            return f"{head};"
        return f"{head} {{ {spell(adopt_urls(item.content, self._assets, base))} }}"

    def _font_face(self, body: list[Token], base: str) -> str:
        descriptors = {item.lower_name: item for item in body if item.type == "declaration"}
        family, src = descriptors.get("font-family"), descriptors.pop("src", None)
        if not (family and src and _family(spell(family.value)) in self._fonts):
            return ""
        sources = [
            spell(adopt_urls(source, self._assets, base))
            for source in split_commas(src.value)
            if all(self._assets.was_loaded(absolute(url, base)) for url in filter(None, map(url_in, source)))
        ]
        if _family(spell(family.value)) in self._failed_fonts and "url(" not in "".join(sources):
            return ""
        rest = " ".join(self._item(item, base) for item in descriptors.values())
        return f"@font-face {{ {rest} src: {', '.join(sources)}; }}" if sources else ""


def _family(name: str) -> str:
    return name.strip("\"'").lower()


def _is_definition(node: Token) -> bool:
    """An at-rule that has no effect unless a value names it."""
    return node.content is not None and bool(node.lower_at_keyword.endswith(("keyframes", "property")))


def _selectors(rule: FlatRule) -> list[list[Token]]:
    return split_commas(rule.node.prelude) if rule.node.type == "qualified-rule" else []


def _matches(selector: list[Token]) -> _Question:
    return "matches", _NAMESPACE.sub("*|", subject_selector(selector))


def _supports(declaration: Token) -> _Question:
    return "supports", f"({serialize_identifier(declaration.name)}: {spell(declaration.value)})"


def _conditions(rule: FlatRule) -> list[_Question]:
    headers = (wrapper[1:].partition(" ") for wrapper in rule.wrappers)
    conditions = [(kind, text) for kind, _, text in headers if kind in ("media", "supports")]
    if rule.node.type == "qualified-rule":
        # One selector that the browser does not know voids the whole rule.
        conditions.append(("parses", _NAMESPACE.sub("*|", spell(rule.node.prelude))))
    return conditions


def _names_in_use(
    rules: Sequence[FlatRule], bodies: Sequence[list[Token]], inline_styles: Sequence[str]
) -> set[str]:
    """Every word that the page's values mention, followed through its variables."""
    variables: dict[str, list[str]] = {}
    texts = {*inline_styles, *(wrapper for rule in rules for wrapper in rule.wrappers)}
    pending = [word for text in texts for word in _words(tinycss2.parse_component_value_list(text))]
    for body in bodies:
        for item in body:
            if item.type == "declaration":
                words = _words(item.value)
                (variables.setdefault(item.name, []) if item.name.startswith("--") else pending).extend(words)
            elif item.type != "error":
                pending += _words([*item.prelude, *(item.content or [])])
    named: set[str] = set()
    while pending:
        name = pending.pop()
        named.add(name)
        pending += variables.pop(name, [])
    return named


def _words(tokens: Sequence[Token]) -> Iterator[str]:
    for token in tokens:
        if token.type in ("ident", "string"):
            yield token.value
        elif token.type == "function":
            yield from _words(token.arguments)
        elif token.type.endswith("block"):
            yield from _words(token.content)
