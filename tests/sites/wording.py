"""Sentences of many manners, in the style of the official tests."""

from pathlib import Path

ACTIONS, VALIDATIONS = (
    Path(__file__).with_name(f"loose_{name}.txt").read_text(encoding="utf-8").splitlines()
    for name in ("actions", "validations")
)
