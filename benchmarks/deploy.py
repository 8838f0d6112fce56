"""The first and the second deployment of sites: python -m benchmarks.deploy SITE_DIR... [--task TASK_DIR]

Without a task, the sites get the resources of the first generated Level 3 test task.
"""

import sys
import time
from argparse import ArgumentParser
from pathlib import Path

import psutil

from web2code_gym.pages.sites.folders import read_task
from web2code_gym.pages.sites.generated import generate_site
from web2code_gym.sandbox import Sandbox, deployed, read_site
from web2code_gym.workspace import Workspace

TARGET = 10.0


def cpu_seconds() -> float:
    """Of this process and all below it, with those that have ended."""
    ours = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in (ours, *ours.children(recursive=True)))


def deploy(site: Workspace) -> tuple[float, float]:
    """Wall and CPU seconds until the verifier could begin."""
    began, used = time.perf_counter(), cpu_seconds()
    with deployed(site, Sandbox()) as deployment:
        if not deployment.proxy:
            sys.exit(deployment.log())
        return time.perf_counter() - began, cpu_seconds() - used


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+", type=Path)
    parser.add_argument("--task", type=Path)
    given = parser.parse_args()
    task = read_task(given.task) if given.task else generate_site(3, 0, "test")
    slowest = 0.0
    for folder in given.sites:
        site = task.resources.with_files(read_site(folder))
        first, second = deploy(site), deploy(site)
        slowest = max(slowest, second[0])
        print(
            "{}: first {:.1f} s ({:.1f} s CPU), second {:.1f} s ({:.1f} s CPU)".format(
                folder, *first, *second
            )
        )
    sys.exit(0 if slowest < TARGET else "Above the target.")


if __name__ == "__main__":
    main()
