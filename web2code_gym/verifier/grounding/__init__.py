"""Holds loose claims against what a page renders, and against the task's prototypes."""
