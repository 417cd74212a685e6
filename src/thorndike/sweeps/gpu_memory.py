"""Arrays and parts that stand in a GPU's memory. Python may pin them, but never read them."""

import math
from collections.abc import Hashable
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from thorndike.engine.stacking import Stack, view_of
from thorndike.engine.tree import rebuilt
from thorndike.sweeps.cuda import Queue


class Memory:
    def __init__(self, queue: Queue) -> None:
        self._queue, self._shared = queue, dict[Hashable, np.ndarray]()

    def room(self, dtype: DTypeLike, *shape: int) -> np.ndarray:
        size = math.prod(shape) * np.dtype(dtype).itemsize
        return _standing_at(self._queue.allocate(size), shape, dtype)

    def copy(self, array: np.ndarray) -> np.ndarray:
        return _standing_at(self._queue.upload(array), array.shape, array.dtype)

    def moved(self, stack: Stack, room: np.ndarray) -> Any:
        """`stack.first`, with its writable arrays in the first row of `room`, yet to be filled."""

        def move(_: str, field: Any) -> Any:
            if not isinstance(field, np.ndarray):
                return field
            if field.flags.writeable:
                address = room.ctypes.data + stack.offset_of(field)
                return _standing_at(address, field.shape, field.dtype)
            if (key := view_of(field)) not in self._shared:
                self._shared[key] = self.copy(field)
                self._shared[key].flags.writeable = False
            return self._shared[key]

        return rebuilt(stack.first, move)


def _standing_at(address: int, shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    interface = {
        "data": (address, False),
        "shape": (math.prod(shape) * np.dtype(dtype).itemsize,),
        "typestr": "|u1",
        "version": 3,
    }
    return np.ndarray(shape, dtype, np.asarray(SimpleNamespace(__array_interface__=interface)))
