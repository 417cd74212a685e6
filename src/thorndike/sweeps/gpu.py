"""Stacked runs on a GPU, one to a thread."""

import functools
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from typing import Any

import numpy as np

from thorndike.agents.count_model import CountModel
from thorndike.engine.compile import type_of
from thorndike.engine.cores import CORES
from thorndike.engine.memory import frozen
from thorndike.engine.parts import Part, is_ours
from thorndike.engine.pinning import Pinned
from thorndike.engine.registers import layout_of
from thorndike.engine.stacking import Stack
from thorndike.engine.tree import rebuilt, walk
from thorndike.errors import InputError
from thorndike.experiments.interaction import WAITING, Interaction
from thorndike.sweeps import cuda
from thorndike.sweeps.cell import EPISODES, STATUS, STEPS, Batch, Cell
from thorndike.sweeps.gpu_jobs import Crew, Recipe, jobs_for
from thorndike.sweeps.machines import Together
from thorndike.sweeps.solo import run_solo
from thorndike.sweeps.stacked import (
    differs_only_in_streams,
    new_stack,
    parts_with,
    run_stacked,
    streams_in,
    why_not_read,
    why_not_stacked,
)

_MOST_RUNS = 4096  # Of one batch. All the queues together then fill the largest GPU.
_MOST_HOST_BYTES = 2**25


class Gpu(Together):
    def __init__(self, queue: cuda.Queue, cell: Cell, stack: Stack, recipe: Recipe) -> None:
        """The runs of `recipe`. `stack` need only hold the first."""
        count, policy = len(recipe.varying), cell.empty_policy()
        self._queue, self._latest = queue, np.zeros((count, cell.columns))
        self.taken, self.ended, self.statuses = (
            self._latest[:, column] for column in (STEPS, EPISODES, STATUS)
        )
        rows = recipe.template, self._latest[0], policy
        memory, *self._outputs = places = [queue.allocate(count * row.nbytes) for row in rows]

        def moved(_: str, field: Any) -> Any:
            if not isinstance(field, np.ndarray):
                return field
            is_own = field.flags.writeable
            address = memory + stack.offset_of(field) if is_own else queue.upload(field)
            return _standing_at(address, field.shape, field.dtype, is_own)

        crew = Crew(
            *rebuilt((stack.first, recipe), moved),
            *(
                _standing_at(place, (count, len(row)), row.dtype, True)
                for place, row in zip(places, rows, strict=True)
            ),
        )
        kind, layout = type_of(crew), layout_of(stack.first)
        self._jobs = jobs_for(kind, layout)
        for job in self._jobs:
            cuda.card().load(job, kind, layout)
        self._address = queue.upload(Pinned(crew).memory)
        self._run(self._jobs.start)

    def _launch(self, most: int, steps: int, episodes: int) -> None:
        self._run(self._jobs.advance, most, steps, episodes)
        self._queue.download(self._outputs[0], self._latest)

    def read(self, readings: np.ndarray, policies: np.ndarray) -> None:
        self._run(self._jobs.read)
        for address, array in zip(self._outputs, (readings, policies), strict=True):
            self._queue.download(address, array)

    def _run(self, job: cuda.Job, most: int = 0, steps: int = 0, episodes: int = 0) -> None:
        self._queue.launch(job, len(self._latest), self._address, most, steps, episodes)


def _standing_at(address: int, shape: tuple[int, ...], dtype: Any, is_writable: bool) -> np.ndarray:
    """An array at an address on the device. It is laid out there, never read here."""
    size = math.prod(shape) * dtype.itemsize
    interface = {
        "data": (address, not is_writable),
        "shape": (size,),
        "typestr": "|u1",
        "version": 3,
    }
    return np.ndarray(shape, dtype, np.asarray(SimpleNamespace(__array_interface__=interface)))


class GpuRunner:
    def __init__(self, cell: Cell) -> None:
        growing = parts_with("needs_service", cell.example[0])
        helped = [type(piece).__name__ for piece in growing if not isinstance(piece, CountModel)]
        needs_python = helped and f"its {helped[0]} needs Python on the way"
        if why := why_not_read(cell) or why_not_stacked(cell) or needs_python:
            raise InputError(
                f"{type(cell.agent).__name__} cannot run on a GPU here: {why}. Use the device cpu, "
                "or an agent such as q-learning on a finite, compiled problem."
            )
        self._cell, self._growths = cell, 0
        self._most_bytes = cuda.card().free_bytes() // (2 * cuda.MOST_QUEUES)
        self._is_cloned = differs_only_in_streams(cell)
        if not self._is_cloned:
            self._most_bytes = min(self._most_bytes, _MOST_HOST_BYTES)
        parts = (piece for _, piece in walk(cell.example[0]) if isinstance(piece, Part))
        self._is_trusted = all(map(is_ours, parts))

    def most_runs(self, growths: int = 0) -> int:
        stride = new_stack(self._cell, range(1), _with_room(growths)).stride
        size = stride + self._cell.empty_policy().nbytes
        return max(1, min(_MOST_RUNS, self._most_bytes // size))

    def run(self, seeds: range, batch: Batch) -> np.ndarray:
        """Parts cannot grow on the device, so runs that overflow are redone with more room."""
        cell, statuses, done = self._cell, np.zeros(len(seeds)), 0
        if not self._is_trusted:  # Only the CPU checks indices, so it tries users' parts first.
            run_solo(cell, seeds[0], cell.empty_batch(1), 0)
            self._is_trusted = True
        while done < len(seeds):
            rows = slice(done, done + self.most_runs(growths := self._growths))
            some = Batch(batch.readings[rows], batch.greedy_returns[rows])
            with cuda.card().queue() as queue:
                gpu = Gpu(queue, cell, *self._recipe(seeds[rows], growths))
                statuses[rows] = run_stacked(cell, seeds[rows], gpu, some, _scoring_threads())
            if (statuses[rows] == WAITING).any():
                self._growths = max(self._growths, growths + 1)
            else:
                done = rows.stop
        return statuses

    def _recipe(self, seeds: range, growths: int) -> tuple[Stack, Recipe]:
        stack = new_stack(self._cell, seeds[:1] if self._is_cloned else seeds, _with_room(growths))
        varying = words = stack.memory.view(np.uint64)
        column_of = np.arange(words.shape[1])
        if self._is_cloned:
            states, values = zip(*streams_in(stack, seeds), strict=True)
            varying, column_of[:] = np.column_stack(values), -1
            column_of[[stack.offset_of(state) // 8 for state in states]] = range(len(states))
        return stack, Recipe(*map(frozen, (words[0], column_of, varying)))


def _with_room(growths: int) -> Callable[[Interaction], Interaction]:
    def grow(interaction: Interaction) -> Interaction:
        for _ in range(growths):
            interaction = rebuilt(
                interaction, lambda _, p: p.service() if isinstance(p, CountModel) else p
            )
        return interaction

    return grow


@functools.cache
def _scoring_threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(CORES)
