"""Packages that the core install leaves out."""

from importlib.util import find_spec

from web2code_gym.errors import ConfigError


def require(module: str, extra: str) -> None:
    if not find_spec(module):
        raise ConfigError(f"This needs {module}. Add it with: pip install 'web2code-gym[{extra}]'")
