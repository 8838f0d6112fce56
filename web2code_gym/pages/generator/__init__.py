"""Golden pages made from a seed. docs/generated-pages.md is the manual."""

from web2code_gym.pages.generator.domains import DOMAINS
from web2code_gym.pages.generator.generate import generate_page
from web2code_gym.pages.generator.plan import TEST_PAGES

__all__ = ["DOMAINS", "TEST_PAGES", "generate_page"]
