"""Batches of one family of settings, cut to fit a GPU's memory."""

import contextlib
import functools
import math
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from typing import NamedTuple

import numpy as np

from thorndike.agents.count_model import CountModel
from thorndike.engine.cores import CORES
from thorndike.engine.stacking import Stack
from thorndike.engine.tree import rebuilt, walk
from thorndike.experiments.interaction import WAITING, Interaction
from thorndike.experiments.interrupts import stop_if_asked
from thorndike.sweeps import cuda
from thorndike.sweeps.batches import Wanted
from thorndike.sweeps.cell import Batch, Cell
from thorndike.sweeps.gpu import Gpu
from thorndike.sweeps.gpu_scores import graders_for
from thorndike.sweeps.padding import can_pad, padded
from thorndike.sweeps.solo import redo_failed
from thorndike.sweeps.stacked import Lineup, differs_only_in_streams, new_stack, seeds_of
from thorndike.sweeps.together import run_stacked

_MOST_RUNS = 4096  # Of one batch. All the queues together then fill the largest GPU.
_HOST_SHARE = 2**25
_POLICY_COPIES = 8  # On their way to being scored.

_shares = threading.Semaphore(cuda.MOST_QUEUES)
_taking_shares = threading.Lock()


class Size(NamedTuple):
    """The most in a batch, and the shares of memory that it takes: one, unless tables are large."""

    runs: int
    settings: int
    shares: int

    def cut(self, runs: Lineup, skipped: int) -> Lineup:
        """As many of the runs as fit, after the first `skipped`."""
        fitting, room = [], self.runs
        for cell, seeds in runs:
            if some := seeds[skipped : skipped + room]:
                fitting.append((cell, some))
            skipped, room = max(0, skipped - len(seeds)), room - len(some)
        return fitting[: self.settings]


class GpuRunner:
    """Half of the GPU's free memory is cut into a share for each queue."""

    def __init__(self, family: Sequence[Cell]) -> None:
        self._family = [cell := copy(family[0]), *family[1:]]
        self._cell, self._is_cloned, self._pads = cell, differs_only_in_streams(cell), can_pad(cell)
        self._share = max(1, cuda.card().free_bytes() // (2 * cuda.MOST_QUEUES))
        self._graders, self._growths = graders_for(cell), 0
        self.size = self._size(0)

    def run(self, wanted: Wanted) -> tuple[Batch, float]:
        """A row for each cell and seed, and the seconds that they took.

        Parts cannot grow on the device, so runs that overflow are redone with more room.
        """
        runs = [(self._family[place], some) for place, some in wanted]
        began, count = time.perf_counter(), len(seeds_of(runs))
        batch, statuses, done = self._cell.empty_batch(count), np.zeros(count), 0
        while done < count:
            growths = self._growths
            size = self._size(growths)
            some = size.cut(runs, done)
            rows = slice(done, done + len(seeds_of(some)))
            with _holding(size.shares):
                statuses[rows] = self._attempt(some, batch[rows], growths)
            if (statuses[rows] == WAITING).any():
                self._growths = max(self._growths, growths + 1)
            else:
                done = rows.stop
        redo_failed(runs, batch, statuses)
        return batch, time.perf_counter() - began

    def _attempt(self, runs: Lineup, batch: Batch, growths: int) -> np.ndarray:
        stack = self._stack(runs, growths)
        with cuda.card().queue() as queue:
            gpu = Gpu(queue, runs, stack, self._graders)
            return run_stacked(self._cell, seeds_of(runs), gpu, batch, _scoring_threads())

    def _stack(self, runs: Lineup, growths: int) -> Stack:
        def adjust(interaction: Interaction) -> Interaction:
            return _grown(growths, padded(interaction) if self._pads else interaction)

        some = [(cell, seeds[:1]) for cell, seeds in runs] if self._is_cloned else runs
        return new_stack(self._cell, some, adjust)

    def _size(self, growths: int) -> Size:
        """The settings' templates take up to a quarter of a share."""
        cell, stack = self._cell, self._stack([(self._cell, [0])], growths)
        settings = max(1, min(self._share, _HOST_SHARE) // 4 // stack.stride)
        stacks = [stack, self._graders] if self._graders else [stack]
        arrays = (f for s in stacks for _, f in walk(s.first) if isinstance(f, np.ndarray))
        common = sum(array.nbytes for array in arrays if not array.flags.writeable)
        common += (settings + 1) * stack.stride  # The recipe.
        sent, policy = 0 if self._is_cloned else stack.stride, cell.empty_policy().nbytes
        on_gpu = sent + sum(each.stride for each in stacks) + policy
        on_host = 2 * sent + _POLICY_COPIES * policy + cell.empty_batch(1).readings.nbytes
        room = max(self._share - common, common)
        runs = max(1, min(_MOST_RUNS, room // on_gpu, _HOST_SHARE // on_host))
        host_bytes = max(runs * on_host, 2 * settings * stack.stride)
        shares = max((common + runs * on_gpu) / self._share, host_bytes / _HOST_SHARE)
        return Size(runs, settings, min(math.ceil(shares), cuda.MOST_QUEUES))


def _grown(growths: int, interaction: Interaction) -> Interaction:
    for _ in range(growths):
        interaction = rebuilt(
            interaction, lambda _, p: p.service() if isinstance(p, CountModel) else p
        )
    return interaction


@contextlib.contextmanager
def _holding(shares: int) -> Iterator[None]:
    with _taking_shares:  # Or two batches could each wait for what the other holds.
        for _ in range(shares):
            _shares.acquire()
    try:
        stop_if_asked()
        yield
    finally:
        _shares.release(shares)


@functools.cache
def _scoring_threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(CORES)
