"""Normal and beta numbers, fast enough to draw one for every action at every step."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy import uint64

from thorndike.engine.memory import frozen
from thorndike.engine.parts import inline

if TYPE_CHECKING:
    from thorndike.engine.random import Random

_LAYERS, _TAIL, _LAYER_AREA = 128, 3.442619855899, 9.91256303526217e-3


def _layer_widths() -> np.ndarray:
    """Rectangles of equal area that cover half the bell, from the base, which holds the tail."""
    widths = [_LAYER_AREA / math.exp(-0.5 * _TAIL**2), _TAIL]
    while len(widths) < _LAYERS:
        top = math.exp(-0.5 * widths[-1] ** 2) + _LAYER_AREA / widths[-1]
        widths.append(math.sqrt(-2.0 * math.log(top)))
    return frozen([*widths, 0.0])


_WIDTHS = _layer_widths()
_HEIGHTS = frozen(np.exp(-0.5 * _WIDTHS**2))


@inline
def normal(random: Random) -> float:
    """A standard normal number, by Marsaglia and Tsang's ziggurat: mostly one multiplication."""
    while True:
        bits = random.bits()
        layer = np.int64(bits & uint64(_LAYERS - 1))
        x = float((np.int64(bits >> uint64(11)) * 2.0**-52 - 1.0) * _WIDTHS[layer])
        if abs(x) < _WIDTHS[layer + 1]:
            return x
        if layer == 0:
            return math.copysign(_beyond_tail(random), x)
        height = _HEIGHTS[layer] + random.uniform() * (_HEIGHTS[layer + 1] - _HEIGHTS[layer])
        if height < math.exp(-0.5 * x * x):
            return x


@inline
def _beyond_tail(random: Random) -> float:
    while True:
        excess = -math.log(1.0 - random.uniform()) / _TAIL
        if -2.0 * math.log(1.0 - random.uniform()) > excess * excess:
            return _TAIL + excess


@inline
def beta(random: Random, a: float, b: float) -> float:
    """A Beta(a, b) number, for `a` and `b` of at least 1."""
    first = _gamma(random, a)
    return first / (first + _gamma(random, b))


@inline
def _gamma(random: Random, shape: float) -> float:
    """By Marsaglia and Tsang's method, whose first test mostly saves the logarithms."""
    d = shape - 1.0 / 3.0
    c = 1.0 / math.sqrt(9.0 * d)
    while True:
        x, u = normal(random), 1.0 - random.uniform()
        v = (1.0 + c * x) ** 3
        if v > 0.0 and (
            u < 1.0 - 0.0331 * x**4 or math.log(u) < 0.5 * x * x + d * (1.0 - v + math.log(v))
        ):
            return d * v
