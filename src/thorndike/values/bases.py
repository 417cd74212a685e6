"""Smooth features on a grid. Each is a product over axes, so few cosines or powers are taken."""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.complex_product import times
from thorndike.engine.contracts import State
from thorndike.engine.memory import frozen
from thorndike.engine.parts import part
from thorndike.errors import InputError
from thorndike.values.coding import Coding
from thorndike.values.scaling import Cube

MOST_FEATURES = 10**6  # All are active at every step.


@part
class FourierCoder(NamedTuple):
    """cos(pi c . x) is the real part of the product over axes of exp(i pi x) ** c."""

    cube: Cube
    order: int
    heights: np.ndarray
    waves: np.ndarray  # Scratch.

    def encode(self, state: State, features: np.ndarray, levels: np.ndarray) -> int:
        waves, done = self.waves, 1
        for axis in range(self.cube.dimensions()):
            angle = math.pi * self.cube.place(state, axis)
            turn = complex(math.cos(angle), math.sin(angle))
            for wave in range(done * self.order):
                waves[uint64(done + wave)] = times(waves[wave], turn)
            done *= self.order + 1
        for wave in range(len(waves)):
            features[wave], levels[wave] = wave, self.heights[wave] * waves[wave].real
        return len(waves)


def fourier_coding(cube: Cube, order: int) -> Coding:
    size = _grid_size(order + 1, cube, "order")
    frequencies = np.arange(size)[:, None] // (order + 1) ** np.arange(cube.dimensions())
    # Fast waves learn more slowly, by the length of c (Konidaris, Osentoski and Thomas, 2011).
    rates = 1 / np.maximum(np.linalg.norm(frequencies % (order + 1), axis=1), 1)
    heights = np.sqrt(rates / (1 + rates[1:].sum() / 2))
    coder = FourierCoder(cube, order, frozen(heights), np.ones(size, complex))
    return Coding(coder, size, size, lambda: (np.arange(size) == 0) / heights[0])


@part
class RadialCoder(NamedTuple):
    """Gaussian bumps, scaled to the same sum everywhere, so that they can hold a constant."""

    cube: Cube
    width: float
    total: float  # The sum along one axis.
    bumps: np.ndarray  # Scratch.

    def encode(self, state: State, features: np.ndarray, levels: np.ndarray) -> int:
        levels[0], done = 1.0, 1
        for axis in range(self.cube.dimensions()):
            self.fill_bumps(self.cube.place(state, axis))
            for centre in range(len(self.bumps) - 1, -1, -1):
                for earlier in range(done):
                    levels[uint64(centre * done + earlier)] = levels[earlier] * self.bumps[centre]
            done *= len(self.bumps)
        for feature in range(done):
            features[feature] = feature
        return done

    def fill_bumps(self, place: float) -> None:
        position, total = place * (len(self.bumps) - 1), 0.0
        nearest = (position - math.floor(position + 0.5)) ** 2  # So that not all underflow.
        for centre in range(len(self.bumps)):
            exponent = (nearest - (position - centre) ** 2) / (2 * self.width**2)
            self.bumps[centre] = math.exp(exponent) if exponent > -50.0 else 0.0
            total += self.bumps[centre]
        for centre in range(len(self.bumps)):
            self.bumps[centre] *= self.total / total


def radial_coding(cube: Cube, centres: int, width: float) -> Coding:
    size = _grid_size(centres, cube, "centres")
    coder, squares = RadialCoder(cube, width, 1.0, np.zeros(centres)), []
    for place in np.linspace(0, 1, 98):
        coder.fill_bumps(place)
        squares.append(math.fsum(coder.bumps**2))
    total = (math.fsum(squares) / len(squares)) ** -0.5
    return Coding(coder._replace(total=total), size, size, lambda: total ** -cube.dimensions())


def _grid_size(side: int, cube: Cube, option: str) -> int:
    if cube.dimensions() * math.log(side) > math.log(MOST_FEATURES + 0.5):
        raise InputError(
            f"States of {cube.dimensions():,} numbers would have {side}^{cube.dimensions()} "
            f"features, and the limit is {MOST_FEATURES:,}. Lower {option}, or use Tiles()."
        )
    return int(side ** cube.dimensions())
