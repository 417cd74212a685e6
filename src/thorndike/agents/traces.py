"""Eligibility traces that cost what is active, however many cells there are."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.contracts import State
from thorndike.engine.memory import zeros
from thorndike.engine.parts import part
from thorndike.values.contract import Gradient, Values

NEGLIGIBLE = 1e-5
"""A trace is dropped below this share of the latest step size."""


@part
class Traces(NamedTuple):
    """Traces include the step size, so each cell keeps the one that it was visited with."""

    amounts: np.ndarray  # By cell. Zero unless the cell is active.
    is_active: np.ndarray  # By cell.
    active: np.ndarray  # The first `size()` are the active cells.
    used: np.ndarray
    floor: np.ndarray

    def size(self) -> int:
        return int(self.used[0])

    def cell(self, entry: int) -> int:
        return int(np.int64(self.active[uint64(entry)]))

    def slope(self, entry: int) -> float:
        return float(self.amounts[self.active[uint64(entry)]])

    def accumulate(self, gradient: Gradient, step_size: float) -> None:
        self._activate(gradient, step_size)
        for entry in range(gradient.size()):
            self.amounts[uint64(gradient.cell(entry))] += step_size * gradient.slope(entry)

    def replace(self, gradient: Gradient, step_size: float) -> None:
        """Singh and Sutton (1996). A weak feature leaves a stronger trace of its sign alone."""
        self._activate(gradient, step_size)
        for entry in range(gradient.size()):
            cell, fresh = uint64(gradient.cell(entry)), step_size * gradient.slope(entry)
            kept = self.amounts[cell]
            self.amounts[cell] = kept if kept * fresh >= fresh * fresh else fresh

    def dot(self, gradient: Gradient) -> float:
        total = 0.0
        for entry in range(gradient.size()):
            total += self.amounts[uint64(gradient.cell(entry))] * gradient.slope(entry)
        return total

    def spend(self, cells: np.ndarray, error: float, decay: float) -> None:
        """Add `error` times the traces to `cells`, then multiply the traces by `decay`."""
        kept, floor = 0, self.floor[0]
        for entry in range(self.size()):
            cell = self.active[uint64(entry)]
            amount = self.amounts[cell]
            cells[cell] += error * amount
            if abs(decay * amount) > floor:
                self.amounts[cell], self.active[uint64(kept)] = decay * amount, cell
                kept += 1
            else:
                self.amounts[cell], self.is_active[cell] = 0.0, False
        self.used[0] = kept

    def clear(self) -> None:
        for cell in self.active[: self.size()]:
            self.amounts[cell], self.is_active[cell] = 0.0, False
        self.used[0] = 0

    def begin(self, state: State) -> None:
        self.clear()

    def _activate(self, gradient: Gradient, step_size: float) -> None:
        count = self.size()
        for entry in range(gradient.size()):
            cell = uint64(gradient.cell(entry))
            if not self.is_active[cell]:
                self.is_active[cell], self.active[uint64(count)] = True, cell
                count += 1
        self.used[0], self.floor[0] = count, NEGLIGIBLE * abs(step_size)


def new_traces(values: Values) -> Traces:
    shape = values.cells.shape
    lists = zeros(shape, np.bool_), zeros(shape, np.uint64)
    return Traces(zeros(shape), *lists, np.zeros(1, np.int64), np.zeros(1))
