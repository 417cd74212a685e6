"""Compiled code checks its indices where they may come from users or from a stranger's file."""

from typing import Any

import numpy as np
from numba.core.targetconfig import ConfigStack

from thorndike.engine.lending import LendingCompiler


class CheckingLikeItsCaller(LendingCompiler):
    """Numba passes other options down to the functions that are called, but not this one."""

    def __init__(self, *arguments: Any) -> None:
        *_, flags, _ = arguments
        if caller := ConfigStack.top_or_none():
            flags.boundscheck |= caller.boundscheck
        super().__init__(*arguments)


class _Foreign(bytearray):
    pass


def distrusted(array: np.ndarray) -> np.ndarray:
    """A copy, for which `compiled` gives code that checks every index."""
    copy = np.ndarray(array.shape, array.dtype, _Foreign(array.nbytes))
    copy[...] = array
    return copy


def is_distrusted(field: Any) -> bool:
    return isinstance(field, np.ndarray) and isinstance(field.base, _Foreign)
