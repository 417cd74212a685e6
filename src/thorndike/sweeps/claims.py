"""The runs that a sweep still lacks, claimed a batch at a time for cores or for a GPU."""

import functools
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from thorndike.engine.compile import source_digest
from thorndike.sweeps.batches import Runner, run_pickled
from thorndike.sweeps.cell import Batch, Cell
from thorndike.sweeps.cuda import MOST_QUEUES
from thorndike.sweeps.store import Store


class Work:
    """One cell's results, as far as they are known."""

    def __init__(self, cell: Cell, seeds: range, store: Store) -> None:
        self.cell, self.seeds = cell, seeds
        self.results, self.is_claimed = cell.empty_batch(len(seeds)), np.zeros(len(seeds), bool)
        for some, batch in store.saved(cell, seeds):
            self.take(some, batch)

    def take(self, some: range, batch: Batch) -> None:
        rows = np.arange(some.start, some.stop) - self.seeds.start
        wanted = (rows >= 0) & (rows < len(self.seeds))
        self.results.readings[rows[wanted]] = batch.readings[wanted]
        self.results.greedy_returns[rows[wanted]] = batch.greedy_returns[wanted]
        self.is_claimed[rows[wanted]] = True

    def claim(self, most: int) -> range:
        """The next seeds that nobody has. Empty if there are none."""
        first = int(np.argmin(self.is_claimed))
        free = int(np.argmax(np.append(self.is_claimed[first:], True)))
        rows = slice(first, first + min(free, most))
        self.is_claimed[rows] = True
        return self.seeds[rows]


class Task(NamedTuple):
    claims: list[tuple[Work, range]]
    run: Callable[[Any], tuple[Batch, float]]
    """Given `runs`, makes the rows of all the claims, and says how many seconds that took."""
    runs: range | list[tuple[Cell, range]]
    learn_pace: Callable[[int, float], None] = lambda runs, seconds: None


def tasks_for_cores(works: Sequence[Work], workers: int, is_remote: bool) -> Iterator[Task]:
    workers_each = -(-workers // max(1, len(works)))
    for work in works:
        runner = Runner(work.cell)
        run: Callable[[range], tuple[Batch, float]] = runner.run
        if is_remote:  # Protocol 5 keeps shared arrays read-only.
            pickled = bytes(cloudpickle.dumps(work.cell, protocol=5))
            run = functools.partial(run_pickled, source_digest(), pickled)
        while some := work.claim(runner.batch_size(len(work.seeds), workers_each)):
            yield Task([(work, some)], run, some, runner.learn_pace)


def tasks_for_gpu(works: Sequence[Work]) -> Iterator[Task]:
    """Where there are more settings than queues, those of one family share batches."""
    from thorndike.sweeps.gpu_families import family_of
    from thorndike.sweeps.gpu_runner import GpuRunner

    families: dict[Hashable, list[Work]] = {}
    for work in works:
        families.setdefault(family_of(work.cell), []).append(work)
    # All are sized now, before any takes memory.
    runners = [GpuRunner(family[0].cell) for family in families.values()]
    for runner, family in zip(runners, families.values(), strict=True):
        runs = min(runner.size.runs, len(family[0].seeds) * -(-len(works) // MOST_QUEUES))
        for claims in _bundles(family, runs, runner.size.settings):
            yield Task(claims, runner.run, [(work.cell, some) for work, some in claims])


def _bundles(works: Sequence[Work], runs: int, settings: int) -> Iterator[list[tuple[Work, range]]]:
    claims, room = [], runs
    for work in works:
        while some := work.claim(room):
            claims.append((work, some))
            room -= len(some)
            if not room or len(claims) == settings:
                yield claims
                claims, room = [], runs
    if claims:
        yield claims
