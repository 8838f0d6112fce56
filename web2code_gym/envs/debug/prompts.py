"""What an episode asks for, and its observation as a chat message."""

from web2code_gym.browser import Pixels
from web2code_gym.envs.debug.commands import MOST_COMMANDS
from web2code_gym.envs.debug.state import DebugState
from web2code_gym.envs.debug.tools import TOOLS
from web2code_gym.envs.prompts import Message, PromptStyle, plain_prompt
from web2code_gym.envs.spaces import Observation

_PATCHING = """\
To change a file, put its path above a block:

path/of/file
<<<<<<< SEARCH
lines as they are now
=======
lines as they should be
>>>>>>> REPLACE"""
_COMMANDS = "\n".join(f"{each.usage}\n  {each.__doc__}" for each in TOOLS.values() if each.usage)
_TOOLS = f"""\
An answer may also hold up to {MOST_COMMANDS} commands, each on a line of its own. They run in order, \
after any patch. The page starts as in report 1, and keeps its steps from one answer to the next.

{_COMMANDS}

A patch without commands ends the episode if it mends everything. Otherwise it is kept, and you go on."""


def instruction(state: DebugState) -> str:
    bugs, has_tools = len(state.task.bugs), state.steps > 1
    count = f"{bugs} bugs, some of them small" if bugs > 1 else "one bug"
    goal = (
        f"This project's source has {count}. Mend the cause, so that the app looks and behaves as expected"
        " on every route and at every width, and change nothing else."
    )
    budget = (
        f"Commands left: {state.commands}. Answers left: {state.steps - state.attempt}."
        " After the last answer, your work is handed in as it is."
    )
    return "\n\n".join([goal, _PATCHING, *([_TOOLS, budget] if has_tools else ["You have one answer."])])


def prompt(observation: Observation, style: PromptStyle, *, follows: bool = False) -> Message:
    """One that `follows` others leaves out the reports, which the chat still holds."""
    follows |= bool(observation["step"]) and getattr(style, "history", None) == "full"
    pictures: dict[str, Pixels] = {}
    for number, (expected, actual) in enumerate(
        zip(observation["expected"], observation["actual"], strict=True), 1
    ):
        pictures |= {} if follows else {f"Report {number}, expected": expected}
        if not follows or observation["patched"]:
            pictures[f"Report {number}, actual"] = actual
    named = zip(observation["picture_names"].splitlines(), observation["pictures"], strict=True)
    pictures |= {f"Picture {number}. {name}": each for number, (name, each) in enumerate(named, 1)}
    keys = ("report", "files", "source", "results")[3 * follows :]
    whole = observation["instruction"]
    request = whole.rpartition("\n")[2] if follows or style.brief else whole
    texts = {key: observation[key] for key in keys}
    return plain_prompt(pictures, texts, f"{observation['feedback']}\n\n{request}", style)
