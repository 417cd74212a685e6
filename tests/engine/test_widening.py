import contextlib
import itertools
import math
from typing import NamedTuple

import numpy as np
import pytest
from llvmlite import ir
from numpy import uint64
from support.programs import WORDS, random_program

from thorndike.engine.memory import frozen
from thorndike.engine.parts import inline, part
from thorndike.engine.pinning import Pinned, unpin
from thorndike.engine.random import split
from thorndike.engine.stacking import Stack
from thorndike.engine.widening.arithmetic import Lanes
from thorndike.engine.widening.entry import loaded, widened
from thorndike.engine.widening.listing import CannotWiden, listing_of
from thorndike.engine.widening.memory import row_of

NAMES = (f"test_lanes_{number}" for number in itertools.count())


@part
class Arrays(NamedTuple):
    whole: np.ndarray
    real: np.ndarray
    shared: np.ndarray


def in_lanes(work, whole, real, shared, n, lanes=16):
    """Whether no lane raised, and the arrays afterwards. Each row of them is a run."""
    stack = Stack(Arrays(whole[0], real[0], frozen(shared)), len(whole))
    mine = stack.across(stack.first.whole), stack.across(stack.first.real)
    pinned = Pinned(stack.first)
    kind, _ = pinned.kind, inline(work)

    def lane(address, shift, n):
        arrays = unpin(address, kind, shift)
        work(arrays.whole, arrays.real, arrays.shared, n)

    def at_width(width):
        mine[0][:], mine[1][:] = whole, real
        code = loaded(widened(listing, Lanes(lanes, width), next(NAMES)))
        return code(pinned.address, stack.stride, len(whole), n), *map(np.copy, mine)

    listing = listing_of(lane)
    np.testing.assert_equal(narrow := at_width(4), at_width(8))
    return narrow


def check(work, whole, real, shared, n, lanes=16):
    is_fine, *found = in_lanes(work, whole, real, shared, n, lanes)
    with np.errstate(over="ignore"):
        for row in zip(whole, real, strict=True):
            work(*row, shared, n)
    assert is_fine
    assert found[0].tolist() == whole.tolist() and found[1].tolist() == real.tolist()


def some_arrays(seed=0, runs=48):
    draw = np.random.default_rng(seed)
    whole = draw.integers(2**16, size=(runs + 1, WORDS))
    return whole[1:], draw.normal(size=(runs, WORDS)), whole[0]


def test_random_programs_give_what_python_does_or_are_refused():
    checked = 0
    for seed in range(6):
        names = {"split": split, "uint64": uint64, "__name__": "thorndike.unchecked"}
        exec(random_program(seed), names)
        with contextlib.suppress(CannotWiden):
            check(names["work"], *some_arrays(seed, 96), 20 + seed, lanes=[16, 24, 32][seed % 3])
            checked += 1
    assert checked >= 4


def test_wide_products_are_exact():
    def work(whole, real, shared, n):
        high, low = split(uint64(whole[0]), whole[1])
        whole[2], whole[3] = high, low >> uint64(1)

    edges = [0, 1, 2**32 - 1, 2**32, 2**63 - 1, 0x5EADBEEFFFFFFFFF, 0x7FFFFFFF00000001, 12345]
    whole = np.array([[*pair, 0, 0] for pair in itertools.product(edges, repeat=2)])
    whole[1::2, 0] ^= -1  # So that the top bit is set.
    _, found, _ = in_lanes(work, whole, np.zeros((64, 1)), np.zeros(1), 1)
    products = [divmod(left % 2**64 * right, 2**64) for left, right in whole[:, :2].tolist()]
    assert found[:, 2:].tolist() == [[high, low >> 1] for high, low in products]


def test_short_fields_of_a_record_keep_their_signs():
    def work(whole, real, shared, n):
        record = shared[uint64(whole[0] & 3)]
        real[0], whole[1], whole[2] = record["x"], record["small"], record["is_set"]

    kind = np.dtype([("x", "f8"), ("small", "i4"), ("is_set", "?")], align=True)
    records = np.array(
        [(0.5, -7, True), (-2.0, 2**31 - 1, False), (3.0, -1, False), (0, 0, 1)], kind
    )
    check(work, *some_arrays()[:2], records, 1)


def test_a_load_sees_the_store_before_it():
    def work(whole, real, shared, n):
        real[uint64(whole[0] & 3)] = real[uint64(0)] + 1.0
        real[uint64(5)] = real[uint64(1)]

    work.__module__ = "thorndike.unchecked"
    check(work, *some_arrays(), 1)


def test_only_fields_that_fill_words_make_a_row():
    real, short = ir.DoubleType(), ir.IntType(32)
    assert row_of([(16, real), (8, real), (28, short)]) == range(8, 29, 8)
    assert row_of([(0, real), (12, real)]) is None
    assert row_of([(0, short), (8, short)]) is None
    assert row_of([(0, real), (800, real)]) is None


def test_a_lane_that_skips_a_branch_touches_none_of_its_memory():
    def work(whole, real, shared, n):
        far = (whole[0] & 1) << 40
        if not far:
            real[uint64(far + 2)] = real[uint64(far)] - real[uint64(far + 1)]

    check(work, *some_arrays(), 1)


def test_an_error_in_any_lane_is_reported():
    def work(whole, real, shared, n):
        if whole[0] & 1:
            real[whole[1]] = 1.0

    whole, real, shared = some_arrays()
    whole[:, 0], whole[:, 1] = 1, 3
    whole[-1, :2] = 0, WORDS
    assert in_lanes(work, whole, real, shared, 1)[0]
    whole[-1, 0] = 1
    assert not in_lanes(work, whole, real, shared, 1)[0]


def loops_its_own_way(whole, real, shared, n):
    while real[0] < 100.0:
        real[0] = real[0] * real[0] + 1.0


def loops_in_some_lanes(whole, real, shared, n):
    if whole[0] & 1:
        for _ in range(n):
            real[0] = real[0] * real[0] + 1.0


def may_round_otherwise(whole, real, shared, n):
    real[0] = math.exp(real[1])


@pytest.mark.parametrize(
    ("work", "cause"),
    [(loops_its_own_way, "loop"), (loops_in_some_lanes, "loop"), (may_round_otherwise, "exp")],
)
def test_what_lanes_cannot_do_is_refused(work, cause):
    with pytest.raises(CannotWiden, match=cause):
        in_lanes(work, *some_arrays(), 1)
