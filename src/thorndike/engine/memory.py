"""Tables that are refused, quickly and clearly, when they cannot fit in memory."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import psutil

from thorndike.errors import InputError

LINE = 64
_LARGEST_SHARE = 0.25  # A run keeps a copy or two of its largest table.
_FEWER = "Use fewer states or actions."


def require_room(size: int, what: str, remedy: str = _FEWER) -> None:
    """Refuse `size` bytes for `what` if they are over a quarter of this machine's memory."""
    if size > 2**26 and size > (limit := _LARGEST_SHARE * psutil.virtual_memory().total):
        raise InputError(
            f"{what} would take {size / 1e9:,.1f} GB, and the limit on this machine is "
            f"{limit / 1e9:,.1f} GB, a quarter of its memory. {remedy}"
        )


@contextlib.contextmanager
def _room_for(shape: tuple[int, ...], dtype: Any, remedy: str) -> Iterator[int]:
    """Yields the table's size in bytes."""
    what = "A table of " + " by ".join(f"{length:,}" for length in shape)
    require_room(size := math.prod(shape) * np.dtype(dtype).itemsize, what, remedy)
    try:
        yield size
    except MemoryError:
        raise InputError(f"{what} does not fit in free memory. {remedy}") from None


def zeros(shape: tuple[int, ...], dtype: Any = np.float64, remedy: str = _FEWER) -> np.ndarray:
    with _room_for(shape, dtype, remedy):
        return np.zeros(shape, dtype)


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """They start at a line of the processor's cache, where NumPy's may start within one."""
    with _room_for(shape, dtype, _FEWER) as size:
        memory = np.zeros(size + LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % LINE)


def enlarged(array: np.ndarray, length: int) -> np.ndarray:
    """A copy of `array` with zeros added to make `length` rows."""
    larger = zeros((length, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


def frozen(array: Any, dtype: Any = None) -> np.ndarray:
    """A read-only, contiguous view. Runs share such arrays, and saves leave them out."""
    view: np.ndarray = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view
