"""What an id, its arguments and an index name, and what fixed answers score there.

It uses the public surface alone, so that it also runs on the first release, which wrote v1/pins.json:

    PYTHONPATH=A_CHECKOUT_OF_THE_RELEASE python tests/released/pinning.py [CASE...]
"""

import hashlib
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import gymnasium

RELEASE = "8134801"
V1 = Path(__file__).with_name("v1")
MICRO, MACRO = "MTWeb2Code-micro-v0", "MTWeb2Code-macro-v0"
CASES = {
    "micro-train": (MICRO, {}, [0, 1_234_567]),
    "micro-test": (MICRO, {"split": "test"}, [0, 57, 101]),
    "micro-easy": (MICRO, {"difficulty": "easy", "turns": 2}, [3]),
    "micro-hard": (MICRO, {"difficulty": "hard", "turns": 2}, [4]),
    "micro-no-reference": (MICRO, {"reference": False, "turns": 2}, [5]),
    "micro-stored": (MICRO, {"tasks": V1 / "micro"}, [0]),
    "micro-redrawn": (MICRO, {"tasks": V1 / "micro", "difficulty": 0.25}, [0, 9]),
    "macro-train": (MACRO, {}, [0]),
    "macro-test": (MACRO, {"split": "test", "turns": 2}, [57]),
    "macro-stored": (MACRO, {"tasks": V1 / "macro"}, [0]),
    "macro-redrawn": (MACRO, {"tasks": V1 / "micro", "difficulty": "hard"}, [0]),
    **{
        f"level-{level}-{split}": (f"Vision2Web-L{level}-v0", {"split": split}, [index])
        for level in (1, 2, 3)
        for split, index in (("train", 7), ("test", 2))
    },
}
RESTYLING = "<<<<<<< SEARCH\n</head>\n=======\n<style>*{word-spacing:2px}</style></head>\n>>>>>>> REPLACE"


def write_release(folder):
    """Its package, from git, so that `folder` can be put on a process's path."""
    package = subprocess.check_output(["git", "archive", RELEASE, "web2code_gym"], cwd=V1.parents[2])
    subprocess.run(["tar", "x"], input=package, cwd=folder, check=True)


def digest(*parts):
    data = (part.encode() if isinstance(part, str) else bytes(part) for part in parts)
    return hashlib.sha256(b"\0".join(data)).hexdigest()[:16]


def exported(env):
    with tempfile.TemporaryDirectory() as folder:
        env.unwrapped.export(root := Path(folder, "site"))
        files = sorted(file for file in root.rglob("*") if file.is_file())
        return digest(*(part for file in files for part in (str(file.relative_to(root)), file.read_bytes())))


def repair_task(env, task):
    turns = []
    for turn in range(env.reset(options={"task": task})[1]["turns"]):
        seen, info = env.reset(options={"task": task, "turn": turn})
        answers = {"nothing": "", "restyling": RESTYLING, "oracle": env.unwrapped.oracle_action()}
        scores = env.unwrapped.score(env.unwrapped.state(), list(answers.values()))
        turns.append(
            {
                "page": info["page"],
                "files": exported(env),
                "pictures": digest(seen["screenshot"].tobytes(), seen["reference"].tobytes()),
                "boxes": " ".join(map(str, [*seen["box"], *seen["reference_box"]])),
                **{name: round(score, 6) for name, score in zip(answers, scores, strict=True)},
            }
        )
    return turns


def site_task(env, task):
    """The visual judge is our own and may be mended, so of partial sites only the cases are held."""
    seen, info = env.reset(options={"task": task})
    oracle = env.unwrapped.oracle_action()
    pinned = {
        "site": info["site"],
        "category": info["category"],
        "requirements": digest(seen["requirements"]),
        "prototypes": digest(seen["prototype_names"], *(each.tobytes() for each in seen["prototypes"])),
        "resources": exported(env),
    }
    answers = {"oracle": oracle}
    if env.spec.id == "Vision2Web-L2-v0":
        answers["without scripts"] = re.sub(r"<script\b.*?</script>", "", oracle, flags=re.S)
    for name, answer in answers.items():
        env.reset(options={"task": task})
        info = env.step(answer)[4]
        cases = [f"{case['objective']}: {case['verdict']}" for case in info["cases"]]
        pinned[name] = {"fs": info["fs"] and round(info["fs"], 6), "cases": digest(*cases)}
        if name == "oracle":
            pinned[name] |= {"score": round(info["score"], 6), "files": exported(env)}
    return pinned


def pin(case):
    env_id, arguments, tasks = CASES[case]
    describe = repair_task if env_id in (MICRO, MACRO) else site_task
    with gymnasium.make(f"web2code_gym:{env_id}", **arguments) as env:
        return {str(task): describe(env, task) for task in tasks}


if __name__ == "__main__":
    print(json.dumps({case: pin(case) for case in sys.argv[1:] or CASES}, indent=1))
