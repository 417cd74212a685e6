"""One number for each state and action."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.contracts import Actions
from thorndike.engine.hints import writes_are_dear
from thorndike.engine.memory import zeros
from thorndike.engine.parts import part
from thorndike.engine.spaces import Spaces
from thorndike.values.choices import Choices, cell_of, choices_from

RANDOM_SPREAD = 0.001


@part
class OneCell(NamedTuple):
    place: int

    def size(self) -> int:
        return 1

    def cell(self, entry: int) -> int:
        return self.place

    def slope(self, entry: int) -> float:
        return 1.0


@part
class Table(NamedTuple):
    cells: np.ndarray  # Flat, so that the length of a row can be fixed when compiling.
    actions: Actions

    def at(self, state: int) -> Choices:
        return choices_from(self.cells, state * self.actions.size(), self.actions, state)

    def value(self, state: int, action: int) -> float:
        return float(self.cells[self._cell(state, action)])

    def gradient(self, state: int, action: int) -> OneCell:
        return OneCell(int(np.int64(self._cell(state, action))))

    def add(self, state: int, action: int, amount: float) -> None:
        self._add_to(self._cell(state, action), amount)

    def move_toward(self, state: int, action: int, target: float, step_size: float) -> None:
        cell = self._cell(state, action)
        self._add_to(cell, step_size * (target - self.cells[cell]))

    def table(self) -> np.ndarray:
        return self.cells.reshape(-1, self.actions.size())

    def is_finite(self) -> bool:
        return bool(np.isfinite(self.cells).all())

    def _cell(self, state: int, action: int) -> uint64:
        return cell_of(state * self.actions.size(), action, self.actions.size())

    def _add_to(self, cell: uint64, amount: float) -> None:
        if not writes_are_dear() or self.cells[cell] + amount != self.cells[cell]:
            self.cells[cell] += amount


def new_table(spaces: Spaces, initial: float | str, generator: np.random.Generator) -> Table:
    """A table filled with `initial`, or with small numbers around 0 if that is "random"."""
    q = zeros((spaces.num_states, spaces.num_actions))
    if initial == "random":
        q[:] = generator.uniform(-RANDOM_SPREAD, RANDOM_SPREAD, q.shape)
    elif initial:
        q[:] = initial
    return Table(q.ravel(), spaces.legal)
