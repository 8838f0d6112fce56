"""Runs a policy's `start.sh` and shell commands in isolation. docs/sandbox.md is the manual."""

from web2code_gym.sandbox.config import Sandbox
from web2code_gym.sandbox.deployment import START, Deployment, deployed, read_site
from web2code_gym.sandbox.environment import PORT
from web2code_gym.sandbox.shell import run_command

__all__ = ["PORT", "START", "Deployment", "Sandbox", "deployed", "read_site", "run_command"]
