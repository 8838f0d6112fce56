import io
import shutil

import pytest
from PIL import Image

from web2code_gym.browser import Browser
from web2code_gym.browser.locate import SETTING, find_chromium


@pytest.fixture(scope="module", params=["default", "full"])
def program(request):
    """The usual Chromium, then a full one."""
    if request.param == "default":
        return find_chromium()
    full = shutil.which("chromium") or shutil.which("google-chrome")
    if full in (None, find_chromium()):
        pytest.skip("needs a full Chromium beside the headless shell")
    return full


@pytest.fixture
def chromium(program, monkeypatch):
    """Makes the browsers that this test starts run `program`."""
    monkeypatch.setenv(SETTING, program)


@pytest.fixture(scope="module")
def warm_browser(program):
    with Browser() as browser:
        yield browser


@pytest.fixture
def each_browser(warm_browser, chromium):
    return warm_browser


@pytest.fixture(scope="session")
def picture():
    """Encodes a square of one colour, or an animation through several."""

    def encode(*colours, kind="png"):
        first, *rest = (Image.new("RGB", (40, 40), colour) for colour in colours)
        moving = {"save_all": True, "append_images": rest, "duration": 20, "loop": 0} if rest else {}
        first.save(file := io.BytesIO(), kind, lossless=True, **moving)
        return file.getvalue()

    return encode
