import io
import shutil

import pytest
from PIL import Image

from web2code_gym.browser import Browser
from web2code_gym.browser.locate import SETTING, find_chromium


@pytest.fixture(scope="module", params=["default", "full"])
def chromium(request):
    """Makes browsers started in this module use the usual Chromium, then a full one."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "full":
            program = shutil.which("chromium") or shutil.which("google-chrome")
            if program in (None, find_chromium()):
                pytest.skip("needs a full Chromium beside the headless shell")
            patch.setenv(SETTING, program)
        yield find_chromium()


@pytest.fixture(scope="module")
def each_browser(chromium):
    with Browser() as browser:
        yield browser


@pytest.fixture(scope="session")
def picture():
    """Encodes a square of one colour, or an animation through several."""

    def encode(*colours, kind="png"):
        first, *rest = (Image.new("RGB", (40, 40), colour) for colour in colours)
        moving = {"save_all": True, "append_images": rest, "duration": 20, "loop": 0} if rest else {}
        first.save(file := io.BytesIO(), kind, lossless=True, **moving)
        return file.getvalue()

    return encode
