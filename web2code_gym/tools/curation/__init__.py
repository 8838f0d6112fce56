"""Which imported pages are worth making tasks from. docs/curation.md has the rules."""

from web2code_gym.tools.curation.contact_sheets import ContactSheets
from web2code_gym.tools.curation.curator import DEFAULT_MIN_QUALITY, Curation, Curator

__all__ = ["DEFAULT_MIN_QUALITY", "ContactSheets", "Curation", "Curator"]
