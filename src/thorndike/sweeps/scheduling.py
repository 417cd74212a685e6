"""Hands the missing runs of each cell to an executor, and files them as they finish."""

import contextlib
import functools
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent import futures
from concurrent.futures import Executor, Future
from itertools import islice

import cloudpickle
import numpy as np

from thorndike.engine.compile import source_digest
from thorndike.engine.cores import CORES
from thorndike.errors import InputError
from thorndike.experiments.interrupts import deferred_interrupt, stoppable
from thorndike.sweeps.batches import Runner, run_pickled
from thorndike.sweeps.cell import Batch, Cell
from thorndike.sweeps.cuda import MOST_QUEUES
from thorndike.sweeps.store import Store


class _Work:
    """One cell's results, as far as they are known."""

    def __init__(self, cell: Cell, seeds: range, store: Store) -> None:
        self.cell, self.seeds, self.runner = cell, seeds, Runner(cell)
        self.results, self.is_claimed = cell.empty_batch(len(seeds)), np.zeros(len(seeds), bool)
        for some, batch in store.saved(cell, seeds):
            self.take(some, batch)

    def take(self, some: range, batch: Batch) -> None:
        rows = np.arange(some.start, some.stop) - self.seeds.start
        wanted = (rows >= 0) & (rows < len(self.seeds))
        self.results.readings[rows[wanted]] = batch.readings[wanted]
        self.results.greedy_returns[rows[wanted]] = batch.greedy_returns[wanted]
        self.is_claimed[rows[wanted]] = True

    def claims(self, workers: int) -> Iterator[range]:
        while not self.is_claimed.all():
            first = int(np.argmin(self.is_claimed))
            free = int(np.argmax(np.append(self.is_claimed[first:], True)))
            size = min(free, self.runner.batch_size(len(self.seeds), workers))
            self.is_claimed[first : first + size] = True
            yield self.seeds[first : first + size]

    @functools.cached_property
    def pickled(self) -> bytes:
        return bytes(cloudpickle.dumps(self.cell, protocol=5))  # 5 keeps shared arrays read-only.


class Scheduler:
    """Uses `executor`, or else threads, as compiled code releases the GIL."""

    def __init__(
        self, store: Store, executor: Executor | None = None, workers: int | None = None
    ) -> None:
        self._store, self._executor = store, executor
        self._workers = workers or getattr(executor, "_max_workers", None) or CORES

    def run(
        self, cells: Sequence[Cell], seeds: range, progress: Callable[[float], None] | None = None
    ) -> list[Batch]:
        works = [_Work(cell, seeds, self._store) for cell in cells]
        done = sum(int(work.is_claimed.sum()) for work in works)
        with contextlib.closing(self._finished(works)) as finished:
            for work, some, batch in finished:
                work.take(some, batch)
                self._store.add(work.cell, some, batch)
                done += len(some)
                if progress:
                    progress(done / (len(cells) * len(seeds)))
        return [work.results for work in works]

    def _finished(self, works: list[_Work]) -> Generator[tuple[_Work, range, Batch], None, None]:
        works = [work for work in works if not work.is_claimed.all()]
        workers_each = -(-self._workers // max(1, len(works)))
        claims = ((work, some) for work in works for some in work.claims(workers_each))
        stop, running = threading.Event(), dict[Future[tuple[Batch, float]], tuple[_Work, range]]()
        on_gpu = any(work.cell.device == "cuda" for work in works)
        threads, at_once = (MOST_QUEUES,) * 2 if on_gpu else (self._workers, 2 * self._workers)
        executor = self._executor or futures.ThreadPoolExecutor(threads)
        try:
            with deferred_interrupt() as pressed:
                while not pressed.is_set():
                    for work, some in islice(claims, at_once - len(running)):
                        running[self._submit(executor, work, some, stop)] = work, some
                    if not running:
                        return
                    for future in futures.wait(running, 0.1, futures.FIRST_COMPLETED).done:
                        (work, some), (batch, seconds) = running.pop(future), future.result()
                        work.runner.learn_pace(len(some), seconds)
                        yield work, some, batch
                    self._store.flush()
            raise KeyboardInterrupt
        except futures.BrokenExecutor as error:
            raise InputError(
                "A worker died. The finished runs are kept: run the same sweep again."
            ) from error
        finally:
            stop.set()
            for future in running:
                future.cancel()
            if not self._executor:
                executor.shutdown(wait=False)

    def _submit(
        self, executor: Executor, work: _Work, seeds: range, stop: threading.Event
    ) -> Future[tuple[Batch, float]]:
        if isinstance(executor, futures.ThreadPoolExecutor):
            return executor.submit(stoppable(work.runner.run, stop), seeds)
        return executor.submit(run_pickled, source_digest(), work.pickled, seeds)
