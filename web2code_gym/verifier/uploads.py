"""The files that tests upload. A picture has a colour that only its name gives."""

import io
from pathlib import PurePosixPath

import numpy as np
from PIL import Image

from web2code_gym.browser import Pixels
from web2code_gym.seeding import seeded

_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP", ".gif": "GIF"}
_SIZE, _LEAST_SHOWN, _TOLERANCE = (160, 120), 8, 6


def file_name(given: str) -> str:
    name = PurePosixPath(given.replace("\0", "")).name[-50:]
    return name if name.strip(".") else "file"


def file_content(name: str, text: str) -> bytes:
    if not (kind := _FORMATS.get(PurePosixPath(name).suffix.lower())):
        return (text or name).encode()
    left, right = _colours(name)
    picture, file = Image.new("RGB", _SIZE, left), io.BytesIO()
    picture.paste(right, (_SIZE[0] // 2, 0, *_SIZE))
    picture.save(file, kind)
    return file.getvalue()


def shows_picture(screenshot: Pixels, name: str) -> bool:
    """Its two halves lie side by side, at any size from a thumbnail's up."""
    pixels = screenshot[::2, ::2].astype(np.int16)
    left, right = (np.abs(pixels - each).max(axis=2) <= _TOLERANCE for each in _colours(name))
    return bool((left[:, :-4] & right[:, 4:]).any(axis=1).sum() >= _LEAST_SHOWN)


def _colours(name: str) -> list[tuple[int, int, int]]:
    rng = seeded("upload", name)
    return [
        (rng.randint(*reds), rng.randint(20, 235), rng.randint(20, 235)) for reds in ((20, 100), (150, 235))
    ]
