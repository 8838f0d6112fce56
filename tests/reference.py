"""The plain way to render and to score, which the fast paths are held against."""

import io

import numpy as np
from PIL import Image
from skimage.metrics import structural_similarity

from web2code_gym.workspace.media_types import media_type_of

# Without these, two of Playwright's own screenshots of one page can differ.
REPEATABLE = ["--disable-partial-raster", "--num-raster-threads=1"]


def padded(*images):
    height, width = (max(image.shape[axis] for image in images) for axis in (0, 1))
    return [
        np.pad(image, ((0, height - len(image)), (0, width - image.shape[1]), (0, 0)), constant_values=255)
        for image in images
    ]


def plain_ssim(golden, output):
    return structural_similarity(golden, output, channel_axis=2, data_range=255, full=True)[1]


def plain_score(golden, corrupted, output, ssim=None):
    golden, corrupted, output = padded(golden, corrupted, output)
    footprint = (golden != corrupted).any(axis=2)
    similarity = (plain_ssim(golden, output) if ssim is None else ssim).mean(axis=2)
    recoloured = (np.abs(golden.astype(np.int16) - output) > 8).any(axis=2)
    inbox = np.clip(similarity[footprint].mean(), 0, 1)
    outbox = np.clip(similarity[~footprint].mean(), 0, 1) * (1 - recoloured[~footprint].mean())
    return 0.8 * inbox + 0.2 * outbox, inbox, outbox


def plain_page(browser, assets):
    """A Playwright page at an origin that serves `assets`, ready for `set_content`."""
    origin = "https://plain.invalid/"

    def answer(route):
        path = route.request.url.removeprefix(origin)
        if path in assets:
            route.fulfill(body=assets[path], content_type=media_type_of(path))
        elif path == "":
            route.fulfill(body="", content_type="text/html")
        else:
            route.abort()

    page = browser.new_page(viewport={"width": 1280, "height": 720}, java_script_enabled=False)
    page.route("**/*", answer)
    page.goto(origin)
    return page


def plain_screenshot(page, html, **options):
    page.set_content(html)
    return np.asarray(Image.open(io.BytesIO(page.screenshot(full_page=True, **options))).convert("RGB"))
