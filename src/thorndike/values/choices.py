"""The action values of one state, whatever represents them."""

import sys
from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.contracts import Actions, State
from thorndike.engine.hints import checks_indices
from thorndike.engine.parts import inline, part
from thorndike.engine.random import split

LOWEST = -sys.float_info.max  # Finite, so that a discount of 0 cancels it where nothing is legal.
_FEWEST_IN_VECTORS = 32
_ALL_BUT_SIGN = 2**63 - 1


@part
class Choices(NamedTuple):
    """Every method but `value` passes over illegal actions."""

    cells: np.ndarray
    first: int  # Where the values start in `cells`.
    actions: Actions
    state: State
    best: float

    def size(self) -> int:
        return self.actions.size()

    def allows(self, action: int) -> bool:
        return self.actions.allows(self.state, action)

    def value(self, action: int) -> float:
        return float(self.cells[cell_of(self.first, action, self.size())])

    def is_best(self, action: int) -> bool:
        return self.allows(action) & (self.value(action) == self.best)

    def count_legal(self) -> int:
        legal = 0
        for action in range(self.size()):
            legal += self.allows(action)
        return legal

    def count_best(self) -> int:
        ties = 0
        for action in range(self.size()):
            ties += self.is_best(action)
        return ties

    def greedy(self, bits: uint64) -> int:
        """A best action, drawn evenly among ties."""
        chosen = 0
        for action in range(self.size()):
            chosen += action * self.is_best(action)
        if self.count_best() > 1:
            skip, chosen = split(bits, self.count_best())[0], 0
            for action in range(self.size()):
                skip -= self.is_best(action)
                chosen += skip >= 0
        return chosen

    def any(self, bits: uint64) -> int:
        """A legal action, drawn evenly."""
        skip, chosen = split(bits, self.count_legal())[0], 0
        if self.count_legal() == self.size():
            return skip
        for action in range(self.size()):
            skip -= self.allows(action)
            chosen += skip >= 0
        return chosen


@inline
def cell_of(first: int, action: int, actions: int) -> uint64:
    """In flat rows, where a bounds check alone would let an action stray into the next row."""
    if checks_indices() and not 0 <= action < actions:
        raise IndexError("action is out of bounds")
    return uint64(first + action)  # Unsigned skips a sign check.


@inline
def choices_from(cells: np.ndarray, first: int, actions: Actions, state: State) -> Choices:
    """The choices in `state`, whose action values lie in `cells` from position `first`."""
    best = cells[uint64(first)] if actions.allows(state, 0) else LOWEST
    if actions.size() < _FEWEST_IN_VECTORS:
        for action in range(1, actions.size()):
            value = cells[uint64(first + action)] if actions.allows(state, action) else LOWEST
            best = best if best > value else value
        return Choices(cells, first, actions, state, best)
    # The compiler puts a maximum in vectors only if it is of whole numbers.
    highest = _rank(best)
    for action in range(actions.size()):
        value = cells[uint64(first + action)]
        highest = max(highest, _rank(value if actions.allows(state, action) else LOWEST))
    return Choices(cells, first, actions, state, _of_rank(highest))


@inline
def _rank(value: float) -> np.int64:
    """Whole numbers in the order of the floats. A negative float's other bits are flipped."""
    bits = np.float64(value).view(np.int64)
    return bits ^ ((bits >> 63) & _ALL_BUT_SIGN)


@inline
def _of_rank(rank: np.int64) -> float:
    return np.int64(rank ^ ((rank >> 63) & _ALL_BUT_SIGN)).view(np.float64)
