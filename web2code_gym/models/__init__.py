"""The one client for models behind OpenAI-compatible servers."""

from web2code_gym.models.endpoint import Endpoint

__all__ = ["Endpoint"]
