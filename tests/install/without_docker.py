"""Carries out a target of the Dockerfile in a fresh Debian root, for machines without a Docker engine.

As root, with debootstrap and bubblewrap: python tests/install/without_docker.py ROOT TARGET [PATH...]

Each PATH of this machine is shown read-only in the root, such as a package mirror's certificates.
It ends by running the image's own command, as the image's user.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[2]


def instructions(target):
    stages, text = {}, (PROJECT / "Dockerfile").read_text().replace("\\\n", "")
    for word, rest in re.findall(r"^([A-Z]+) (.*)", text, re.M):
        if word == "FROM":
            parent, name = rest.split(" AS ")
            stages[name] = stage = list(stages.get(parent, [(word, parent)]))
        else:
            stage.append((word, rest))
    return stages[target]


def main(root, target, *shown):
    said = {"WORKDIR": "/", "USER": "root"}
    mirror = "PIP_", "NPM_CONFIG_REGISTRY", "SSL_CERT_", "NODE_EXTRA_CA_CERTS", "NODEJS_ORG_MIRROR"
    variables = {name: value for name, value in os.environ.items() if name.startswith(mirror)}

    def run(*command):
        home = "/root" if said["USER"] == "root" else f"/home/{said['USER']}"
        view = ["--bind", root, "/", "--dev", "/dev", "--bind", "/proc", "/proc", "--chdir", said["WORKDIR"]]
        view += [
            part for path in ("/etc/resolv.conf", "/etc/hosts", *shown) for part in ("--ro-bind", path, path)
        ]
        user = ["setpriv", "--reuid", said["USER"], "--regid", said["USER"], "--init-groups"]
        subprocess.run(
            [shutil.which("bwrap"), *view, *user, *command], env={**variables, "HOME": home}, check=True
        )

    for word, rest in instructions(target):
        print(word, rest, flush=True)
        if word == "FROM":
            suite = re.fullmatch(r"debian:(\w+)-slim", rest)[1]
            subprocess.run(["debootstrap", "--variant=minbase", suite, root], check=True)
        elif word in ("ENV", "ARG"):
            variables |= dict(each.split("=") for each in rest.split())
        elif word == "RUN":
            run("/bin/sh", "-c", rest)
        elif word == "COPY":
            *sources, to = rest.split()
            to = Path(root + said["WORKDIR"], to)
            for source in (PROJECT / each for each in sources):
                if source.is_dir():
                    shutil.copytree(source, to, ignore=shutil.ignore_patterns("__pycache__"))
                else:
                    shutil.copy(source, to)
        else:
            assert word in ("WORKDIR", "USER", "ENTRYPOINT", "CMD"), word
            said[word] = rest
            Path(root + said["WORKDIR"]).mkdir(parents=True, exist_ok=True)
    run(*json.loads(said["ENTRYPOINT"]), "doctor")
    run(*json.loads(said["ENTRYPOINT"]), *json.loads(said["CMD"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
