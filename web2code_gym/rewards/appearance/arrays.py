"""The arrays that the compiled loops take."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indexes = NDArray[np.int64]
Flags = NDArray[np.bool_]
Owners = NDArray[np.int16]
"""For each pixel, the item that it belongs to."""
