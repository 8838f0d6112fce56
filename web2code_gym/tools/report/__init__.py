"""Run logs -> figures and static pages."""
