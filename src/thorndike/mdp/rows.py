"""Sparse rows of a Bellman equation, as compiled sweeps read them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64
from scipy import sparse

from thorndike.engine.compile import compiled
from thorndike.engine.cores import CORES
from thorndike.engine.parts import part

_LEAST_BLOCK = 300_000  # Entries that repay starting a thread.


@part
class Rows(NamedTuple):
    """Row r has the entries `first[r]:last[r]`.

    Unsigned indices spare a check for negative ones.
    """

    first: np.ndarray
    last: np.ndarray
    column: np.ndarray
    weight: np.ndarray
    reward: np.ndarray
    gamma: float

    def entries(self, row: int) -> range:
        return range(self.first[uint64(row)], self.last[uint64(row)])

    def back_up(self, row: int, values: np.ndarray) -> float:
        total = 0.0
        for entry in self.entries(row):
            total += self.weight[entry] * values[self.column[entry]]
        return float(self.reward[uint64(row)] + self.gamma * total)

    def copy_row(self, row: int, source: Rows, source_row: int) -> None:
        slot = uint64(self.first[row])
        for entry in source.entries(source_row):
            self.column[slot], self.weight[slot] = source.column[entry], source.weight[entry]
            slot += uint64(1)
        self.last[row], self.reward[row] = slot, source.reward[source_row]


def rows_of(matrix: sparse.csr_array, reward: np.ndarray, gamma: float) -> Rows:
    """Every array is made plain and writable, so that all rows share their compiled code."""
    bounds, column = (
        np.require(a, np.int32, ["C", "W"]).view(np.uint32) for a in (matrix.indptr, matrix.indices)
    )
    weight, reward = (np.require(a, np.float64, ["C", "W"]) for a in (matrix.data, reward))
    return Rows(bounds[:-1], bounds[1:], column, weight, reward, float(gamma))


def room_for_policy(rows: Rows, first_pair: np.ndarray) -> Rows:
    """An empty row for each state, with room for any one of its pairs."""
    widths = np.maximum.reduceat(rows.last - rows.first, first_pair[:-1])
    bounds = np.concatenate([[0], np.cumsum(widths * (np.diff(first_pair) > 0))]).astype(np.uint32)
    column, weight = np.empty(bounds[-1], np.uint32), np.empty(bounds[-1])
    return Rows(bounds[:-1], bounds[:-1].copy(), column, weight, np.zeros(len(widths)), rows.gamma)


def in_blocks(sweep: Callable[..., None], states: int, rows: Rows, *arguments: Any) -> None:
    """Call `sweep(first, last, rows, *arguments)` over all states, on several cores if it pays."""
    run = compiled(sweep, 0, states, rows, *arguments)
    blocks = max(1, min(CORES, len(rows.column) // _LEAST_BLOCK))
    edges = [states * block // blocks for block in range(blocks + 1)]
    with ThreadPoolExecutor(blocks) as pool:
        others = [pool.submit(run, *edges[b : b + 2], rows, *arguments) for b in range(1, blocks)]
        run(0, edges[1], rows, *arguments)
        for other in others:
            other.result()
