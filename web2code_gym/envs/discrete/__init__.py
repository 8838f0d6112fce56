"""Micro turns as numbers and a menu of edits, for learners that read no text. See docs/rllib.md."""
