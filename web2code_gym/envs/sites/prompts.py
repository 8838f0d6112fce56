"""What an episode asks for, and its observation as a chat message."""

from web2code_gym.envs.prompts import Message, PromptStyle, plain_prompt
from web2code_gym.envs.spaces import Observation
from web2code_gym.pages.sites.task import Level
from web2code_gym.sandbox import PORT, START, Sandbox
from web2code_gym.sandbox.environment import servers
from web2code_gym.store import offer
from web2code_gym.store.pip import python_version
from web2code_gym.workspace import DEVICES

_GOALS: dict[Level, str] = {
    1: "Build one responsive web page that looks like each prototype at that prototype's width.",
    2: "Build the website that the prototypes show and the requirements describe."
    " Its looks and its behaviour are tested.",
    3: "Build the web application that the prototypes show and the requirements describe, with its server."
    " Its looks and its behaviour are tested, from several browsers.",
}
_DEPLOYMENT = (
    f"If there is a {START}, it is run with bash and has to serve http://localhost:{PORT}."
    " Otherwise the files are served as they are, from index.html. The resources are among them."
    " Pages can load nothing from other hosts, except Tailwind, Bootstrap, Font Awesome, jQuery, React 18"
    " (UMD) with Babel, Vue, Alpine, Chart.js and common Google Fonts from their usual CDNs."
)
_SERVERS = {"postgresql": "Postgres, with the user postgres and any password", "redis-server": "Redis"}
HOW_TO_ANSWER = f"""\
To write a file, put its path on a line and then all of it in a code fence.
To change one, put its path above a block:

<<<<<<< SEARCH
text as it is now
=======
text as it should be
>>>>>>> REPLACE

After any files, an answer may have these commands, each on a line of its own:

SHELL ls resources (runs in the site's folder)
PREVIEW /about 1280x800 (shows that page; a size may also be {", ".join(DEVICES)})
SUBMIT (hands the site in)"""


def _programs(rules: Sandbox) -> str:
    """What start.sh and SHELL have to work with."""
    node = f"Node {offer.node_version()}".strip()
    services = "".join(f" `service {name} start` starts {_SERVERS[name]}." for name in servers(rules))
    others = (
        "Others come from the network, which is slower."
        if rules.network
        else "There is no network for others, and a version that is missing is replaced by the nearest."
    )
    return (
        f"{START} and SHELL have {node} with npm, npx, pnpm and yarn, Python {python_version()} with pip and"
        f" venv, and sqlite3.{services}"
        f" Each run starts from the files alone, so {START} has to install and build."
        f" It has {rules.start_seconds:g} s until / must answer, up to {rules.build_seconds:g} s more"
        f" while it is busy building, and {rules.memory_mb} MB of memory."
        f" These packages can be installed. {others}\n"
        f"npm: {', '.join(offer.npm_packages())}, and the usual @types\n"
        f"pip: {', '.join(offer.pip_packages())}"
    )


def instruction(level: Level, steps_left: int, tries_left: int, rules: Sandbox) -> str:
    budget = (
        f"Answers left: {steps_left}; after the last, the site is handed in as it is."
        f" Tries left to hand in a site that starts: {tries_left}."
    )
    return "\n\n".join([_GOALS[level], _DEPLOYMENT, _programs(rules), HOW_TO_ANSWER, budget])


def prompt(observation: Observation, style: PromptStyle, *, follows: bool = False) -> Message:
    """One that `follows` others leaves out the task and the files, which the chat still holds."""
    names = (f"Prototype {name}" for name in observation["prototype_names"].splitlines())
    pictures = {} if follows else dict(zip(names, observation["prototypes"], strict=True))
    if observation["screenshot"].min() < 255:
        pictures["Your site"] = observation["screenshot"]
    keys = ("requirements", "resources", "files", "deploy_log", "console_log", "shell_log")[3 * follows :]
    whole = observation["instruction"]
    request = whole.rpartition("\n")[2] if follows or style.brief else whole
    return plain_prompt(
        pictures, {key: observation[key] for key in keys}, f"{observation['feedback']}\n\n{request}", style
    )
