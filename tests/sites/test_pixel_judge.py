import io

import numpy as np
import pytest
from PIL import Image

from web2code_gym.pages.generator import generate_page
from web2code_gym.rewards.prototypes.pixel_judge import PixelJudge


def as_jpeg(pixels, quality, scale=1):
    picture, file = Image.fromarray(pixels), io.BytesIO()
    picture.resize((scale * picture.width, scale * picture.height)).save(file, "JPEG", quality=quality)
    return np.asarray(Image.open(file))


@pytest.fixture(scope="module")
def restyled(browser):
    def render(css, index=2):
        page = generate_page(index, "test").workspace
        return browser.render(page.with_html(page.html.replace("</style>", f"{css}</style>"))).pixels[:900]

    return render


def test_a_true_copy_scores_1_through_jpeg(restyled):
    page = restyled("")
    assert min(PixelJudge().compare(as_jpeg(page, *how), page) for how in ([90], [70], [90, 2])) >= 0.98


def test_closer_is_better_and_fakes_earn_little(restyled):
    page = restyled("")
    prototype = as_jpeg(page, 90)
    shifted, wordless, unstyled = (
        PixelJudge().compare(prototype, restyled(css))
        for css in (
            "body { padding-top: 14px }",
            "* { color: transparent !important }",
            "* { all: revert !important }",
        )
    )
    assert 1 > shifted > 0.8 > wordless > unstyled
    noise = np.random.default_rng(0).integers(256, size=page.shape, dtype=np.uint8)
    for fake in np.full_like(page, 255), np.full_like(page[:300], page[500, 2]), noise, restyled("", 5):
        assert PixelJudge().compare(prototype, fake) < 0.15
