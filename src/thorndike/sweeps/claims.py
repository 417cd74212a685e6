"""The runs that a sweep still lacks, claimed a batch at a time for cores or for a GPU."""

import functools
from collections.abc import Callable, Hashable, Iterator, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from thorndike.sweeps.batches import Runner, Wanted
from thorndike.sweeps.cell import Batch, Cell
from thorndike.sweeps.cuda import MOST_QUEUES
from thorndike.sweeps.families import family_of, lone_family_of
from thorndike.sweeps.gpu_refusals import require_portable
from thorndike.sweeps.stacked import can_stack_and_read
from thorndike.sweeps.store import Store
from thorndike.sweeps.workers import for_workers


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
    run: Callable[..., tuple[Batch | None, float]]
    """Given `wanted`, makes the rows of all the claims, and says how many seconds that took."""
    wanted: Wanted
    learn_pace: Callable[[Wanted, float], None] = lambda wanted, seconds: None

    def one_by_one(self) -> Iterator[Task]:
        """Its runs, for when it has given up."""
        run = functools.partial(self.run, most_seconds=np.inf)
        for (work, seeds), (place, _) in zip(self.claims, self.wanted, strict=True):
            for one in (range(seed, seed + 1) for seed in seeds):
                yield Task([(work, one)], run, [(place, one)], self.learn_pace)


class Family:
    """Works whose runs can share a batch."""

    def __init__(self, works: list[Work]) -> None:
        self.cells, self._works, self._place = [work.cell for work in works], works, 0
        self.runs = sum(int((~work.is_claimed).sum()) for work in works)
        """How many were missing at first."""

    def claim(self, runs: int, settings: float = np.inf) -> Wanted:
        """The next runs that nobody has, up to these counts. Empty if there are none."""
        wanted: list[tuple[int, range]] = []
        while runs and len(wanted) < settings and (place := self.next_place()) is not None:
            wanted.append((place, some := self._works[place].claim(runs)))
            runs -= len(some)
        return wanted

    def next_place(self) -> int | None:
        """That of the first setting with runs that nobody has."""
        while self._place < len(self._works) and self._works[self._place].is_claimed.all():
            self._place += 1
        return self._place if self._place < len(self._works) else None

    def claims(self, wanted: Wanted) -> list[tuple[Work, range]]:
        return [(self._works[place], some) for place, some in wanted]


def families_of(works: Sequence[Work]) -> list[Family]:
    alike: dict[Hashable, list[Work]] = {}
    for work in works:
        if (cell := copy(work.cell)).device == "cuda":
            require_portable(cell)
        stacks = cell.device == "cuda" or can_stack_and_read(cell)
        alike.setdefault(family_of(cell) if stacks else lone_family_of(cell), []).append(work)
    return [Family(some) for some in alike.values()]


def tasks_for_cores(families: Sequence[Family], workers: int, is_remote: bool) -> Iterator[Task]:
    every_run = sum(family.runs for family in families)
    for family in families:
        runner, its_workers = Runner(family.cells), -(-workers * family.runs // every_run)
        run = for_workers(family.cells) if is_remote else runner.run
        while (place := family.next_place()) is not None:
            most = runner.limits(place, family.runs, its_workers)
            wanted = family.claim(most.runs, most.settings)
            timed = functools.partial(run, most_seconds=most.seconds)
            yield Task(family.claims(wanted), timed, wanted, runner.learn_pace)


def tasks_for_gpu(families: Sequence[Family], seeds: int) -> Iterator[Task]:
    """Settings share batches only where there are more of them than queues."""
    from thorndike.sweeps.gpu_runner import GpuRunner

    # All are sized now, before any takes memory.
    runners = [GpuRunner(family.cells) for family in families]
    share = seeds * -(-sum(len(family.cells) for family in families) // MOST_QUEUES)
    for runner, family in zip(runners, families, strict=True):
        while wanted := family.claim(min(runner.size.runs, share), runner.size.settings):
            yield Task(family.claims(wanted), runner.run, wanted)
