"""Many runs of one agent, read at chosen steps or episodes and kept in memory."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from thorndike.agents.agent import Agent
from thorndike.engine.memory import zeros
from thorndike.engine.stacking import Stack
from thorndike.engine.tree import arrays_of
from thorndike.errors import InputError
from thorndike.experiments.budget import ENDLESS, Budget
from thorndike.experiments.interaction import LOG_FULL
from thorndike.problems.problem import Problem
from thorndike.sweeps.cell import Cell
from thorndike.sweeps.machines import Alone, Core
from thorndike.sweeps.stacked import can_stack, new_stack

Marks = Iterable[int] | int | None
Watch = Callable[[Any], np.ndarray]
_BATCH_BYTES = 2**21  # A batch is swept once for each mark, so it should stay in the cache.


@dataclass(frozen=True)
class Courses:
    """Arrays of runs by marks. Counts and sums are totals from the start of the run."""

    steps: np.ndarray
    episodes: np.ndarray
    reward: np.ndarray
    measures: dict[str, np.ndarray]
    watched: np.ndarray
    """Runs by marks by whatever was watched."""


def gains(totals: np.ndarray) -> np.ndarray:
    """What each mark added to running totals: the length of each episode, say."""
    return np.diff(totals, axis=1, prepend=0)


def follow(
    problem: Problem,
    agent: Agent,
    seeds: range,
    *,
    steps: Marks = None,
    episodes: Marks = None,
    watch: Watch | None = None,
    reduce: Watch = lambda same: same,
) -> Courses:
    """Each run equals `train` with its seed, but values that diverge are no error here.

    `steps` and `episodes` are rising marks, or one number. A run is read on reaching either.
    `watch` takes the `Interaction`, and returns one of its own arrays, such as
    `agent.learner.values.cells`. At each mark, `reduce` takes that array with runs as a new first
    axis, and returns what to keep for each run.
    """
    limits = np.column_stack(np.broadcast_arrays(_marks(steps), _marks(episodes)))
    if not len(limits) or (limits[-1] == ENDLESS).all() or (np.diff(limits, axis=0) < 0).any():
        raise InputError("Give steps or episodes at which to read the runs, in rising order.")
    budget = Budget(*(None if most == ENDLESS else max(most, 1) for most in limits[-1].tolist()))
    budget.require_an_end(problem)
    reader = _Reader(Cell(problem, agent, budget, 1, False), seeds, limits.tolist(), watch, reduce)
    for row in reader.fill_stacked():
        reader.fill_alone(row)
    steps_taken, ended, reward, *measures = np.moveaxis(reader.totals, 2, 0)
    named = dict(zip(problem.measure_names, measures, strict=True))
    return Courses(steps_taken, ended, reward, named, reader.watched)


def _marks(marks: Marks) -> np.ndarray:
    given = [ENDLESS] if marks is None else list(marks) if isinstance(marks, Iterable) else [marks]
    return np.array(given, np.int64)


class _Reader:
    def __init__(
        self, cell: Cell, seeds: range, limits: list[list[int]], watch: Watch | None, reduce: Watch
    ) -> None:
        self._cell, self._seeds, self._limits = cell, seeds, limits
        self._watch, self._reduce = watch, reduce
        kept = reduce(watch(cell.example[0])[None]) if watch else np.empty((1, 0))
        shape, remedy = (len(seeds), len(limits)), "Use fewer runs, or shorter ones."
        self.totals = zeros((*shape, 3 + len(cell.problem.measure_names)), float, remedy)
        self.watched = zeros((*shape, *kept.shape[1:]), kept.dtype, remedy)

    def fill_stacked(self) -> Sequence[int]:
        """Returns the rows that must go alone: they need Python, or have a fault to raise."""
        example = self._cell.example[0]
        own = arrays_of(example).values()
        watched = self._watch(example) if self._watch else example.position
        if not (can_stack(self._cell) and any(watched is array for array in own)):
            return range(len(self._seeds))
        size, failed = max(1, _BATCH_BYTES // sum(array.nbytes for array in own)), []
        for first in range(0, len(self._seeds), size):
            rows = slice(first, first + size)
            statuses = self._fill(new_stack(self._cell, [(self._cell, self._seeds[rows])]), rows)
            failed += (first + np.flatnonzero(statuses > LOG_FULL)).tolist()
        return failed

    def _fill(self, stack: Stack, rows: slice) -> np.ndarray:
        core = Core(stack)
        for mark in core.reaching(self._limits):
            self._read(rows, mark, stack.first.interaction, stack.across)
        return core.statuses

    def fill_alone(self, row: int) -> None:
        run = Alone(*self._cell.start(self._seeds[row]))
        for mark in run.reaching(self._limits):
            self._read(slice(row, row + 1), mark, run.interaction, lambda array: array[None])

    def _read(self, rows: slice, mark: int, run: Any, across: Watch) -> None:
        totals = self.totals[rows, mark]
        at, tally = across(run.position)[:, 0], across(run.log.tally)[:, 0]
        totals[:, 0], totals[:, 1] = at["steps"], tally["episodes"]
        totals[:, 2] = tally["total"] + at["total"]
        if self._cell.problem.measure_names:
            totals[:, 3:] = across(run.world.measures)
        if self._watch:
            self.watched[rows, mark] = self._reduce(across(self._watch(run)))
