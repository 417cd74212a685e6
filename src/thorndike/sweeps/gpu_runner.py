"""Which runs can go on a GPU, and how many at once."""

import contextlib
import functools
import math
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from thorndike.agents.count_model import CountModel
from thorndike.engine.cores import CORES
from thorndike.engine.tree import rebuilt, walk
from thorndike.errors import InputError
from thorndike.experiments.interaction import WAITING, Interaction
from thorndike.experiments.interrupts import stop_if_asked
from thorndike.sweeps import cuda
from thorndike.sweeps.cell import Batch, Cell
from thorndike.sweeps.gpu import Gpu
from thorndike.sweeps.stacked import (
    differs_only_in_streams,
    new_stack,
    parts_with,
    why_not_read,
    why_not_stacked,
)
from thorndike.sweeps.together import run_stacked

_MOST_RUNS = 4096  # Of one batch. All the queues together then fill the largest GPU.
_HOST_SHARE = 2**25
_POLICY_COPIES = 8  # On their way to being scored.
_PORTABLE = tuple, np.ndarray, int, float, complex, np.number, np.bool_, type(None)

_shares = threading.Semaphore(cuda.MOST_QUEUES)
_taking_shares = threading.Lock()


class GpuRunner:
    """Half of the GPU's free memory is cut into a share for each queue."""

    def __init__(self, cell: Cell) -> None:
        if why := why_not_read(cell) or why_not_stacked(cell) or _why_not_portable(cell):
            raise InputError(
                f"{type(cell.agent).__name__} cannot run on a GPU here: {why}. Use the device cpu, "
                "or an agent such as q-learning on a finite, compiled problem."
            )
        self._cell, self._is_cloned = cell, differs_only_in_streams(cell)
        self._share = max(1, cuda.card().free_bytes() // (2 * cuda.MOST_QUEUES))
        self._growths = 0
        self.most_runs = self._size(0)[0]

    def run(self, seeds: range, batch: Batch) -> np.ndarray:
        """Parts cannot grow on the device, so runs that overflow are redone with more room."""
        statuses, done = np.zeros(len(seeds)), 0
        while done < len(seeds):
            growths = self._growths
            runs, shares = self._size(growths)
            rows = slice(done, done + runs)
            with _holding(shares):
                some = Batch(batch.readings[rows], batch.greedy_returns[rows])
                statuses[rows] = self._attempt(seeds[rows], some, growths)
            if (statuses[rows] == WAITING).any():
                self._growths = max(self._growths, growths + 1)
            else:
                done = rows.stop
        return statuses

    def _attempt(self, seeds: range, batch: Batch, growths: int) -> np.ndarray:
        built = seeds[:1] if self._is_cloned else seeds
        stack = new_stack(self._cell, built, functools.partial(_grown, growths))
        with cuda.card().queue() as queue:
            gpu = Gpu(queue, self._cell, stack, seeds)
            return run_stacked(self._cell, seeds, gpu, batch, _scoring_threads())

    def _size(self, growths: int) -> tuple[int, int]:
        """The most runs in a batch, and the shares that it takes: one, unless tables are large."""
        cell = self._cell
        stack = new_stack(cell, range(1), functools.partial(_grown, growths))
        arrays = (field for _, field in walk(stack.first) if isinstance(field, np.ndarray))
        common = sum(array.nbytes for array in arrays if not array.flags.writeable)
        common += 2 * stack.stride  # The recipe.
        sent, policy = 0 if self._is_cloned else stack.stride, cell.empty_policy().nbytes
        on_gpu = sent + stack.stride + policy
        on_host = sent + _POLICY_COPIES * policy + cell.empty_batch(1).readings.nbytes
        room = max(self._share - common, common)
        runs = max(1, min(_MOST_RUNS, room // on_gpu, _HOST_SHARE // on_host))
        shares = max((common + runs * on_gpu) / self._share, runs * on_host / _HOST_SHARE)
        return runs, min(math.ceil(shares), cuda.MOST_QUEUES)


def _why_not_portable(cell: Cell) -> str:
    for piece in parts_with("needs_service", cell.example[0]):
        if not isinstance(piece, CountModel):
            return f"its {type(piece).__name__} needs Python on the way"
    for path, field in walk(cell.example[0]):
        if not isinstance(field, _PORTABLE):
            return f"{path} is a {type(field).__name__}, and only numbers and arrays can go there"
    return ""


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
