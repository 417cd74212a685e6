"""A stack of runs on a GPU, one to a thread."""

import math
from types import SimpleNamespace
from typing import Any

import numpy as np
from numba.core.compiler_lock import global_compiler_lock

from thorndike.engine.compile import type_of
from thorndike.engine.memory import frozen
from thorndike.engine.pinning import Pinned
from thorndike.engine.registers import Layout, layout_of
from thorndike.engine.stacking import Stack
from thorndike.engine.tree import rebuilt
from thorndike.sweeps import cuda
from thorndike.sweeps.cell import EPISODES, STATUS, STEPS, Cell
from thorndike.sweeps.gpu_jobs import Crew, Jobs, Recipe, jobs_for
from thorndike.sweeps.machines import Together
from thorndike.sweeps.stacked import streams_in


class Gpu(Together):
    def __init__(self, queue: cuda.Queue, cell: Cell, stack: Stack, seeds: range) -> None:
        """`stack` holds every run, or only the first if they differ in their streams alone."""
        self._queue, self._latest = queue, np.zeros((len(seeds), cell.columns))
        self.taken, self.ended, self.statuses = (
            self._latest[:, column] for column in (STEPS, EPISODES, STATUS)
        )
        recipe = _recipe_for(stack, seeds)
        words, self._readings, self._policies = (
            _standing_at(queue.allocate(len(seeds) * row.nbytes), (len(seeds), len(row)), row)
            for row in (recipe.template.copy(), self._latest[0], cell.empty_policy())
        )

        def moved(_: str, field: Any) -> Any:
            if not isinstance(field, np.ndarray):
                return field
            if field.flags.writeable:
                return _standing_at(words.ctypes.data + stack.offset_of(field), field.shape, field)
            return _standing_at(queue.upload(field), field.shape, field)

        crew = Crew(*rebuilt((stack.first, recipe), moved), words, self._readings, self._policies)
        self._jobs = _loaded_jobs(type_of(crew), layout_of(stack.first))
        self._address = queue.upload(Pinned(crew).memory)
        self._run(self._jobs.start)

    def _launch(self, most: int, steps: int, episodes: int) -> None:
        self._run(self._jobs.advance, most, steps, episodes)
        self._queue.download(self._readings.ctypes.data, self._latest)

    def read(self, readings: np.ndarray, policies: np.ndarray) -> None:
        self._run(self._jobs.read)
        self._queue.download(self._readings.ctypes.data, readings)
        self._queue.download(self._policies.ctypes.data, policies)

    def _run(self, job: cuda.Job, most: int = 0, steps: int = 0, episodes: int = 0) -> None:
        self._queue.launch(job, len(self._latest), self._address, most, steps, episodes)


def _recipe_for(stack: Stack, seeds: range) -> Recipe:
    words = stack.memory.view(np.uint64)
    if len(words) == len(seeds):
        return Recipe(frozen(words[0]), frozen(np.arange(words.shape[1])), frozen(words))
    column_of, columns = np.full(words.shape[1], -1), list[np.ndarray]()
    for state, values in streams_in(stack, seeds):
        column_of[stack.offset_of(state) // words.itemsize] = len(columns)
        columns.append(values)
    return Recipe(frozen(words[0]), frozen(column_of), frozen(np.column_stack(columns)))


def _loaded_jobs(kind: Any, layout: Layout) -> Jobs:
    with global_compiler_lock:  # Threads that ask at once share one compilation.
        jobs = jobs_for(kind, layout)
        for job in jobs:
            cuda.card().load(job, kind, layout)
    return jobs


def _standing_at(address: int, shape: tuple[int, ...], like: np.ndarray) -> np.ndarray:
    """An array of the same type as `like` at an address on the device. Never read it here."""
    interface = {
        "data": (address, not like.flags.writeable),
        "shape": (math.prod(shape) * like.itemsize,),
        "typestr": "|u1",
        "version": 3,
    }
    return np.ndarray(shape, like.dtype, np.asarray(SimpleNamespace(__array_interface__=interface)))
