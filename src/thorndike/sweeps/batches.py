"""A range of seeds of one cell, run the fastest way that suits it on a core."""

import functools
import pickle
import time

import numpy as np

from thorndike.engine.compile import source_digest
from thorndike.engine.tree import arrays_of
from thorndike.engine.widening.entry import Widened
from thorndike.errors import InputError
from thorndike.experiments.interaction import LOG_FULL
from thorndike.sweeps.branchless import branchless, packing
from thorndike.sweeps.cell import Batch, Cell
from thorndike.sweeps.interleaving import LANES, advance_lanes
from thorndike.sweeps.lockstep import (
    FEWEST_RUNS,
    MOST_LANES,
    Lockstep,
    code_for,
    has_wide_vectors,
    lanes_for,
    suits_lanes,
)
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
        has_room = self._is_cheap and self._most >= MOST_LANES
        self._suits_vectors = has_room and has_wide_vectors() and suits_lanes(cell)
        self._code_for = functools.cache(functools.partial(code_for, cell))
        self._seconds_a_run = (
            cell.budget.most_steps / _CHEAP_STEPS_A_SECOND if self._is_cheap else np.inf
        )

    def batch_size(self, seeds: int, workers: int) -> int:
        """Enough runs to make Python's share small, and few enough to keep all workers busy."""
        share = -(-seeds // workers)
        size = max(1, min(int(_BATCH_SECONDS / self._seconds_a_run), self._most, share))
        if self._vector_code(filled := min(size + -size % MOST_LANES, share)):
            return filled
        return min(
            seeds, size + (-size % LANES if self._is_cheap and seeds >= LANES * workers else 0)
        )

    def learn_pace(self, runs: int, seconds: float) -> None:
        self._seconds_a_run = max(seconds, 1e-6) / runs

    def run(self, seeds: range) -> tuple[Batch, float]:
        """The batch and the seconds that it took."""
        cell, began, count = self.cell, time.perf_counter(), len(seeds)
        batch, statuses = cell.empty_batch(count), np.full(count, LOG_FULL + 1.0)
        if self._stacks:
            statuses = run_stacked(cell, seeds, self._core(seeds), batch)
        redo_failed([cell] * count, seeds, batch, statuses)
        return batch, time.perf_counter() - began

    def _vector_code(self, runs: int) -> Widened | None:
        is_worth_it = self._suits_vectors and runs >= FEWEST_RUNS
        return self._code_for(lanes_for(runs)) if is_worth_it else None

    def _core(self, seeds: range) -> Core:
        cell = self.cell
        if code := self._vector_code(len(seeds)):
            return Lockstep(new_stack(cell, _filling(seeds, lanes_for(len(seeds))), packing), code)
        if self._is_cheap and len(seeds) > 1:
            return Core(new_stack(cell, _filling(seeds, LANES), branchless), advance_lanes)
        return Core(new_stack(cell, seeds))


def _filling(seeds: range, lanes: int) -> range:
    """Runs in spare lanes are never read. They cost little, and save compiling another loop."""
    return range(seeds.start, seeds.stop + -len(seeds) % lanes)


def run_pickled(source: str, cell: bytes, seeds: range) -> tuple[Batch, float]:
    """For other processes. The cell is this sweep's own `cloudpickle`, never a file's."""
    if source != source_digest():
        raise InputError("A worker has another version of thorndike. Install the same one on all.")
    return _runner_of(cell).run(seeds)


@functools.lru_cache(8)
def _runner_of(cell: bytes) -> Runner:
    return Runner(pickle.loads(cell))
