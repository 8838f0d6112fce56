"""Which of the files around it an imported page may read."""

import pytest

from web2code_gym.pages.importing import import_page
from web2code_gym.workspace import Workspace

FOLDER = "1/2/3/4/5/site/pages"


@pytest.fixture
def readable(browser, tmp_path):
    """Those of `urls` that the page's script manages to copy into the frozen page."""

    def attempt(urls):
        page = tmp_path / FOLDER / "index.html"
        page.write_text(f"""<p>text</p><script>
            {urls}.forEach(async (url, n) =>
                document.body.append(`[${{n}} ${{await (await fetch(url)).text()}}]`));
        </script>""")
        html = import_page(page, browser).workspace.html
        return [url for index, url in enumerate(urls) if f"[{index} content]" in html]

    near = ["own.json", ".env", ".git/a.css", "../a.css", "../a.txt", "../pages-private/a.txt"]
    files = [*(f"{FOLDER}/{name}" for name in near), "1/2/top.css", "1/far.css", "1/2/3/beside/a.css"]
    Workspace(dict.fromkeys(files, b"content")).write_to(tmp_path)
    return attempt


def test_a_page_reads_its_folder_and_page_parts_near_it(readable):
    urls = ["own.json", "../a.css", "/a.css", "../" * 5 + "top.css", "/beside/a.css"]
    assert readable(urls) == urls


def test_nothing_else_is_read(readable, tmp_path):
    links = {"link.css": "../a.txt", "away.css": tmp_path / "1/far.css", "up": "..", "env.css": ".env"}
    for name, target in links.items():
        (tmp_path / FOLDER / name).symlink_to(target)
    hidden = [".env", ".git/a.css", "env.css"]
    not_page_parts = ["../a.txt", "/a.txt", "../pages-private/a.txt", "..%2Fa.txt", "link.css", "up/a.txt"]
    far = ["../" * 6 + "far.css", "%2e%2e%2f" * 6 + "far.css", "away.css", (tmp_path / "1/far.css").as_uri()]
    assert readable([*hidden, *not_page_parts, *far, "own.json"]) == ["own.json"]


def test_a_page_does_not_climb_into_the_home_folder(readable, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "1/2/3"))
    assert readable(["../a.css", "../" * 4 + "beside/a.css", "/beside/a.css", "/top.css"]) == ["../a.css"]
