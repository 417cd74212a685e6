"""The product of finite complex numbers."""

from thorndike.engine.parts import inline


@inline
def times(left: complex, right: complex) -> complex:
    """As `*`, without its search for infinities, which can halve a loop's speed."""
    return complex(
        left.real * right.real - left.imag * right.imag,
        left.real * right.imag + left.imag * right.real,
    )
