"""How the loops over pixels and items are compiled, and the arrays that they take."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
from numba import njit
from numba.core.caching import FunctionCache
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Floats = NDArray[np.float64]
Indexes = NDArray[np.int64]
Flags = NDArray[np.bool_]
Owners = NDArray[np.int16]
"""For each pixel, the item that it belongs to."""


class _CacheIfRoom(FunctionCache):
    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


def kernel(function: Function) -> Function:
    """As `njit(cache=True)`, which would fail on a full disk and for a user with no folder to write to."""
    compiled: Any = njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):
        compiled._cache = _CacheIfRoom(function)  # type: ignore[no-untyped-call]
    return compiled  # type: ignore[no-any-return]
