"""The start values or long-run averages of a sparse model's policies, eight at a time.

Each piece of a dissection has a front: the dense chain among its members. The piece eliminates its
own states from it, and adds the rest to its parent's front (Duff and Reid, 1983). The start is one
more row of every front, so nothing is kept for substituting back. As in `linear`, nothing is
subtracted.
"""

from typing import NamedTuple

import numpy as np

from thorndike.engine.compile import compiled
from thorndike.engine.memory import aligned_zeros
from thorndike.engine.parts import inline, part
from thorndike.engine.tree import borrow
from thorndike.engine.vectors import WIDTH, load, ones_where_zero, store, zero_vector
from thorndike.mdp.closed_classes import Moves

LEAK, ENDLESS, REWARD, TIME, EXTRA = range(5)
"""The columns after a front's states. LEAK is the chance of ending or of entering a closed class.

ENDLESS is the chance of such a class, and for averages that times its reward a step.
"""
_BLOCK, _PANEL = 32, 4
PIECE = np.dtype(
    [
        ("own", "i8"),
        ("size", "i8"),
        ("cell", "i8"),  # The first of its front.
        ("parent", "i8"),  # Likewise.
        ("parent_size", "i8"),
        ("slots", "i8"),  # The end of its range.
        ("places", "i8"),  # The start of its range.
    ]
)


@part
class Front(NamedTuple):
    """A row for each of `size` states and the start, from `first` in `cells`."""

    cells: np.ndarray
    first: int
    size: int
    is_average: bool

    def row(self, row: int) -> int:
        return self.first + row * (self.size + EXTRA)

    def eliminate(self, own: int) -> None:
        """Each row takes a block of pivots while it is in the cache, and a panel in one pass."""
        for first in range(0, own, _BLOCK):
            last = min(first + _BLOCK, own)
            for row in range(first, self.size + 1):
                pivot, end = first, min(row, last)
                while pivot + _PANEL <= end:
                    self.substitute_panel(row, pivot)
                    pivot += _PANEL
                while pivot < end:
                    self.substitute(row, pivot)
                    pivot += 1
                if row < last:
                    self.scale(row)

    def scale(self, pivot: int) -> None:
        """Make the pivot's row tell of where it first leaves for, and what it earns till then."""
        cells, at = self.cells, self.row(pivot)
        extra, leaving = at + self.size, zero_vector()
        for cell in range(at + pivot + 1, extra + LEAK + 1):
            leaving = leaving + load(cells, cell)
        is_closed = endless = ones_where_zero(leaving)
        if self.is_average:  # The row of a closed class's last state tells of one round trip.
            endless = is_closed * load(cells, extra + REWARD) / load(cells, extra + TIME)
        store(cells, at + pivot, is_closed)  # The chance of staying is never needed.
        _add(cells, extra + LEAK, is_closed)
        _add(cells, extra + ENDLESS, endless)
        for cell in range(at + pivot + 1, extra + EXTRA):
            store(cells, cell, load(cells, cell) / (leaving + is_closed))

    def substitute(self, row: int, pivot: int) -> None:
        cells, to, source = self.cells, self.row(row), self.row(pivot)
        weight = load(cells, to + pivot)
        for k in range(pivot + 1, self.size + EXTRA):
            _add(cells, to + k, weight * load(cells, source + k))

    def substitute_panel(self, row: int, pivot: int) -> None:
        cells, to = self.cells, self.row(row) + pivot
        p, q = self.row(pivot) + pivot, self.row(pivot + 1) + pivot
        r, s = self.row(pivot + 2) + pivot, self.row(pivot + 3) + pivot
        # The chances of the four pivots, each with that of coming by way of those before it.
        a = load(cells, to)
        b = load(cells, to + 1) + a * load(cells, p + 1)
        c = load(cells, to + 2) + a * load(cells, p + 2) + b * load(cells, q + 2)
        d = load(cells, to + 3) + a * load(cells, p + 3) + b * load(cells, q + 3)
        d = d + c * load(cells, r + 3)
        for k in range(_PANEL, self.size + EXTRA - pivot):
            one = a * load(cells, p + k) + b * load(cells, q + k)
            _add(cells, to + k, one + (c * load(cells, r + k) + d * load(cells, s + k)))

    def hand_over(self, own: int, parent: Front, places: np.ndarray, first: int) -> None:
        """Add what is left to the parent, whose columns for it are `places` from `first`."""
        cells, rest = self.cells, self.size - own
        for row in range(rest + 1):
            source, to = self.row(own + row) + own, parent.row(places[np.uint64(first + row)])
            for k in range(rest + EXTRA):
                _add(cells, to + places[np.uint64(first + k)], load(cells, source + k))
        for cell in range(self.first, self.row(self.size + 1)):
            store(cells, cell, zero_vector())


@inline
def _add(cells: np.ndarray, cell: int, vector: np.ndarray) -> None:
    store(cells, cell, load(cells, cell) + vector)


@part
class Scratch(NamedTuple):
    """`slots` and `cells` are all 0 between calls."""

    slots: np.ndarray
    cells: np.ndarray
    is_closed: np.ndarray  # By state: whether it was the last of a closed class.
    search: np.ndarray


@part
class DissectedModel(NamedTuple):
    """Slots hold a policy's equations, in the order in which the pieces take them."""

    moves: Moves
    order: np.ndarray  # The states that can be reached, as they are eliminated.
    first_entry: np.ndarray  # By pair. The start follows the last, which is STOP.
    slot: np.ndarray  # By entry.
    weight: np.ndarray
    cell: np.ndarray  # By slot.
    pieces: np.ndarray
    places: np.ndarray
    room: int
    endless: float
    is_average: bool

    def start_values(self, policies: np.ndarray) -> np.ndarray:
        """NaN for a policy that this cannot value. Threads may call it at once."""
        found, policies = np.empty(len(policies)), np.ascontiguousarray(policies, np.int32)
        states = policies.shape[1]
        vectors = (aligned_zeros((n, WIDTH), float) for n in (len(self.cell), self.room, states))
        scratch = Scratch._make([*vectors, np.empty((2, states), int)])
        value = compiled(_value, self, policies, found, scratch)
        for first in range(0, len(policies), WIDTH):
            value(self, policies[first : first + WIDTH], found[first : first + WIDTH], scratch)
        return found

    def write(self, pair: int, slots: np.ndarray, lane: int) -> None:
        for entry in range(self.first_entry[pair], self.first_entry[pair + 1]):
            slots[self.slot[entry], np.uint64(lane)] += self.weight[entry]

    def eliminate(self, scratch: Scratch) -> None:
        slots, cells, slot, place = scratch.slots, scratch.cells, 0, 0
        for number in range(len(self.pieces)):
            piece = self.pieces[number]
            while slot < piece["slots"]:
                _add(cells, self.cell[slot], load(slots, slot))
                store(slots, slot, zero_vector())
                slot += 1
            front = Front(cells, piece["cell"], piece["size"], self.is_average)
            front.eliminate(piece["own"])
            for pivot in range(piece["own"] * self.is_average):
                store(scratch.is_closed, self.order[place], load(cells, front.row(pivot) + pivot))
                place += 1
            parent = Front(cells, piece["parent"], piece["parent_size"], self.is_average)
            front.hand_over(piece["own"], parent, self.places, piece["places"])

    def read(self, policy: np.ndarray, scratch: Scratch, lane: int) -> float:
        """From the start's row, to which overflow in any other has spread."""
        start, heads = scratch.cells, scratch.is_closed[:, lane]
        endless, total = float(start[ENDLESS, lane]), float(start[REWARD, lane])
        is_finite = abs(total) + start[TIME, lane] < np.inf
        if self.is_average:
            is_sure = is_finite and self.moves.are_closed(policy, heads, scratch.search)
            return endless if is_sure else np.nan
        return self.endless if endless > 0 else total if is_finite else np.nan


def _value(
    model: DissectedModel, policies: np.ndarray, found: np.ndarray, scratch: Scratch
) -> None:
    model, policies, scratch = borrow((model, policies, scratch))
    for lane in range(len(policies)):
        model.write(len(model.first_entry) - 2, scratch.slots, lane)
    for state in model.order:
        for lane in range(len(policies)):
            model.write(model.moves.pairs.of(state, policies[lane, state]), scratch.slots, lane)
    model.eliminate(scratch)
    for lane in range(len(policies)):
        found[lane] = model.read(policies[lane], scratch, lane)
    for cell in range(EXTRA):
        store(scratch.cells, cell, zero_vector())
