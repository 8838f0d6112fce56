"""A real HTML file, with all that it links to, becomes a frozen golden page."""

from web2code_gym.pages.importing.freeze import ImportedPage, import_page

__all__ = ["ImportedPage", "import_page"]
