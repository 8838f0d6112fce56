"""Golden pages: generated, or imported from real files."""
