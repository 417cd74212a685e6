"""Rows that were cut off before their next state was logged."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thorndike.logs.log import Log, ratio


@dataclass(frozen=True, eq=False)
class Gaps:
    """Such a row goes on as its donors do: the used rows of its pair that show where they led.

    Dropping it would keep only the last rows that terminate, and make ends look more common.
    Only used rows are donors, or luck that chose a policy would also score it.
    """

    log: Log
    rows: np.ndarray
    """Whether each row is used."""

    @cached_property
    def _is_donor(self) -> np.ndarray:
        return np.asarray(self.rows & ~self.log.terminated & ~self.log.is_open)

    def _by_donor(self, of_rows: np.ndarray) -> np.ndarray:
        """Each pair's total, divided among its donors."""
        return ratio(np.bincount(self.log.pair, of_rows), self._donors)

    @cached_property
    def _donors(self) -> np.ndarray:
        return np.bincount(self.log.pair, self._is_donor)

    @cached_property
    def _is_filled(self) -> np.ndarray:
        return np.asarray(self.log.is_open & (self._donors > 0)[self.log.pair])

    @cached_property
    def stretch(self) -> np.ndarray:
        """How many rows each donor of a pair stands for."""
        return 1 + self._by_donor(self._is_filled & self.rows)

    def passed_on(self, weights: np.ndarray) -> np.ndarray:
        """Weights of rows, with those of the gaps moved to their donors."""
        moved = weights * self._is_filled
        return np.asarray(weights - moved + self._by_donor(moved)[self.log.pair] * self._is_donor)

    def following(self, values: np.ndarray) -> np.ndarray:
        """The value of each row's next state. For a gap, that is its donors' mean."""
        reached = values[self.log.next_state]
        return np.where(self._is_filled, self._mean(reached), reached)

    def luck(self, values: np.ndarray) -> np.ndarray:
        """How far each row's next state is above that mean."""
        reached = values[self.log.next_state]
        return np.asarray(
            (reached - self._mean(reached)) * ~(self.log.terminated | self.log.is_open)
        )

    def _mean(self, of_rows: np.ndarray) -> np.ndarray:
        return np.asarray(self._by_donor(of_rows * self._is_donor)[self.log.pair])

    def drawn_next_states(self, generator: np.random.Generator) -> np.ndarray:
        """Each row's next state. A gap takes that of one donor."""
        log, donors = self.log, np.flatnonzero(self._is_donor)
        donors, pairs = (
            donors[np.argsort(log.pair[donors], kind="stable")],
            log.pair[self._is_filled],
        )
        first = np.searchsorted(log.pair[donors], pairs)
        drawn = donors[first + generator.integers(self._donors[pairs].astype(int))]
        following = log.next_state.copy()
        following[self._is_filled] = log.next_state[drawn]
        return following
