"""State aggregation, Fourier and radial bases, and users' own features."""

import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np

from thorndike.engine.names import Names
from thorndike.engine.parts import Part
from thorndike.engine.settings import flag, number, option, optional, required, whole
from thorndike.engine.spaces import Box
from thorndike.errors import InputError
from thorndike.values.bases import fourier_coding, radial_coding
from thorndike.values.coding import Coding
from thorndike.values.linear import Basis
from thorndike.values.own_features import matrix_of, own_coding
from thorndike.values.scaling import Bounds, bounds_option, new_cube
from thorndike.values.tiles import by_axis, for_each_axis, tile_coding


@dataclass(frozen=True)
class Aggregation(Basis):
    """Neighbouring states share one value."""

    groups: int | tuple[int, ...] = option(10, "Groups along an axis, or along each.", by_axis)
    bounds: Bounds = bounds_option()

    def coding(self, states: Names | Box) -> Coding:
        cube = new_cube(states, self.bounds)
        every_axis = np.arange(cube.dimensions())[None]
        return tile_coding(cube, every_axis, for_each_axis("groups", self.groups, cube))


@dataclass(frozen=True)
class Fourier(Basis):
    """cos(pi c . x), for every vector c of whole numbers from 0 to `order`."""

    order: int = option(5, "The most half waves along an axis.", whole(1, 10**4))
    bounds: Bounds = bounds_option()

    def coding(self, states: Names | Box) -> Coding:
        return fourier_coding(new_cube(states, self.bounds), self.order)


@dataclass(frozen=True)
class Radial(Basis):
    """Gaussian bumps on an even grid."""

    centres: int = option(8, "Bumps along an axis.", whole(2, 10**4))
    width: float = option(0.6, "Their standard deviation, in grid steps.", number(1e-6, 1e6))
    bounds: Bounds = bounds_option()

    def coding(self, states: Names | Box) -> Coding:
        return radial_coding(new_cube(states, self.bounds), self.centres, self.width)


def _source(name: str, value: Any) -> Any:
    if isinstance(value, Part):
        if not hasattr(value, "features"):
            raise InputError(f"{type(value).__name__} needs a method features(self, state).")
        return value
    # As tuples, a matrix is written out in full in a saved run.
    return value if callable(value) else tuple(map(tuple, matrix_of(value).tolist()))


def _numbers(name: str, value: Any) -> tuple[float, ...]:
    if not isinstance(value, list | tuple | np.ndarray):
        raise InputError(f"{name} must be a number for each feature, not {value!r}.")
    return tuple(number()(name, each) for each in value)


@dataclass(frozen=True, repr=False)
class Features(Basis):
    """Your own features."""

    source: Any = required(
        "A matrix of states by features, a function from a state to its features, "
        "or a part with a method features(state).",
        _source,
    )
    weights: tuple[float, ...] | None = option(
        None, "The first weight of each feature, in place of initial.", optional(_numbers)
    )
    rescale: bool = option(True, "Scale all by one number, so the longest row has length 1.", flag)

    def coding(self, states: Names | Box) -> Coding:
        return own_coding(self.source, states, self.rescale, self.weights)

    def __repr__(self) -> str:
        """A function goes by name, as its address would stop a later process from resuming."""
        source = f"<{self.source.__qualname__}>" if inspect.isfunction(self.source) else self.source
        return f"Features(source={source}, weights={self.weights}, rescale={self.rescale})"
