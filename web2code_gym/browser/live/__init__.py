"""A deployed site, used as a person would use it."""

from web2code_gym.browser.live.user import Query, User
from web2code_gym.browser.live.visitor import Visitor
from web2code_gym.browser.live.window import ORIGIN, Viewport

__all__ = ["ORIGIN", "Query", "User", "Viewport", "Visitor"]
