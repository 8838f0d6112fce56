"""From patch to score in Web2Code-debug-v0, against `vite build` with plain screenshots of the same views.

python -m benchmarks.debug TASK_SET [TASKS]

Each task gets two answers that no cache has seen: the repair, with a further statement or rule in its file.
"""

import subprocess
import sys
from contextlib import closing
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import unquote, urlsplit

from playwright.sync_api import Page, Route, sync_playwright

from benchmarks.memory import sampling
from benchmarks.patches import timed
from web2code_gym.browser.locate import find_chromium
from web2code_gym.browser.views import View
from web2code_gym.envs.debug.config import DebugConfig
from web2code_gym.envs.debug.core import DebugCore
from web2code_gym.envs.debug.oracle import patch_between
from web2code_gym.projects import packages
from web2code_gym.store.runtime import find_node
from web2code_gym.workspace import Workspace

TARGET, TARGET_MB = 5.0, 1500
ANSWERS = "first", "later"


def unseen(path: str, source: bytes, number: int) -> bytes:
    if path.endswith(".css"):
        return source + b"\n.unused-%d { top: 0 }\n" % number
    if path.endswith((".vue", ".html")):
        return source + b"\n<style>.unused-%d { top: 0 }</style>\n" % number
    return source + b"\nglobalThis.unused = %d;\n" % number


def ours(tasks: Path, count: int) -> tuple[list[dict], float]:
    rows, rng = [], Random(0)
    with sampling() as samples, closing(DebugCore(DebugConfig(tasks=tasks, steps=1))) as core:
        for index in rng.sample(range(core.dataset.count), count):
            core.observe(state := core.reset(index, 0, {}), "")
            project = core.project(state)
            for which in ANSWERS:
                changes = {
                    path: unseen(path, project.files[path], rng.getrandbits(30)) for path in state.changes
                }
                seconds, scored = timed(core.step, state, patch_between(project, state.changes, changes))
                assert scored.reward == 1, scored
                views = core.scorer(scored.state).views()
                rows.append(
                    {"which": which, "ours": seconds, "views": views, "files": core.files(scored.state)}
                )
    return rows, max(pss for pss, _ in samples)


def plain(folder: Path, page: Page, views: list[View]) -> None:
    subprocess.run(
        [find_node(), "node_modules/vite/bin/vite.js", "build"], cwd=folder, check=True, capture_output=True
    )
    for view in views:
        page.set_viewport_size(view.viewport._asdict())
        page.goto(f"http://app.localhost{view.route}", wait_until="networkidle")
        for step in view.steps:
            top = page.evaluate("(y) => (scrollTo(0, y - 100), scrollY)", step.y or 0)
            (page.mouse.move if step.action == "hover" else page.mouse.click)(
                step.x or 0, (step.y or 0) - top
            )
            page.keyboard.type(step.text)
        page.screenshot(full_page=True)


def add_baseline(rows: list[dict]) -> None:
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder, files = Path(scratch), Workspace(rows[0]["files"])

        def serve(route: Route) -> None:
            url = urlsplit(route.request.url)
            file = folder / "dist" / unquote(url.path).lstrip("/")
            if url.hostname != "app.localhost":
                return route.abort()
            return route.fulfill(path=file if file.is_file() else folder / "dist/index.html")

        subprocess.run(["cp", "-a", packages.installed(files).resolve() / "node_modules", folder], check=True)
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        page.route("**", serve)
        for row in rows:
            row["files"].write_to(folder)
            row["plain"] = timed(plain, folder, page, row["views"])[0]


def main() -> None:
    rows, megabytes = ours(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 10)
    add_baseline(rows)
    ratios = {}
    for name, kinds in {"all": ANSWERS, **{each: (each,) for each in ANSWERS}}.items():
        own, usual = (median(row[key] for row in rows if row["which"] in kinds) for key in ("ours", "plain"))
        print(f"{name:6} {own:5.2f} s  baseline {usual:5.2f} s  {usual / own:.1f}x")
        ratios[name] = usual / own
    print(f"{median(len(row['views']) for row in rows)} views, and at most {megabytes:.0f} MB PSS")
    sys.exit(0 if ratios["all"] >= TARGET and megabytes < TARGET_MB else "A target is missed.")


if __name__ == "__main__":
    main()
