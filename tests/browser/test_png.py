import io

import imagecodecs
import numpy as np
import pytest
from PIL import Image

from web2code_gym.browser.packing import pack, unpack
from web2code_gym.browser.png import decode_png, encode_png

FILTER = imagecodecs.PNG.FILTER


@pytest.mark.parametrize("row_filter", [FILTER.UP, FILTER.NONE, FILTER.PAETH, FILTER.ALL])
@pytest.mark.parametrize("shape", [(1, 1, 3), (900, 2, 3), (2, 900, 3), (200, 301, 3), (40, 31, 4)])
def test_any_filter_and_shape_decodes_to_what_was_encoded(row_filter, shape):
    pixels = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    decoded = decode_png(imagecodecs.png_encode(pixels, filter=row_filter))
    assert np.array_equal(decoded, pixels[..., :3])
    assert decoded.flags.c_contiguous and not decoded.flags.writeable


@pytest.mark.parametrize("shape", [(1, 1, 3), (900, 2, 3), (200, 301, 3)])
def test_pillow_reads_what_is_encoded_and_packing_loses_nothing(shape):
    pixels = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)[:, ::-1]
    assert np.array_equal(Image.open(io.BytesIO(encode_png(pixels))), pixels)
    assert np.array_equal(unpack(pack(pixels)), pixels) and pack(pixels) == pack(pixels.copy())
