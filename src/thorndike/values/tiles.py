"""Tile coding (Albus, 1975; Sutton and Barto, section 9.5.4)."""

import math
from dataclasses import dataclass
from itertools import combinations, cycle, islice
from typing import Any, NamedTuple

import numpy as np

from thorndike.engine.contracts import State
from thorndike.engine.memory import frozen
from thorndike.engine.names import Names
from thorndike.engine.parts import part
from thorndike.engine.random import stream_seed
from thorndike.engine.settings import option, optional, whole
from thorndike.engine.spaces import Box
from thorndike.errors import InputError
from thorndike.values.coding import Coding
from thorndike.values.linear import Basis
from thorndike.values.scaling import Bounds, Cube, bounds_option, new_cube

MOST_TILINGS = 2**14
_MOST_DIGITS = 10
_CUT = np.dtype([("axis", "u8"), ("tiles", "f8"), ("offset", "f8"), ("stride", "i8")])


@part
class TileCoder(NamedTuple):
    """Each tile has a weight of its own. Nothing is hashed, so nothing collides."""

    cube: Cube
    cuts: np.ndarray  # For each tiling, how it cuts each of its axes.
    firsts: np.ndarray  # The number of each tiling's first tile.
    level: float
    places: np.ndarray  # Scratch.

    def encode(self, state: State, features: np.ndarray, levels: np.ndarray) -> int:
        for axis in range(len(self.places)):
            self.places[axis] = self.cube.place(state, axis)
        for tiling in range(len(self.firsts)):
            tile = self.firsts[tiling]
            for side in range(self.cuts.shape[1]):
                cut = self.cuts[tiling, side]
                tile += cut["stride"] * int(self.places[cut["axis"]] * cut["tiles"] + cut["offset"])
            features[tiling], levels[tiling] = tile, self.level
        return len(self.firsts)


def by_axis(name: str, value: Any) -> int | tuple[int, ...]:
    """One whole number, or one for each axis."""
    if isinstance(value, list | tuple | np.ndarray) and np.size(value):
        return tuple(whole(1, 10**9)(name, each) for each in value)
    return int(whole(1, 10**9)(name, value))


def for_each_axis(name: str, value: int | tuple[int, ...], cube: Cube) -> np.ndarray:
    if isinstance(value, tuple) and len(value) != cube.dimensions():
        raise InputError(
            f"{name} has {len(value)} numbers, and states have {cube.dimensions()}. "
            "Give one for each, or one for all."
        )
    return np.broadcast_to(value, cube.dimensions())


@dataclass(frozen=True)
class Tiles(Basis):
    """Coarse grids, each shifted a little. A state's features are its tile in each."""

    tilings: int | None = option(
        None,
        "The number of grids. None: 8 for up to two axes, and more for more.",
        optional(whole(1, MOST_TILINGS)),
    )
    tiles: int | tuple[int, ...] = option(8, "Tiles along an axis, or along each.", by_axis)
    together: int | None = option(
        None,
        "The most axes that one grid cuts. None: 4, or 2 where there are over 8.",
        optional(whole(1)),
    )
    bounds: Bounds = bounds_option()

    def coding(self, states: Names | Box) -> Coding:
        cube = new_cube(states, self.bounds)
        axes = cube.dimensions()
        together = min(self.together or (4 if axes <= 8 else 2), axes)
        wanted = max(8, 4 * together, 8 * axes // together)
        tilings = self.tilings or min(1 << (wanted - 1).bit_length(), MOST_TILINGS)
        if tilings * together < axes:
            raise InputError(
                f"{tilings:,} tilings of {together} axes each cannot cover states of {axes:,} "
                "numbers. Raise tilings or together, or observe fewer numbers."
            )
        groups = _groups(axes, together, tilings)
        return tile_coding(cube, groups, for_each_axis("tiles", self.tiles, cube))


def tile_coding(cube: Cube, groups: np.ndarray, tiles: np.ndarray) -> Coding:
    """A tiling for each row of `groups`, which lists its axes."""
    tilings, together = groups.shape
    sides = tiles[groups] + (tilings > 1)  # A shifted grid needs one more tile.
    if (digits := np.log10(sides).sum(axis=1).max()) > _MOST_DIGITS:
        raise InputError(
            f"One grid would have about 10^{digits:.0f} cells, and the limit is 10^{_MOST_DIGITS}. "
            "Cut each axis less finely, or use Tiles(), which cuts a few axes at a time."
        )
    cuts, sizes = np.zeros(groups.shape, _CUT), sides.prod(axis=1)
    cuts["axis"], cuts["tiles"] = groups, tiles[groups]
    cuts["stride"] = sizes[:, None] // sides.cumprod(axis=1)
    # Shifts of 1, 3, 5... keep tiles from lining up along the diagonal (Miller and Glanz, 1996).
    cuts["offset"] = np.outer(range(tilings), range(1, 2 * together, 2)) % tilings / tilings
    level, places = tilings**-0.5, np.zeros(cube.dimensions())
    coder = TileCoder(cube, frozen(cuts), frozen(sizes.cumsum() - sizes), level, places)
    return Coding(coder, int(sizes.sum()), tilings, lambda: level)


def _groups(axes: int, together: int, tilings: int) -> np.ndarray:
    """Every choice of axes in turn if there are few, else deals from shuffled packs of axes."""
    if math.comb(axes, together) <= tilings:
        return np.array(list(islice(cycle(combinations(range(axes), together)), tilings)))
    hands = -(-axes // together)
    packs = [
        np.resize(sorted(range(axes), key=lambda a: stream_seed(deal, str(a))), (hands, together))
        for deal in range(-(-tilings // hands))
    ]
    return np.concatenate(packs)[:tilings]
