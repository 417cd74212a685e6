"""A range of seeds of one cell, run the fastest way that suits it on a core."""

import functools
import pickle
import time

import numpy as np

from thorndike.engine.compile import source_digest
from thorndike.engine.tree import arrays_of
from thorndike.errors import InputError
from thorndike.experiments.interaction import LOG_FULL
from thorndike.sweeps.branchless import branchless
from thorndike.sweeps.cell import Batch, Cell
from thorndike.sweeps.interleaving import LANES
from thorndike.sweeps.machines import Core
from thorndike.sweeps.solo import redo_failed
from thorndike.sweeps.stacked import can_stack, is_cheap, new_stack, why_not_read
from thorndike.sweeps.together import run_stacked

_BATCH_SECONDS = 0.2
_BATCH_BYTES = 2**26
_CHEAP_STEPS_A_SECOND = 3e7


class Runner:
    def __init__(self, cell: Cell) -> None:
        self.cell = cell
        self._stacks = not why_not_read(cell) and can_stack(cell)
        self._is_cheap = self._stacks and is_cheap(cell)
        size = sum(array.nbytes for array in arrays_of(cell.example[0]).values())
        self._most = max(1, _BATCH_BYTES // (size + cell.empty_batch(1).readings.nbytes))
        self._seconds_a_run = (
            cell.budget.most_steps / _CHEAP_STEPS_A_SECOND if self._is_cheap else np.inf
        )

    def batch_size(self, seeds: int, workers: int) -> int:
        """Enough runs to make Python's share small, and few enough to keep all workers busy."""
        size = max(
            1, min(int(_BATCH_SECONDS / self._seconds_a_run), self._most, -(-seeds // workers))
        )
        return min(
            seeds, size + (-size % LANES if self._is_cheap and seeds >= LANES * workers else 0)
        )

    def learn_pace(self, runs: int, seconds: float) -> None:
        self._seconds_a_run = max(seconds, 1e-6) / runs

    def run(self, seeds: range) -> tuple[Batch, float]:
        """The batch and the seconds that it took."""
        cell, began, count = self.cell, time.perf_counter(), len(seeds)
        in_lanes = self._is_cheap and count > 1
        if in_lanes:  # Spare lanes cost little, and save compiling a second loop.
            seeds = range(seeds.start, seeds.stop + -count % LANES)
        batch, statuses = cell.empty_batch(len(seeds)), np.full(len(seeds), LOG_FULL + 1.0)
        if self._stacks:
            stack = new_stack(cell, seeds, branchless) if in_lanes else new_stack(cell, seeds)
            statuses = run_stacked(cell, seeds, Core(stack, in_lanes), batch)
        redo_failed([cell] * count, seeds, batch, statuses[:count])
        return batch[:count], time.perf_counter() - began


def run_pickled(source: str, cell: bytes, seeds: range) -> tuple[Batch, float]:
    """For other processes. The cell is this sweep's own `cloudpickle`, never a file's."""
    if source != source_digest():
        raise InputError("A worker has another version of thorndike. Install the same one on all.")
    return _runner_of(cell).run(seeds)


@functools.lru_cache(8)
def _runner_of(cell: bytes) -> Runner:
    return Runner(pickle.loads(cell))
