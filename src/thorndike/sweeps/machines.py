"""What advances runs, alone or in a stack, and the one loop that takes them from mark to mark."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from thorndike.engine.compile import compiled
from thorndike.engine.pinning import Pinned
from thorndike.engine.spaces import Spaces
from thorndike.engine.stacking import Stack
from thorndike.experiments.drivers import new_driver
from thorndike.experiments.faults import blaming
from thorndike.experiments.interaction import LOG_FULL, Interaction
from thorndike.experiments.interrupts import Pace
from thorndike.sweeps import kernels


class Machine(ABC):
    chunk_seconds: float | None = None

    def reaching(self, limits: Iterable[Sequence[int]]) -> Iterator[int]:
        """Yields the number of each (steps, episodes), once every run has reached one of them."""
        pace = Pace(16, self.chunk_seconds)
        for mark, (steps, episodes) in enumerate(limits):
            while taken := self._advance(pace.steps, steps, episodes):
                pace.took(taken)
            yield mark
            pace.restart()

    @abstractmethod
    def _advance(self, most: int, steps: int, episodes: int) -> int:
        """Take at most `most` steps toward these totals. Returns the most that any run took."""


class Alone(Machine):
    """One run, with whatever Python it needs on the way. A fault raises its error."""

    def __init__(self, interaction: Interaction, spaces: Spaces, outside: Any) -> None:
        log: Any = interaction.log
        self.spaces, self.at, self.tally = spaces, interaction.position[0], log.tally[0]
        self._driver = new_driver(interaction, spaces, outside)

    @property
    def interaction(self) -> Interaction:
        return self._driver.interaction

    def _advance(self, most: int, steps: int, episodes: int) -> int:
        before, ended = int(self.at["steps"]), int(self.tally["episodes"])
        if before >= steps or ended >= episodes:
            return 0
        self.tally["wanted"] = episodes
        self._driver.advance(min(most, steps - before), episodes - ended)
        return int(self.at["steps"]) - before


class Together(Machine):
    """The runs of a stack. One with a fault stops there, with a status above LOG_FULL."""

    taken: np.ndarray
    ended: np.ndarray
    statuses: np.ndarray

    def _advance(self, most: int, steps: int, episodes: int) -> int:
        if not ((self.taken < steps) & (self.ended < episodes) & (self.statuses <= LOG_FULL)).any():
            return 0
        before = self.taken.copy()
        self._launch(most, steps, episodes)
        return int((self.taken - before).max())

    @abstractmethod
    def _launch(self, most: int, steps: int, episodes: int) -> None:
        """Advance each run, and bring `taken`, `ended` and `statuses` up to date."""

    @abstractmethod
    def read(self, readings: np.ndarray, policies: np.ndarray) -> None:
        """A machine that gives every run's value may leave out policies that nobody plays."""


class Core(Together):
    def __init__(self, stack: Stack, advance: Callable[..., None] = kernels.advance_each) -> None:
        self._pinned, self._function = Pinned(stack.first), advance
        self._where = self._pinned.address, self._pinned.kind, stack.stride
        run = stack.first.interaction
        at, tally = stack.across(run.position)[:, 0], stack.across(run.log.tally)[:, 0]
        self.taken, self.ended, self.statuses = at["steps"], tally["episodes"], at["status"]

    @cached_property
    def _kernel(self) -> Callable[..., None]:
        return compiled(self._function, *self._where, 1, 1, 1, 1)

    def _launch(self, most: int, steps: int, episodes: int) -> None:
        with blaming(self._pinned.root):
            self._kernel(*self._where, len(self.statuses), most, steps, episodes)

    def read(self, readings: np.ndarray, policies: np.ndarray) -> None:
        arguments = *self._where, readings, policies
        compiled(kernels.read_each, *arguments)(*arguments)
