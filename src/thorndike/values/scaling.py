"""Where states lie in the unit cube, on which tiles, bases and networks are laid out."""

import numbers
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy import uint64

from thorndike.engine.contracts import State
from thorndike.engine.memory import frozen, zeros
from thorndike.engine.names import Names
from thorndike.engine.parts import part
from thorndike.engine.settings import number, option, optional
from thorndike.engine.spaces import Box
from thorndike.errors import InputError

MEASURED_CHANGES = 1024  # A power of 2.
_WIDEST_TRUSTED = 1e9  # Wider bounds stand for "no bound".
_LOOSEST_TRUSTED = 300.0  # The range, in standard deviations.
_HALF_WAY = 2.0  # This many standard deviations reach half way from the centre to the edge.
_NEARLY_ONE = 1.0 - 1e-12
_AXIS = np.dtype(
    [
        ("origin", "f8"),
        ("scale", "f8"),
        ("is_measured", "i8"),
        ("changes", "i8"),
        ("last", "f8"),
        ("mean", "f8"),
        ("squares", "f8"),
    ]
)


class Cube(Protocol):
    def dimensions(self) -> int: ...

    def place(self, state: State, axis: int) -> float:
        """From 0 up to, but not including, 1."""


@part
class VectorCube(NamedTuple):
    """An axis runs between its bounds, unless it has none or they are far too loose.

    It is then squashed around the mean of its first values, in units of their spread. That scale
    is then fixed, as what has been learned depends on it.
    """

    axes: np.ndarray
    unsettled: np.ndarray  # How many axes are still being measured.

    def dimensions(self) -> int:
        return len(self.axes)

    def place(self, state: State, axis: int) -> float:
        ruler = self.axes[uint64(axis)]
        place = (state[uint64(axis)] - ruler["origin"]) * ruler["scale"]
        if ruler["is_measured"]:
            place = 0.5 + 0.5 * place / (1.0 + abs(place))
        return float(min(place, _NEARLY_ONE)) if place > 0.0 else 0.0

    def observe(self, state: State) -> bool:
        """True if a scale has changed."""
        has_changed = False
        if self.unsettled[0]:
            for axis in range(len(self.axes)):
                has_changed |= self._measure(axis, state[axis])
        return has_changed

    def _measure(self, axis: int, level: float) -> bool:
        """Welford's running variance. An axis that rests is waited for."""
        ruler = self.axes[axis]
        if ruler["changes"] == MEASURED_CHANGES or level == ruler["last"]:
            return False
        count, gap = ruler["changes"] + 1, level - ruler["mean"]
        ruler["changes"], ruler["last"] = count, level
        ruler["mean"] += gap / count
        ruler["squares"] += gap * (level - ruler["mean"])
        spread = np.sqrt(ruler["squares"] / count)
        if count == MEASURED_CHANGES:
            self.unsettled[0] -= 1
            ruler["is_measured"] |= spread * ruler["scale"] * _LOOSEST_TRUSTED < 1.0
        if not (ruler["is_measured"] and count & (count - 1) == 0 and 0.0 < spread < np.inf):
            return False
        ruler["origin"], ruler["scale"] = ruler["mean"], 1.0 / (_HALF_WAY * spread)
        return True


@part
class FiniteCube(NamedTuple):
    places: np.ndarray  # States by axes.

    def dimensions(self) -> int:
        return int(self.places.shape[1])

    def place(self, state: int, axis: int) -> float:
        return float(self.places[uint64(state), uint64(axis)])


Bounds = tuple[tuple[float, float], ...] | None


def bounds_option() -> Bounds:
    meaning = "A (low, high) for each number in a state, in place of the problem's."
    return option(None, meaning, optional(_pairs))


def _pairs(name: str, value: Any) -> Bounds:
    try:
        pairs = [(number()(name, low), number()(name, high)) for low, high in value]
    except TypeError, ValueError:
        pairs = []
    if not pairs or any(low >= high for low, high in pairs):
        raise InputError(
            f"{name} must be finite (low, high) pairs, such as [(-1, 1), (0, 5)], not {value!r}."
        )
    return tuple(pairs)


def new_cube(states: Names | Box, bounds: Bounds = None) -> Cube:
    """`bounds`, a low and a high for each axis, replace the problem's and are never doubted."""
    if not isinstance(states, Box):
        if bounds:
            raise InputError("bounds are for states that are vectors. Leave them out.")
        return FiniteCube(frozen(_finite_places(states)))
    if bounds and len(bounds) != len(states.low):
        raise InputError(
            f"bounds has {len(bounds)} pairs, and states have {len(states.low)} numbers. "
            "Give a pair for each."
        )
    low, high = np.transpose(bounds) if bounds else (states.low, states.high)
    axes = np.zeros(len(low), _AXIS)
    trusted = has_bounds(Box(low, high)) | bool(bounds)
    axes["is_measured"], axes["scale"], axes["last"] = ~trusted, 1.0, np.inf
    axes["origin"][trusted] = low[trusted]
    axes["scale"][trusted] = 1.0 / (high[trusted] - low[trusted])
    return VectorCube(axes, np.array([0 if bounds else len(axes)]))


def has_bounds(box: Box) -> np.ndarray:
    """By axis, whether the bounds say anything about the scale."""
    with np.errstate(over="ignore", invalid="ignore"):
        width = box.high - box.low
    return np.asarray((width > 0) & (width < _WIDEST_TRUSTED))


def _finite_places(states: Names) -> np.ndarray:
    """Names that are tuples give an axis for each position. Each axis is cut into equal steps."""
    axes = max(len(name) if isinstance(name, tuple) else 1 for name in states)
    places = zeros((len(states), axes))
    for axis in range(axes):
        column = [n[axis] if isinstance(n, tuple) and axis < len(n) else n for n in states]
        # Numbers go by size. Other names follow, in the problem's order.
        ordered = sorted(
            dict.fromkeys(column), key=lambda n: (0, n) if isinstance(n, numbers.Real) else (1, 0)
        )
        place_of = {name: (rank + 0.5) / len(ordered) for rank, name in enumerate(ordered)}
        places[:, axis] = [place_of[name] for name in column]
    return places
