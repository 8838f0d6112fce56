"""What a site's programs find beside their own files: variables, commands and the store."""

import os
import shutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from web2code_gym.sandbox.config import Sandbox
from web2code_gym.store.contents import PROGRAMS, Contents, installed
from web2code_gym.store.mirrors import address_of, users_mirrors
from web2code_gym.store.pip import python_version

PORT = 3000
PROXY_PORT = 3128
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
OWN = ".web2code"
"""Our folder in a sandbox's home."""
_COMMANDS = (
    "npm npx pnpm yarn corepack python python3 pip pip3 virtualenv service systemctl pg_ctlcluster sudo su"
)
# Each would start a thread for every core, and on a large machine reach the limit on processes.
_THREAD_POOLS = "GOMAXPROCS", "RAYON_NUM_THREADS", "TOKIO_WORKER_THREADS", "OMP_NUM_THREADS"
_SERVERS = {"postgresql": "initdb", "redis-server": "redis-server"}


class Environment(NamedTuple):
    variables: dict[str, str]
    files: dict[str, bytes]
    """By their paths in the home folder."""
    shown: list[Path]


def environment(config: Sandbox, home: str, paths: Iterable[str], *, with_store: bool) -> Environment:
    own, contents = f"{home}/{OWN}", installed() if with_store else None
    variables = {"HOME": home, "LANG": "C.UTF-8", "PYTHONUNBUFFERED": "1"}
    # Beside a front end's development server, a back end that reads PORT would take the port from it.
    if not any(path.rpartition("/")[2] == "package.json" for path in paths):
        variables["PORT"] = str(PORT)
    path, files = [f"{each}/bin" for each in config.runtimes], dict[str, bytes]()
    if with_store:
        more, files = _online(config, own) if config.network else _offline()
        variables |= more | _for_tools(config) | {"WEB2CODE_HOME": own}
    if contents:
        variables |= _for_store(contents)
        files |= _commands(contents)
        path += [f"{own}/commands", f"{own}/bin", *(f"{each}/bin" for each in (contents.node, *contents.pip))]
    variables["PATH"] = ":".join([*path, SYSTEM_PATH, *_postgres()])
    return Environment(variables, files, contents.folders if contents else [])


def servers(config: Sandbox) -> list[str]:
    """The names that `service NAME start` takes on this machine."""
    path = ":".join([*(f"{each}/bin" for each in config.runtimes), SYSTEM_PATH, *_postgres()])
    return [name for name, program in _SERVERS.items() if shutil.which(program, path=path)]


@cache
def _postgres() -> list[str]:
    """Debian keeps the server's programs off the PATH."""
    return sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")))[-1:]


def _for_tools(config: Sandbox) -> dict[str, str]:
    return dict.fromkeys(_THREAD_POOLS, "2") | {
        # Node collects garbage by the size of the machine, and would pass our limit first.
        "NODE_OPTIONS": f"--max-old-space-size={max(64, config.memory_mb * 3 // 4)}",
        "NO_COLOR": "1",
        "PGUSER": "postgres",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_RETRIES": "1",
        "npm_config_audit": "false",
        "npm_config_fetch_retries": "0",
        "npm_config_fund": "false",
        "npm_config_update_notifier": "false",
    }


def _for_store(contents: Contents) -> dict[str, str]:
    headers = (
        {"npm_package_config_node_gyp_nodedir": str(contents.node)}
        if (contents.node / "include").is_dir()
        else {}
    )
    return headers | {
        "WEB2CODE_NODE": str(contents.node),
        "WEB2CODE_NPM": ":".join(map(str, contents.npm)),
        "WEB2CODE_PIP": ":".join(map(str, contents.pip)),
    }


def _commands(contents: Contents) -> dict[str, bytes]:
    names = *_COMMANDS.split(), f"python{python_version()}"
    return {
        **{f"{OWN}/programs/{name}": data for name, data in _programs().items()},
        **{f"{OWN}/commands/{name}": _programs()["commands.sh"] for name in names},
        f"{OWN}/lib/python{python_version()}/site-packages/store.pth": os.fsencode(contents.pip[0]) + b"\n",
    }


@cache
def _programs() -> dict[str, bytes]:
    return {each.name: each.read_bytes() for each in PROGRAMS.iterdir() if each.is_file()}


def _offline() -> tuple[dict[str, str], dict[str, bytes]]:
    """So that an npm or a pip that is not ours fails at once too."""
    return {"npm_config_offline": "true", "PIP_NO_INDEX": "1"}, {}


def _online(config: Sandbox, own: str) -> tuple[dict[str, str], dict[str, bytes]]:
    mirrors = users_mirrors()
    variables = {"WEB2CODE_ONLINE": "1"}
    if config.network is True or config.lists(address_of(mirrors.npm)):
        variables["npm_config_registry"] = mirrors.npm
    if indexes := [each for each in mirrors.pip if config.network is True or config.lists(address_of(each))]:
        variables |= {"PIP_INDEX_URL": indexes[0], "PIP_EXTRA_INDEX_URL": " ".join(indexes[1:])}
        variables["PIP_TRUSTED_HOST"] = mirrors.trusted
    if mirrors.certificates:
        variables |= dict.fromkeys(("NODE_EXTRA_CA_CERTS", "PIP_CERT", "SSL_CERT_FILE"), f"{own}/ca.pem")
    if config.unsafe_without_isolation:
        variables |= {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}
    else:
        # Not http_proxy, which would also take a site's requests to its own back end.
        names = "https_proxy", "HTTPS_PROXY", "npm_config_proxy", "PIP_PROXY"
        variables |= dict.fromkeys(names, f"http://127.0.0.1:{PROXY_PORT}")
    return variables, {f"{OWN}/ca.pem": mirrors.certificates}
