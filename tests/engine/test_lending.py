"""What a caller lends is neither freed nor kept by mistake."""

import sys
from typing import Any, NamedTuple

import numpy as np
import pytest

import thorndike as td
from thorndike.engine.compile import compiled


@td.part
class Shelf(NamedTuple):
    items: np.ndarray
    inner: Any
    is_open: bool = True

    def own(self):
        return self.items

    def either(self, wants_own):
        found = self.items
        if not wants_own:
            found = self.inner.items
        return found

    def halved(self):
        return Shelf(self.items / 2, self.inner, not self.is_open)

    def each(self):
        yield self.items
        yield self.items * 3


def of_a_field(shelf):
    inner = shelf.inner
    return inner.own()


def of_either(shelf):
    return shelf.either(False)


def of_a_part_that_is_gone(shelf):
    items = shelf.halved().halved().own()
    return items + shelf.halved().items


def of_a_name_that_is_used_again(shelf):
    for _ in range(3):
        shelf = shelf.halved()
    return shelf.items * (not shelf.is_open)


def of_a_generator_that_outlives_its_part(shelf):
    arrays, total = Shelf(shelf.items / 2, 0, True).each(), np.zeros(3)
    for items in arrays:
        total += items + np.ones(3)
    return total


def of_a_part_that_is_returned(shelf):
    return shelf.halved()[0]


@pytest.mark.parametrize("function", [f for name, f in globals().items() if name.startswith("of_")])
def test_results_equal_pythons_and_no_reference_is_lost_or_left(function):
    arrays = np.array([1.0, 2.0, 4.0]), np.array([8.0, 16.0, 32.0])
    shelf = Shelf(arrays[0], Shelf(arrays[1], 0))
    code, counts = compiled(function, shelf), [*map(sys.getrefcount, arrays)]
    for _ in range(3):
        np.testing.assert_array_equal(code(shelf), function(shelf))
    assert [*map(sys.getrefcount, arrays)] == counts
