"""`web2code draft`, on a site of two pages."""

import json

import pytest
from PIL import Image
from running import web2code
from samples import block
from sites.small import PAGES

from web2code_gym import TaskSetError
from web2code_gym.workspace import Workspace

OUTLINE = """
tests:
  - {objective: Prices, actions: ['Click the "Prices" link'], prototype: prices}
  - {objective: Careers, actions: ['Click the "Careers" link']}
  - {objective: Oolong, follows: Prices, validations: ['The page displays "Oolong"']}
  - {objective: Back, follows: Oolong, actions: ['Click the "Home" link']}
"""


def test_a_drafted_task_passes_its_site_and_fails_it_once_broken(tmp_path):
    Workspace(PAGES).write_to(site := tmp_path / "site")
    drafted = web2code("draft", site, "--out", task := tmp_path / "task")
    assert "Dropped: Home leads on" in drafted.output and "1 cases and 2 prototypes" in drafted.output
    assert json.loads(web2code("verify", task, site, "--json").stdout)["score"] == 1
    (site / "prices.html").unlink()
    (site / "prices.html").symlink_to(task / "solution/prices.html")
    broken = web2code("verify", task, site, "--pictures", tmp_path / "why")
    assert "FS 0.000" in broken.output and (tmp_path / "why/case-0.jpg").exists()


def test_the_oracle_builds_a_drafted_site_with_a_picture_and_no_end_tags(tmp_path, make):
    (site := tmp_path / "site/our pictures").mkdir(parents=True)
    Image.new("RGB", (600, 400), "teal").save(site / "tea's.png")
    (site.parent / "index.html").write_text('<!DOCTYPE html><h1>Tea</h1><img src="our pictures/tea\'s.png">')
    web2code("draft", site.parent, "--out", task := tmp_path / "task", "--level", 1)
    (env := make("Vision2Web-L1-v0", tasks=task)).reset()
    assert env.step(env.unwrapped.oracle_action())[1] > 0.999

    for name, data in ("data.bin", b"\xff"), ("notes.txt", block("a", "b").encode()):
        (task / "solution" / name).write_bytes(data)
        (env := make("Vision2Web-L1-v0", tasks=task)).reset()
        with pytest.raises(TaskSetError, match=f"no oracle.*{name}"):
            env.unwrapped.oracle_action()
        (task / "solution" / name).unlink()


def test_an_outline_keeps_what_passes_and_says_why_the_rest_goes(tmp_path):
    Workspace(PAGES).write_to(site := tmp_path / "site")
    (outline := tmp_path / "outline.yaml").write_text(OUTLINE)
    said = web2code("draft", site, "--out", tmp_path / "task", "--outline", outline).output
    reasons = dict(line.removeprefix("Dropped: ").split(". ", 1) for line in said.splitlines()[:-1])
    assert reasons.keys() == {"Careers", "Oolong", "Back"}
    assert "Careers" in reasons["Careers"] and "Not so" in reasons["Oolong"] and "depends" in reasons["Back"]
    assert (tmp_path / "task/prototypes/prices.jpg").exists()
