"""How the loops over pixels and items are compiled, and the arrays that they take."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indexes = NDArray[np.int64]
Flags = NDArray[np.bool_]
Owners = NDArray[np.int16]
"""For each pixel, the item that it belongs to."""

kernel = njit(cache=True, nogil=True, error_model="numpy")
