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
    def _may_donate(self) -> np.ndarray:
        return np.asarray(~self.log.is_open & (~self.log.terminated | self.log.hides_ends))

    @cached_property
    def _is_donor(self) -> np.ndarray:
        return np.asarray(self.rows & self._may_donate)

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
        return np.asarray(1 + self._by_donor(self._is_filled & self.rows))

    def received(self, weights: np.ndarray) -> np.ndarray:
        """Each donor's share of the weights of its pair's gaps."""
        return np.asarray(self._by_donor(weights * self._is_filled)[self.log.pair] * self._is_donor)

    def passed_on(self, weights: np.ndarray) -> np.ndarray:
        """Weights of the rows that go on, with those of the gaps moved to their donors."""
        kept = weights * ~self._is_filled
        return np.asarray((kept + self.received(weights)) * ~self.log.terminated)

    def following(self, values: np.ndarray) -> np.ndarray:
        """The value of what follows each row. For a gap, that is its donors' mean."""
        reached, mean = self._reached(values)
        return np.where(self._is_filled, mean, reached)

    def luck(self, values: np.ndarray) -> np.ndarray:
        """How far what follows each row is above that mean, for rows of the kind that donate."""
        reached, mean = self._reached(values)
        return np.asarray((reached - mean) * self._may_donate)

    def _reached(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        reached = values[self.log.next_state] * ~self.log.terminated
        return reached, self._by_donor(reached * self._is_donor)[self.log.pair]

    def stand_ins(self, generator: np.random.Generator) -> np.ndarray:
        """For each row, one that shows what follows: itself, or for a gap a random donor."""
        pair, donors = self.log.pair, np.flatnonzero(self._is_donor)
        donors, wanted = donors[np.argsort(pair[donors], kind="stable")], pair[self._is_filled]
        first, rows = np.searchsorted(pair[donors], wanted), np.arange(len(pair))
        rows[self._is_filled] = donors[first + generator.integers(self._donors[wanted].astype(int))]
        return rows
