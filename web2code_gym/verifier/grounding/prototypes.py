"""What the words of a task's prototypes say about a page: which one it is, and how much of it is there."""

from collections.abc import Mapping, Sequence, Set
from functools import cached_property
from typing import NamedTuple

from web2code_gym.verifier.grammar.words import content_words, has_phrase, has_word, squashed, stem, stems

_SHINGLE, _MOSTLY = 7, 0.6
_SHORTEST_LINE, _WEIGHTIEST_LINE = 3, 40
_LEAST_TO_TELL, _PASSAGE = 60, 6
_UNTELLING = stems(
    "page main screen view us our section full desktop site web content original information info"
)
ONE_OF_MANY = stems("detail post article product item story entry individual")
_HOME, _MANUAL = stems("home index landing"), stems("documentation docs manual application")


class PictureLine(NamedTuple):
    text: str
    top: float
    height: float


class Words:
    """A text in which lines can be found, even if OCR has misread a letter or they break elsewhere."""

    def __init__(self, text: str) -> None:
        self.text, self._letters = text, squashed(text)

    @cached_property
    def _shingles(self) -> frozenset[str]:
        return frozenset(_shingles(self._letters))

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems(self.text)

    def has(self, line: str) -> bool:
        if len(letters := squashed(line)) < 2 * _SHINGLE:
            return letters in self._letters
        pieces = _shingles(letters)
        return sum(each in self._shingles for each in pieces) >= _MOSTLY * len(pieces)

    def says(self, text: str) -> bool:
        """Like `has`, but a short text has to stand as whole words."""
        return has_phrase(self.text, text) or (len(squashed(text)) >= 2 * _SHINGLE and self.has(text))

    def share_of(self, lines: Sequence[PictureLine]) -> float:
        return _weight([each for each in lines if self.has(each.text)]) / max(1, _weight(lines))


class Prototype(NamedTuple):
    name: str
    words: Words
    own: list[PictureLine]
    """Its lines, from the top down, without those that most prototypes share."""
    whole: bool
    """It shows all of a page, and not one screen of it."""

    @property
    def title(self) -> str:
        upper = [each for each in self.own[:8] if any(map(str.isalpha, each.text))]
        return max(upper, key=lambda each: each.height).text if upper else ""

    def is_titled(self, text: str) -> bool:
        """It is among its large lines, or its first."""
        tallest = max(each.height for each in self.own[:12])
        large = [each.text for at, each in enumerate(self.own) if at < 3 or each.height >= 0.75 * tallest]
        return Words(" ".join(large)).has(text) or any(
            len(each) > 7 and Words(text).has(each) for each in large
        )

    def passage(self, words: Sequence[str]) -> list[PictureLine]:
        """For each word, the line that has most of them along with it, and the few lines that follow."""
        known = [stems(line.text) for line in self.own]

        def worth(at: int) -> tuple[float, float]:
            return sum(
                bool(stems(each) & known[at]) or 0.6 * has_word(known[at], each) for each in words
            ), self.own[at].height

        best = {
            max(hits, key=worth)
            for word in words
            if (hits := [at for at, each in enumerate(known) if has_word(each, word)])
        }
        return [
            self.own[at]
            for at in sorted({at + step for at in best for step in range(_PASSAGE)})
            if at < len(self.own)
        ]

    def mentions(self, word: str) -> bool:
        return any(has_word(stems(each.text), word) for each in self.own)


class Prototypes:
    def __init__(self, lines: Mapping[str, Sequence[PictureLine]], cropped: Set[str] = frozenset()) -> None:
        texts = {name: Words("\n".join(each.text for each in some)) for name, some in lines.items()}
        legible = {
            name: sorted(
                (each for each in some if len(squashed(each.text)) >= _SHORTEST_LINE),
                key=lambda each: each.top,
            )
            for name, some in lines.items()
        }
        # Two pictures of one page, such as one with its dialog open, count as one.
        pages: list[str] = []
        for name in sorted(lines, key=lambda name: -_weight(legible[name])):
            if not any(
                texts[each].share_of(legible[name]) > 0.9 and texts[name].share_of(legible[each]) > 0.75
                for each in pages
            ):
                pages.append(name)
        whole_lines = {name: {squashed(each.text) for each in legible[name]} for name in pages}

        def is_shared(line: PictureLine) -> bool:
            short = len(letters := squashed(line.text)) < 2 * _SHINGLE
            count = sum(
                letters in whole_lines[each] if short else texts[each].has(line.text) for each in pages
            )
            return count >= max(2, 0.6 * len(pages))

        self.all = {
            name: Prototype(
                name,
                texts[name],
                [each for each in legible[name] if not is_shared(each)],
                name not in cropped,
            )
            for name in lines
        }
        self._shared = {squashed(each.text) for name in pages for each in legible[name] if is_shared(each)}

    def is_shared(self, text: str) -> bool:
        return squashed(text) in self._shared

    def named(self, words: str, one_of_many: bool = True) -> Prototype | None:
        """The one whose name is these words. "The product page" need not be that of the product in it."""
        wanted = _telling(words)
        if not one_of_many and wanted.keys() & ONE_OF_MANY and not words.lower().endswith(("ts", "es")):
            return None
        for loosely in False, True:
            for each in self.all.values():
                own = _telling(each.name)
                known = frozenset(own), frozenset(wanted)
                related = all(has_word(known[0], word) for word in wanted.values()) and all(
                    has_word(known[1], word) for word in own.values()
                )
                if wanted and (own.keys() == wanted.keys() or (loosely and related)):
                    return each
        return None

    def shown(self, page: Words, besides: Prototype | None = None) -> list[Prototype]:
        """Those whose own lines the page mostly has, leaving out the lines that `besides` has too."""
        found = []
        for each in self.all.values():
            lines = [line for line in each.own if not (besides and besides.words.has(line.text))]
            if _weight(lines) >= _LEAST_TO_TELL and page.share_of(lines) >= 0.7:
                found.append(each)
        return found


def is_home(words: str) -> bool:
    return _telling(words).keys() == {"home"}


def _telling(words: str) -> dict[str, str]:
    named = {
        stem(each): each
        for each in content_words(words.replace("about", "aboutus"))
        if stem(each) not in _UNTELLING
    }
    own = {key for key in named if key not in _MANUAL}
    return {"home": "home"} if own and own <= _HOME and (own != {"index"} or len(named) == 1) else named


def _shingles(letters: str) -> list[str]:
    return [letters[at : at + _SHINGLE] for at in range(len(letters) - _SHINGLE + 1)]


def _weight(lines: Sequence[PictureLine]) -> int:
    return sum(min(len(each.text), _WEIGHTIEST_LINE) for each in lines)
