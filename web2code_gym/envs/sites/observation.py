"""What a policy sees of its site."""

from typing import Any

from gymnasium import spaces

from web2code_gym.envs.sites.actions import whole_files
from web2code_gym.envs.sites.config import SiteConfig
from web2code_gym.envs.sites.prompts import instruction
from web2code_gym.envs.sites.state import DEPLOYMENT_TRIES, SiteState
from web2code_gym.envs.spaces import Observation, Picture, UnicodeText
from web2code_gym.limits import MAX_HTML_BYTES
from web2code_gym.pages.sites.task import RESOURCES, SiteTask
from web2code_gym.workspace import Workspace

_TEXTS = (
    "prototype_names", "requirements", "resources", "files",
    "deploy_log", "console_log", "shell_log", "instruction", "feedback",
)  # fmt: skip
_MOST_SHOWN, _LONGEST_DATA, _MOST_NAMED = 300_000, 20_000, 500
_DATA = ".json", ".txt", ".md", ".csv"


def observation_space() -> spaces.Dict:
    texts: dict[str, Any] = {name: UnicodeText(MAX_HTML_BYTES) for name in _TEXTS}
    return spaces.Dict(prototypes=spaces.Sequence(Picture()), screenshot=Picture(), **texts)


def observe(
    task: SiteTask, files: Workspace, state: SiteState, config: SiteConfig, feedback: str
) -> Observation:
    left = config.steps - state.attempt, DEPLOYMENT_TRIES - state.failed_tries
    return {
        "prototypes": tuple(map(task.prototype, task.prototypes)),
        "prototype_names": "\n".join(task.prototypes),
        "requirements": task.requirements[:_MOST_SHOWN],
        "resources": _names([path for path in files if path.startswith(RESOURCES)]),
        "files": _listings(files),
        "screenshot": state.picture(),
        "deploy_log": state.deploy_log,
        "console_log": state.console_log,
        "shell_log": state.shell_log,
        "instruction": instruction(task.level, *left, config.sandbox),
        "feedback": feedback,
    }


def _names(paths: list[str]) -> str:
    more = [f"and {len(paths) - _MOST_NAMED} more"] * (len(paths) > _MOST_NAMED)
    return "\n".join(sorted(paths)[:_MOST_NAMED] + more)


def _listings(files: Workspace) -> str:
    """The policy's own files, the shortest first as far as there is room, and the resources that are data."""
    shown, hidden, room = {}, [], _MOST_SHOWN
    for path, data in sorted(files.items(), key=lambda each: len(each[1])):
        if path.startswith(RESOURCES) and not (path.endswith(_DATA) and len(data) <= _LONGEST_DATA):
            continue
        if len(data) + len(path) < room and b"\0" not in data:
            shown[path], room = data.decode(errors="replace"), room - len(data) - len(path)
        else:
            hidden.append(path)
    rest = f"\nToo large or not text:\n{_names(hidden)}\n" if hidden else ""
    return whole_files(dict(sorted(shown.items()))) + rest
