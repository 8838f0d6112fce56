"""Pins today's versions of the packages in lists/: python -m web2code_gym.store.pinning"""

from web2code_gym.store import npm, pip
from web2code_gym.store.contents import LISTS, paragraphs
from web2code_gym.store.runtime import find_node

_HEADING = "# Written by `python -m web2code_gym.store.pinning`.\n"


def main() -> None:
    [wanted] = paragraphs(LISTS / "npm.txt")
    (LISTS / "npm-pins.txt").write_text(_HEADING + "\n".join(npm.resolve(wanted, find_node())) + "\n")
    first, *later = map(pip.resolve, paragraphs(LISTS / "pip.txt"))
    layers = [first, *([pin for pin in each if pin not in first] for each in later)]
    (LISTS / "pip-pins.txt").write_text(_HEADING + "\n\n".join(map("\n".join, layers)) + "\n")


if __name__ == "__main__":
    main()
