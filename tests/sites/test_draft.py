"""`web2code draft`, on a site of two pages."""

import json

from running import web2code
from sites.small import PAGES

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


def test_an_outline_keeps_what_passes_and_says_why_the_rest_goes(tmp_path):
    Workspace(PAGES).write_to(site := tmp_path / "site")
    (outline := tmp_path / "outline.yaml").write_text(OUTLINE)
    said = web2code("draft", site, "--out", tmp_path / "task", "--outline", outline).output
    reasons = dict(line.removeprefix("Dropped: ").split(". ", 1) for line in said.splitlines()[:-1])
    assert reasons.keys() == {"Careers", "Oolong", "Back"}
    assert "Careers" in reasons["Careers"] and "Not so" in reasons["Oolong"] and "depends" in reasons["Back"]
    assert (tmp_path / "task/prototypes/prices.jpg").exists()
