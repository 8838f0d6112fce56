"""OKLCH to hex. Equal lightness looks equally light at every hue, so contrast survives a change of hue."""

import math
from functools import lru_cache


@lru_cache(maxsize=4096)
def oklch(lightness: float, chroma: float, hue: float) -> str:
    """Gives up chroma until the colour fits in sRGB."""
    channels = _linear_rgb(lightness, chroma, hue)
    while chroma > 0.002 and not all(0 <= channel <= 1 for channel in channels):
        chroma *= 0.9
        channels = _linear_rgb(lightness, chroma, hue)
    return "#" + "".join(f"{round(255 * _gamma(channel)):02x}" for channel in channels)


def _linear_rgb(lightness: float, chroma: float, hue: float) -> tuple[float, float, float]:
    a, b = chroma * math.cos(math.radians(hue)), chroma * math.sin(math.radians(hue))
    long = (lightness + 0.39634 * a + 0.21580 * b) ** 3
    medium = (lightness - 0.10556 * a - 0.06385 * b) ** 3
    short = (lightness - 0.08948 * a - 1.29149 * b) ** 3
    return (
        4.07674 * long - 3.30771 * medium + 0.23097 * short,
        -1.26844 * long + 2.60976 * medium - 0.34132 * short,
        -0.00420 * long - 0.70342 * medium + 1.70762 * short,
    )


def _gamma(linear: float) -> float:
    linear = min(1.0, max(0.0, linear))
    return 12.92 * linear if linear <= 0.0031308 else 1.055 * math.pow(linear, 1 / 2.4) - 0.055
