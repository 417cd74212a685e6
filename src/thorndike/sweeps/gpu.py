"""Runs of one or more settings on a GPU, one to a thread."""

import functools
import math
from collections.abc import Hashable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numpy.typing import DTypeLike

from thorndike.engine.compile import type_of
from thorndike.engine.pinning import Pinned
from thorndike.engine.registers import Layout, layout_of
from thorndike.engine.stacking import Stack
from thorndike.engine.tree import rebuilt
from thorndike.sweeps import cuda
from thorndike.sweeps.cell import EPISODES, STATUS, STEPS, Cell
from thorndike.sweeps.gpu_families import view_of
from thorndike.sweeps.gpu_jobs import Crew, Jobs, Recipe, jobs_for
from thorndike.sweeps.machines import Together
from thorndike.sweeps.stacked import streams_in

Stacked = tuple[Stack, Sequence[int]]
"""A setting's seeds, and a stack of them all, or of the first if they differ in streams alone."""


class Gpu(Together):
    chunk_seconds = 0.25  # On a busy GPU, a launch alone may take as long as a core's chunk.

    def __init__(self, queue: cuda.Queue, cell: Cell, settings: Sequence[Stacked]) -> None:
        """The settings are of `cell`'s family."""
        counts, model = [len(seeds) for _, seeds in settings], settings[0][0]
        runs, policy = sum(counts), cell.empty_policy()
        self._queue, self._latest = queue, np.zeros((runs, cell.columns))
        self.taken, self.ended, self.statuses = (
            self._latest[:, column] for column in (STEPS, EPISODES, STATUS)
        )
        self._sent: dict[Hashable, int] = {}
        words = self._room(np.uint64, runs, model.stride // 8)
        self._readings = self._room(np.float64, runs, cell.columns)
        self._policies = self._room(policy.dtype, runs, len(policy))
        members = [rebuilt(s.first, functools.partial(self._moved, s, words)) for s, _ in settings]
        pinned = np.array([Pinned(member).memory for member in members])
        addresses = queue.upload(pinned) + pinned.strides[0] * np.arange(len(settings))
        *recipe, by_run = (
            _standing_at(queue.upload(array), array.shape, array.dtype)
            for array in (*_recipe_for(settings), addresses.repeat(counts))
        )
        crew = Crew(Recipe(*recipe), by_run, words, self._readings, self._policies)
        self._jobs = _loaded_jobs(type_of((crew, members[0])), layout_of(model.first))
        self._address = queue.upload(Pinned(crew).memory)
        self._run(self._jobs.start)

    def _room(self, dtype: DTypeLike, *shape: int) -> np.ndarray:
        size = math.prod(shape) * np.dtype(dtype).itemsize
        return _standing_at(self._queue.allocate(size), shape, dtype)

    def _moved(self, stack: Stack, words: np.ndarray, _: str, field: Any) -> Any:
        """A field of `stack.first`, as the first of all the runs has it on the device."""
        if not isinstance(field, np.ndarray):
            return field
        if field.flags.writeable:
            address = words.ctypes.data + stack.offset_of(field)
            return _standing_at(address, field.shape, field.dtype)
        if (key := view_of(field)) not in self._sent:
            self._sent[key] = self._queue.upload(field)
        shared = _standing_at(self._sent[key], field.shape, field.dtype)
        shared.flags.writeable = False
        return shared

    def _launch(self, most: int, steps: int, episodes: int) -> None:
        self._run(self._jobs.advance, most, steps, episodes)
        self._queue.download(self._readings.ctypes.data, self._latest)

    def read(self, readings: np.ndarray, policies: np.ndarray) -> None:
        self._run(self._jobs.read)
        self._queue.download(self._readings.ctypes.data, readings)
        self._queue.download(self._policies.ctypes.data, policies)

    def _run(self, job: cuda.Job, most: int = 0, steps: int = 0, episodes: int = 0) -> None:
        self._queue.launch(job, len(self._latest), self._address, most, steps, episodes)


def _recipe_for(settings: Sequence[Stacked]) -> Recipe:
    templates = np.concatenate([stack.memory for stack, _ in settings]).view(np.uint64)
    model, every_seed = settings[0][0], [seed for _, seeds in settings for seed in seeds]
    stream_at = np.full(templates.shape[1], -1)
    if len(templates) == len(every_seed):  # Every run has a row, with its streams in it.
        return Recipe(templates, np.arange(len(templates)), stream_at, np.zeros((0, 0), np.uint64))
    states, streams = zip(*streams_in(model, every_seed), strict=True)
    for column, state in enumerate(states):
        stream_at[model.offset_of(state) // templates.itemsize] = column
    template_of = np.arange(len(settings)).repeat([len(seeds) for _, seeds in settings])
    return Recipe(templates, template_of, stream_at, np.column_stack(streams))


def _loaded_jobs(kinds: Any, layout: Layout) -> Jobs:
    with global_compiler_lock:  # Threads that ask at once share one compilation.
        jobs = jobs_for(kinds, layout)
        for job in jobs:
            cuda.card().load(job, kinds, layout)
    return jobs


def _standing_at(address: int, shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """An array at an address on the device. Never read it here."""
    interface = {
        "data": (address, False),
        "shape": (math.prod(shape) * np.dtype(dtype).itemsize,),
        "typestr": "|u1",
        "version": 3,
    }
    return np.ndarray(shape, dtype, np.asarray(SimpleNamespace(__array_interface__=interface)))
