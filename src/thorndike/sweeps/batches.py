"""Runs of one family of settings, made the fastest way that suits them on a core."""

import contextlib
import functools
import threading
import time
from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from thorndike.engine.tree import arrays_of
from thorndike.engine.widening.arithmetic import Lanes
from thorndike.experiments.interaction import LOG_FULL
from thorndike.experiments.interrupts import within
from thorndike.sweeps.branchless import branchless, counting
from thorndike.sweeps.cell import Batch, Cell
from thorndike.sweeps.interleaving import LANES, advance_lanes
from thorndike.sweeps.lockstep import FEWEST_RUNS, Lockstep, code_for, suits_lanes, vectors_here
from thorndike.sweeps.machines import Core
from thorndike.sweeps.solo import redo_failed
from thorndike.sweeps.stacked import Lineup, can_stack_and_read, is_cheap, new_stack, seeds_of
from thorndike.sweeps.together import run_stacked

Wanted = Sequence[tuple[int, range]]
"""Places in a family, each with its seeds."""
_BATCH_SECONDS = 0.2
_BATCH_BYTES = 2**26
_CHEAP_STEPS_A_SECOND = 3e7
_MOST_UNTIMED_RUNS = 32  # Unless runs are cheap, one setting may be far slower than the last.
_SECONDS_WORTH_A_THREAD = 1e-4  # For each reading of a lone run. Less is mostly Python's.

_turn = threading.Lock()


class Limits(NamedTuple):
    runs: int
    settings: float = np.inf
    seconds: float = np.inf


class Runner:
    def __init__(self, family: Sequence[Cell]) -> None:
        self._family = [cell := copy(family[0]), *family[1:]]
        self._stacks = can_stack_and_read(cell)
        self._is_cheap = self._stacks and is_cheap(cell)
        size = sum(array.nbytes for array in arrays_of(cell.example[0]).values())
        self._most = max(1, _BATCH_BYTES // (size + cell.empty_batch(1).readings.nbytes))
        vectors = vectors_here()
        has_room = vectors and self._is_cheap and self._most >= vectors.most_lanes
        self._vectors = vectors if has_room and suits_lanes(cell) else None
        self._code_for = functools.cache(functools.partial(code_for, cell))
        self._timed_place: int | None = None
        # An environment that Python steps may be waiting, which takes no time of this thread's.
        self._may_take_turns = not self._stacks and cell.example[2] is None
        self._takes_turns = False
        self._seconds_a_run = (
            cell.budget.most_steps / _CHEAP_STEPS_A_SECOND if self._is_cheap else np.inf
        )

    def batch_size(self, runs: int, workers: int) -> int:
        """Enough runs to make Python's share small, and few enough to keep all workers busy."""
        share = -(-runs // workers)
        size = max(1, min(int(_BATCH_SECONDS / self._seconds_a_run), self._most, share))
        most_lanes = self._vectors.most_lanes if self._vectors else 1
        if self._lanes(filled := min(size + -size % most_lanes, share)):
            return filled
        return min(
            runs, size + (-size % LANES if self._is_cheap and runs >= LANES * workers else 0)
        )

    def limits(self, place: int, runs: int, workers: int) -> Limits:
        """For a batch that begins at this place in the family."""
        size = self.batch_size(runs, workers)
        if self._is_cheap or len(self._family) == 1:
            return Limits(size)
        untimed = min(size, _MOST_UNTIMED_RUNS, int(_BATCH_SECONDS / 4 / self._seconds_a_run))
        if place == self._timed_place and (untimed <= 1 or size > _MOST_UNTIMED_RUNS):
            return Limits(size, settings=1)
        return Limits(untimed, seconds=_BATCH_SECONDS) if untimed > 1 else Limits(1)

    def learn_pace(self, wanted: Wanted, seconds: float) -> None:
        self._seconds_a_run = max(seconds, 1e-6) / sum(len(seeds) for _, seeds in wanted)
        self._timed_place = wanted[0][0] if len(wanted) == 1 else None

    def run(self, wanted: Wanted, most_seconds: float = np.inf) -> tuple[Batch | None, float]:
        """The batch, unless it takes too long, and the seconds that it took."""
        runs = [(self._family[place], some) for place, some in wanted]
        with _turn if self._takes_turns else contextlib.nullcontext():
            began, worked = time.perf_counter(), time.thread_time()
            batch = within(most_seconds, self._batch_of, runs)
            readings = batch.readings[..., 0].size if batch else 1
            is_brief = (time.thread_time() - worked) / readings < _SECONDS_WORTH_A_THREAD
            self._takes_turns = self._may_take_turns and is_brief
            return batch, time.perf_counter() - began

    def _batch_of(self, runs: Lineup) -> Batch:
        cell, seeds = self._family[0], seeds_of(runs)
        batch, statuses = cell.empty_batch(len(seeds)), np.full(len(seeds), LOG_FULL + 1.0)
        if self._stacks:
            statuses = run_stacked(cell, seeds, self._core(runs, len(seeds)), batch)
        redo_failed(runs, batch, statuses)
        return batch

    def _lanes(self, runs: int) -> Lanes | None:
        """None unless vectors are worth it, and there is code for them."""
        lanes = self._vectors.lanes_for(runs) if self._vectors and runs >= FEWEST_RUNS else None
        return lanes if lanes and self._code_for(lanes) else None

    def _core(self, runs: Lineup, count: int) -> Core:
        first = self._family[0]

        def filling(lanes: int) -> Lineup:
            """Spare lanes are never read. They cost little, and save compiling another loop."""
            return [*runs, (runs[-1][0], [runs[-1][1][-1]] * (-count % lanes))]

        if (lanes := self._lanes(count)) and (code := self._code_for(lanes)):
            return Lockstep(new_stack(first, filling(lanes.total), counting), code)
        if self._is_cheap and count > 1:
            return Core(new_stack(first, filling(LANES), branchless), advance_lanes)
        return Core(new_stack(first, runs))
