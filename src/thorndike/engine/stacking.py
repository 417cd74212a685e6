"""Many copies of one part, side by side in a single block of memory."""

from collections.abc import Hashable
from itertools import combinations
from typing import Any

import numpy as np

from thorndike.engine.memory import LINE, aligned_zeros
from thorndike.engine.tree import arrays_of, rebuilt, walk

_HALF = LINE // 2


class Stack:
    """Copy n is `first` with every writable array `n * stride` bytes further on.

    So thousands of copies take one allocation, and a GPU takes them in one transfer.
    """

    def __init__(self, template: Any, count: int) -> None:
        self._offsets, used = {}, 0
        for path, array in (arrays := arrays_of(template)).items():
            used += -used % (LINE if array.nbytes > _HALF else _HALF)  # Straddle no line in vain.
            self._offsets[path], used = used, used + max(1, array.nbytes)
        lines = used // LINE + 1 | 1  # Odd, so copies fall in different cache sets.
        self.stride = lines * LINE
        self.memory = aligned_zeros((count, self.stride), np.uint8)
        views = {id(array): self._view(path, array)[0, ...] for path, array in arrays.items()}
        self.first = rebuilt(template, lambda _, field: views.get(id(field), field))
        self.put(0, template)
        self.memory[1:] = self.memory[0]

    def put(self, copies: int | slice, root: Any) -> None:
        for path, array in arrays_of(root).items():
            self._view(path, array)[copies] = array

    def across(self, array: np.ndarray) -> np.ndarray:
        """One of `first`'s arrays in every copy."""
        offset, shape = self.offset_of(array), (len(self.memory), *array.shape)
        return np.ndarray(shape, array.dtype, self.memory, offset, (self.stride, *array.strides))

    def offset_of(self, array: np.ndarray) -> int:
        return int(array.ctypes.data - self.memory.ctypes.data)

    def _view(self, path: str, like: np.ndarray) -> np.ndarray:
        return self.across(np.ndarray(like.shape, like.dtype, self.memory, self._offsets[path]))


def view_of(array: np.ndarray) -> Hashable:
    """The same for arrays that show the same memory in the same way."""
    return array.ctypes.data, array.shape, array.strides, array.dtype


def differences(one: Any, other: Any) -> set[str] | None:
    """The paths of the writable arrays whose contents differ.

    None if the two cannot share a stack.
    """
    arrays, twins = arrays_of(one), arrays_of(other)
    if any(np.may_share_memory(*pair) for pair in combinations(arrays.values(), 2)):
        return None
    if not are_alike(one, other):
        return None
    return {path for path, array in arrays.items() if array.tobytes() != twins[path].tobytes()}


def are_alike(one: Any, other: Any) -> bool:
    """Whether they differ only in the contents of writable arrays."""
    for (path, field), (other_path, twin) in zip(walk(one), walk(other), strict=False):
        if path != other_path or type(field) is not type(twin):
            return False
        is_writable = isinstance(field, np.ndarray) and field.flags.writeable
        is_alike = isinstance(field, tuple) or field is twin
        if not (
            is_alike or (field.shape == twin.shape if is_writable else np.array_equal(field, twin))
        ):
            return False
    return True
