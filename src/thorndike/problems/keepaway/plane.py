"""Points and velocities in the plane are complex numbers."""

import math

from thorndike.engine.complex_product import times
from thorndike.engine.parts import inline


@inline
def squared(vector: complex) -> float:
    return vector.real * vector.real + vector.imag * vector.imag


@inline
def length(vector: complex) -> float:
    """`abs`, without its costly care about overflow."""
    return math.sqrt(squared(vector))


@inline
def unit(vector: complex) -> complex:
    """A vector without length points east."""
    size = length(vector)
    return times(vector, 1.0 / size) if size > 1e-12 else 1.0 + 0.0j


@inline
def capped(vector: complex, most: float) -> complex:
    return vector if squared(vector) <= most * most else times(unit(vector), most)


@inline
def relative(vector: complex, heading: complex) -> complex:
    """The real part lies ahead, along `heading`, and the imaginary part to its left."""
    return times(vector, heading.conjugate())


@inline
def angle_between(first: complex, second: complex) -> float:
    """From 0 to pi."""
    seen = relative(first, second)
    return math.atan2(abs(seen.imag), seen.real)
