"""Tells which slips a reader could find and mend in the source, without looking at a page."""

import re
from collections import Counter
from collections.abc import Sequence

from web2code_gym.corruption.bugs.slip import Slip, SourceFile

_WORD = re.compile(r"-?[A-Za-z@][\w:.-]*")
_AMOUNT = re.compile(r"#[0-9a-fA-F]{3,8}\b|(?<![\w-])[\d.]+[a-z]*")
_QUOTED = re.compile(r"\"[^\"\n]*\"|'[^'\n]*'")
_TELLING_LENGTH = 30
_FAR_COMMONER = 3


class Giveaways:
    def __init__(self, files: Sequence[SourceFile]) -> None:
        self._texts = {file.path: file.text for file in files}
        self._words = Counter(word for file in files for word in _words(file.text))
        self._phrases = Counter(
            each for file in files for line in file.text.split("\n") for each in _phrases(line)
        )
        self._usual = {_stem(word): word for word, _ in reversed(self._words.most_common())}

    def has_a_twin(self, slip: Slip) -> bool:
        """The project has the sound line elsewhere too, or the sound string."""
        sound, buggy = self._lines(slip)
        return any(self._phrases[each] > 1 for each in _phrases(sound) - _phrases(buggy))

    def stands_out(self, slip: Slip) -> bool:
        """It doubles something, writes a word that the project lacks, or a rare one for the usual one."""
        old, new = (Counter(_words(each)) for each in self._lines(slip))
        if slip.operator == "duplicate" or (slip.operator == "specificity" and not old - new and new - old):
            return True
        usual = max(
            (self._words[each] for each in old - new if self._usual.get(_stem(each)) == each), default=0
        )
        return any(self._words[each] * _FAR_COMMONER <= usual for each in new - old)

    def _lines(self, slip: Slip) -> tuple[str, str]:
        """Those that the slip touches, without it and with it."""
        text, (start, end, written) = self._texts[slip.path], slip.edit
        stop = text.find("\n", end)
        before, after = text[text.rfind("\n", 0, start) + 1 : start], text[end : stop if stop >= 0 else None]
        return before + text[start:end] + after, before + written + after


def _words(text: str) -> list[str]:
    """A length or a colour is new on most lines, so a new one tells nothing."""
    return _WORD.findall(_AMOUNT.sub(" ", text))


def _stem(word: str) -> str:
    return word.rpartition("-")[0] or word


def _phrases(lines: str) -> set[str]:
    found = (each for line in lines.split("\n") for each in (line.strip(), *_QUOTED.findall(line)))
    return {each for each in found if len(each) >= _TELLING_LENGTH}
