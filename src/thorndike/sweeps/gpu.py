"""Runs of one or more settings on a GPU, one to a thread."""

from typing import Any

import numpy as np
from numba.core.compiler_lock import global_compiler_lock

from thorndike.engine.compile import type_of
from thorndike.engine.pinning import Pinned
from thorndike.engine.registers import Layout, layout_of
from thorndike.engine.stacking import Stack
from thorndike.sweeps import cuda
from thorndike.sweeps.cell import EPISODES, STATUS, STEPS, VALUE
from thorndike.sweeps.gpu_jobs import Crew, Jobs, Recipe, jobs_for
from thorndike.sweeps.gpu_memory import Memory
from thorndike.sweeps.gpu_scores import score_job
from thorndike.sweeps.machines import Together
from thorndike.sweeps.stacked import Lineup, seeds_of, streams_in


class Gpu(Together):
    chunk_seconds = 0.25  # On a busy GPU, a launch alone may take as long as a core's chunk.

    def __init__(
        self, queue: cuda.Queue, lineup: Lineup, stack: Stack, graders: Stack | None
    ) -> None:
        """`stack` has a row for each run, or for each cell if its seeds differ in streams alone."""
        cell, runs = lineup[0][0], len(seeds_of(lineup))
        policy = cell.empty_policy()
        self._queue, self._latest = queue, np.zeros((runs, cell.columns))
        self.taken, self.ended, self.statuses = (
            self._latest[:, column] for column in (STEPS, EPISODES, STATUS)
        )
        memory = Memory(queue)
        words = memory.room(np.uint64, runs, stack.stride // 8)
        self._readings = memory.room(np.float64, runs, cell.columns)
        self._policies = memory.room(policy.dtype, runs, len(policy))
        member = memory.moved(stack, words)
        recipe = Recipe(*map(memory.copy, _recipe_for(lineup, stack)))
        pinned = queue.upload(Pinned(member).memory)
        crew = Crew(recipe, pinned, words, self._readings, self._policies)
        self._jobs = _loaded_jobs(type_of((crew, member)), layout_of(stack.first))
        self._address, self._plays = queue.upload(Pinned(crew).memory), cell.plays
        self._scoring = None
        if graders:
            grader = memory.moved(graders, memory.room(np.uint8, runs, graders.stride))
            job = _loaded_score_job(type_of((crew, grader)))
            self._scoring = job, queue.upload(Pinned(grader).memory), graders.stride
        self._run(self._jobs.start)

    def _launch(self, most: int, steps: int, episodes: int) -> None:
        self._run(self._jobs.advance, most, steps, episodes)
        self._queue.download(self._readings.ctypes.data, self._latest)

    def read(self, readings: np.ndarray, policies: np.ndarray) -> None:
        self._run(self._jobs.read)
        if self._scoring:
            job, graders, stride = self._scoring
            self._run(job, graders, stride)
        self._queue.download(self._readings.ctypes.data, readings)
        if self._plays or np.isnan(readings[:, VALUE]).any():
            self._queue.download(self._policies.ctypes.data, policies)

    def _run(self, job: cuda.Job, first: int = 0, second: int = 0, third: int = 0) -> None:
        self._queue.launch(job, len(self._latest), self._address, first, second, third)


def _recipe_for(lineup: Lineup, stack: Stack) -> Recipe:
    templates, every_seed = stack.memory.view(np.uint64), seeds_of(lineup)
    stream_at = np.full(templates.shape[1], -1)
    if len(templates) == len(every_seed):  # Every run has a row, with its streams in it.
        return Recipe(templates, np.arange(len(templates)), stream_at, np.zeros((0, 0), np.uint64))
    states, streams = zip(*streams_in(stack, every_seed), strict=True)
    for column, state in enumerate(states):
        stream_at[stack.offset_of(state) // templates.itemsize] = column
    template_of = np.arange(len(lineup)).repeat([len(seeds) for _, seeds in lineup])
    return Recipe(templates, template_of, stream_at, np.column_stack(streams))


def _loaded_jobs(kinds: Any, layout: Layout) -> Jobs:
    with global_compiler_lock:  # Threads that ask at once share one compilation.
        jobs = jobs_for(kinds, layout)
        for job in jobs:
            cuda.card().load(job, kinds, layout)
    return jobs


def _loaded_score_job(kinds: Any) -> cuda.Job:
    with global_compiler_lock:
        cuda.card().load(job := score_job(kinds), kinds, ())
    return job
