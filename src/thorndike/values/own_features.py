"""Features that a user gives: a matrix, or a function of the state."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.contracts import State
from thorndike.engine.memory import frozen
from thorndike.engine.names import Names
from thorndike.engine.parts import Part, inline, part
from thorndike.engine.random import seeded
from thorndike.engine.spaces import Box
from thorndike.errors import InputError
from thorndike.values.coding import Coding
from thorndike.values.scaling import has_bounds

_SAMPLES = 256


@part
class RowCoder(NamedTuple):
    """A sparse matrix of states by features."""

    starts: np.ndarray
    columns: np.ndarray
    entries: np.ndarray

    def encode(self, state: int, features: np.ndarray, levels: np.ndarray) -> int:
        first = self.starts[uint64(state)]
        count = self.starts[uint64(state + 1)] - first
        for entry in range(count):
            features[entry] = self.columns[uint64(first + entry)]
            levels[entry] = self.entries[uint64(first + entry)]
        return int(count)


@part
class FunctionCoder(NamedTuple):
    source: Any
    scale: float

    def encode(self, state: State, features: np.ndarray, levels: np.ndarray) -> int:
        given, count = self.source.features(state), 0
        if len(given) != len(levels):
            raise InputError("The number of features changed. Return as many for every state.")
        for feature in range(len(levels)):
            features[uint64(count)], levels[uint64(count)] = feature, self.scale * given[feature]
            count += given[feature] != 0
        return count


def matrix_of(rows: Any) -> np.ndarray:
    try:
        matrix = np.array(rows, float)
    except TypeError, ValueError:
        matrix = np.zeros(0)
    if matrix.ndim != 2 or not matrix.any() or not np.isfinite(matrix).all():
        raise InputError(
            "Features must be a row of finite numbers for each state, all of one length, "
            "and not all zero."
        )
    return matrix


def own_coding(source: Any, states: Names | Box, rescale: bool, weights: Any) -> Coding:
    """`source` is a matrix, a function of a state, or a part with a method `features(state)`."""
    function = source.features if isinstance(source, Part) else source  # type: ignore[attr-defined]
    if isinstance(states, Box) and not callable(function):
        raise InputError("States that are vectors have no rows. Give Features a function of them.")
    seen = _samples(states) if isinstance(states, Box) else states
    matrix = matrix_of([function(state) for state in seen] if callable(function) else source)
    if len(matrix) != len(seen):
        raise InputError(
            f"Features has {len(matrix):,} rows, and there are {len(seen):,} states. "
            "Give a row for each."
        )
    scale = 1 / np.linalg.norm(matrix, axis=1).max().item() if rescale else 1.0
    matrix, size = matrix * scale, matrix.shape[1]
    if weights is not None and len(weights) != size:
        raise InputError(f"There are {size:,} features, so give as many weights.")
    coder: Any
    if isinstance(states, Box):
        if (
            isinstance(given := function(seen[0]), tuple)
            and 0 < sum(type(n) is int for n in given) < size
        ):
            raise InputError("Features must be all of one type. Write whole numbers like 1.0.")
        coder = FunctionCoder(source if isinstance(source, Part) else _as_part(source), scale)
        active = size
    else:
        counts = np.count_nonzero(matrix, axis=1)
        starts, columns = np.append(0, counts.cumsum()), matrix.nonzero()[1]
        coder = RowCoder(frozen(starts), frozen(columns), frozen(matrix[matrix != 0]))
        active = int(counts.max())
    first = None if weights is None else np.array(weights) / scale
    return Coding(coder, size, active, lambda: _ones(matrix), first)


def _samples(box: Box) -> np.ndarray:
    """States spread over the box, or within 1 of 0 where it has no bounds."""
    random, middle, bounded = seeded(0, "features"), np.clip(0, box.low, box.high), has_bounds(box)
    low = np.where(bounded, box.low, np.maximum(box.low, middle - 1))
    high = np.where(bounded, box.high, np.minimum(box.high, middle + 1))
    with np.errstate(over="ignore"):
        shares = np.array([[random.uniform() for _ in low] for _ in range(_SAMPLES)])
    return np.asarray(low + shares * (high - low))


def _ones(matrix: np.ndarray) -> np.ndarray:
    rows = matrix[matrix.any(axis=1)]  # Ends of episodes often have no features.
    weights = np.linalg.lstsq(rows, np.ones(len(rows)))[0]
    if not np.allclose(rows @ weights, 1):
        raise InputError(
            "These features cannot give every state the same value. "
            "Add one that is always 1, or leave initial at 0."
        )
    return np.asarray(weights)


@functools.cache
def _as_part(function: Callable[[State], Any]) -> Any:
    inlined = inline(getattr(function, "py_func", function))

    class Source(NamedTuple):
        def features(self, state: State) -> Any:
            return inlined(state)

    # Under the user's name, it is blamed for its own faults and never cached on disk.
    Source.__module__, Source.__name__ = "features", function.__name__
    return part(Source)()
