"""Hands the missing runs of each cell to an executor, and files them as they finish."""

import contextlib
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent import futures
from concurrent.futures import Executor, Future
from itertools import chain, islice

from thorndike.engine.cores import CORES
from thorndike.errors import InputError
from thorndike.experiments.interrupts import deferred_interrupt, stoppable
from thorndike.sweeps.cell import Batch, Cell
from thorndike.sweeps.claims import Task, Work, families_of, tasks_for_cores, tasks_for_gpu
from thorndike.sweeps.cuda import MOST_QUEUES
from thorndike.sweeps.store import Store
from thorndike.sweeps.workers import Audit, Doubtful

Finished = tuple[Work, range, Batch]


class Scheduler:
    """Uses `executor`, or else threads, as compiled code releases the GIL."""

    def __init__(
        self, store: Store, executor: Executor | None = None, workers: int | None = None
    ) -> None:
        self.store, self._executor, self._audit = store, executor, Audit(store)
        self._workers = workers or getattr(executor, "_max_workers", None) or CORES

    def run(
        self, cells: Sequence[Cell], seeds: range, progress: Callable[[float], None] | None = None
    ) -> list[Batch]:
        works = [Work(cell, seeds, self.store) for cell in cells]
        done = sum(int(work.is_claimed.sum()) for work in works)
        with contextlib.closing(self._finished(works)) as finished:
            for work, some, batch in finished:
                work.take(some, batch)
                self.store.add(work.cell, some, batch)
                done += len(some)
                if progress:
                    progress(done / (len(cells) * len(seeds)))
        return [work.results for work in works]

    def _finished(self, works: list[Work]) -> Generator[Finished]:
        works = [work for work in works if not work.is_claimed.all()]
        families, on_gpu = families_of(works), any(work.cell.device == "cuda" for work in works)
        threads, at_once = (MOST_QUEUES,) * 2 if on_gpu else (self._workers, 2 * self._workers)
        executor = self._executor or futures.ThreadPoolExecutor(threads)
        is_remote = not isinstance(executor, futures.ThreadPoolExecutor)
        tasks = (
            tasks_for_gpu(families, len(works[0].seeds))
            if on_gpu
            else tasks_for_cores(families, self._workers, is_remote)
        )
        stop, running = threading.Event(), dict[Future[tuple[Batch | None, float]], Task]()
        try:
            with deferred_interrupt() as pressed:
                while not pressed.is_set():
                    for task in islice(tasks, at_once - len(running)):
                        run = task.run if is_remote else stoppable(task.run, stop)
                        running[executor.submit(run, task.wanted)] = task
                    if not running:
                        return
                    for future in futures.wait(running, 0.1, futures.FIRST_COMPLETED).done:
                        task, (batch, seconds) = running.pop(future), future.result()
                        if not batch:
                            tasks = chain(task.one_by_one(), tasks)
                            continue
                        for work, some, rows in _shared_out(task, batch, seconds):
                            if isinstance(batch, Doubtful):
                                self._audit.check(work.cell, some, rows, pressed)
                            yield work, some, rows
                    self.store.flush()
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


def _shared_out(task: Task, batch: Batch, seconds: float) -> Iterator[Finished]:
    task.learn_pace(task.wanted, seconds)
    for work, some in task.claims:
        yield work, some, batch[: len(some)]
        batch = batch[len(some) :]
