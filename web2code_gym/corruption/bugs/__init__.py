"""Bugs in a project's source. docs/debug.md lists their kinds."""

from collections.abc import Iterator, Sequence
from random import Random

from web2code_gym.corruption.bugs.classes import class_slips
from web2code_gym.corruption.bugs.logic import logic_slips
from web2code_gym.corruption.bugs.markup import markup_slips
from web2code_gym.corruption.bugs.slip import FAMILY_OF, Slip, SourceFile, Vocabulary
from web2code_gym.corruption.bugs.styles import style_slips


def slips_in(files: Sequence[SourceFile], rng: Random) -> Iterator[Slip]:
    """One for each place and operator. Another `rng` gives other wrong values."""
    vocabulary = Vocabulary(files)
    for file in files:
        for maker in class_slips, style_slips, markup_slips, logic_slips:
            for slip in maker(file, vocabulary, rng):
                is_far = FAMILY_OF[slip.operator] == "look" and vocabulary.is_shared(file.path)
                if file.of(slip.edit[:2]) != slip.edit.text:
                    yield slip._replace(operator="shared_component") if is_far else slip
