"""sRGB -> CIELAB, in which distance follows what the eye sees."""

import numpy as np

from web2code_gym.kernel import Floats, kernel

_LEVELS = np.arange(257) / 255
_LINEAR = np.where(_LEVELS > 0.04045, ((_LEVELS + 0.055) / 1.055) ** 2.4, _LEVELS / 12.92)


@kernel
def to_lab(colours: Floats) -> None:
    """In place, on rows of red, green and blue from 0 to 255. NaN stays NaN."""
    last = (-1.0, -1.0, -1.0)
    lab = (0.0, 0.0, 0.0)
    for i in range(len(colours)):
        rgb = (colours[i, 0], colours[i, 1], colours[i, 2])
        if np.isnan(rgb[0]):
            continue
        if rgb != last:
            red, green, blue = _linear(rgb[0]), _linear(rgb[1]), _linear(rgb[2])
            x = _compressed((0.412453 * red + 0.357580 * green + 0.180423 * blue) / 0.95047)
            y = _compressed(0.212671 * red + 0.715160 * green + 0.072169 * blue)
            z = _compressed((0.019334 * red + 0.119193 * green + 0.950227 * blue) / 1.08883)
            last, lab = rgb, (116 * y - 16, 500 * (x - y), 200 * (y - z))
        colours[i, 0], colours[i, 1], colours[i, 2] = lab


@kernel
def _linear(level: float) -> float:
    level = min(255.0, max(0.0, level))
    whole = int(level)
    return float(_LINEAR[whole] + (level - whole) * (_LINEAR[whole + 1] - _LINEAR[whole]))


@kernel
def _compressed(value: float) -> float:
    return float(value ** (1 / 3) if value > 0.008856 else 7.787 * value + 16 / 116)
