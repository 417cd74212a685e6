"""Seeded random numbers that are the same compiled and uncompiled."""

import hashlib
import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload
from numpy import uint64

from thorndike.engine.parts import INLINE, part


def split(bits: uint64, n: int) -> tuple[int, uint64]:
    """A whole number below `n` from 64 random bits, and the bits left over for another draw."""
    high, low = divmod(int(bits) * int(n), 2**64)
    return high, uint64(low)


def _type_split(_: Any, bits: Any, n: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, factors: Any) -> Any:
        wide, word = ir.IntType(128), ir.IntType(64)
        product = builder.mul(*(builder.zext(factor, wide) for factor in factors))
        halves = builder.trunc(builder.lshr(product, wide(64)), word), builder.trunc(product, word)
        return context.make_tuple(builder, signature.return_type, halves)

    return types.Tuple((types.int64, types.uint64))(types.uint64, types.int64), generate


_split = intrinsic(_type_split)
overload(split, jit_options=INLINE, strict=False)(lambda bits, n: lambda bits, n: _split(bits, n))


@part
class Random(NamedTuple):
    """SplitMix64 (Steele, Lea and Flood, 2014)."""

    state: np.ndarray

    def bits(self) -> uint64:
        z: uint64 = self.state[0] + uint64(0x9E3779B97F4A7C15)
        self.state[0] = z
        z = (z ^ (z >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> uint64(27))) * uint64(0x94D049BB133111EB)
        return z ^ (z >> uint64(31))

    def uniform(self) -> float:
        """A number from 0 up to, but not including, 1."""
        return float(np.int64(self.bits() >> uint64(11))) * 2.0**-53

    def below(self, n: int) -> int:
        """A whole number from 0 to n - 1."""
        return split(self.bits(), n)[0]

    def weighted(self, chances: np.ndarray) -> int:
        """A position in `chances`, which sum to 1. Rounding never picks one of chance 0."""
        rest, chosen = self.uniform(), 0
        for position in range(len(chances)):
            if chances[position] > 0.0 and rest >= 0.0:
                chosen = position
            rest -= chances[position]
        return chosen

    def normal(self) -> float:
        """A standard normal number, by the Box-Muller transform."""
        radius = math.sqrt(-2.0 * math.log(1.0 - self.uniform()))
        return radius * math.cos(2.0 * math.pi * self.uniform())


def stream_seed(seed: int, stream: str) -> int:
    """64 bits for one named use of `seed`. Hashing keeps neighbouring seeds independent."""
    return int.from_bytes(hashlib.blake2b(f"{seed}/{stream}".encode(), digest_size=8).digest())


def seeded(seed: int, stream: str) -> Random:
    return Random(np.array([stream_seed(seed, stream)], uint64))
