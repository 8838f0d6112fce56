"""The stretches of a file that the writer of a patch was shown."""

from collections.abc import Sequence

from web2code_gym.workspace.edits import Edit

Stretches = Sequence[tuple[int, int]]
"""The start and end of each, in order and apart."""


def after_edit(stretches: Stretches, edit: Edit) -> Stretches:
    """Where they lie once the edit is made. One that the edit touches takes in the new text."""
    growth = len(edit.text) - (edit.end - edit.start)
    before = [(start, end) for start, end in stretches if end < edit.start]
    after = [(start + growth, end + growth) for start, end in stretches if start > edit.end]
    if touched := stretches[len(before) : len(stretches) - len(after)]:
        before.append((min(touched[0][0], edit.start), max(touched[-1][1], edit.end) + growth))
    return before + after
