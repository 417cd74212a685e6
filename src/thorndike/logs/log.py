"""A log of decisions: one row a step, in the order of their episodes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from thorndike.engine.names import Names
from thorndike.mdp.outcomes import Outcomes, grouped

FEWEST_EPISODES = 30
_LONG_EPISODE = 200
_PIECES = 400


@dataclass(frozen=True, eq=False, repr=False)
class Log:
    """States and actions are numbers. A pair is a state and action that some row has."""

    states: Names
    actions: Names
    state: np.ndarray
    action: np.ndarray
    reward: np.ndarray
    next_state: np.ndarray
    terminated: np.ndarray
    first_row: np.ndarray
    """Episode e has the rows `first_row[e]:first_row[e + 1]`."""
    probability: np.ndarray | None = None
    """The chance that the logged action had, where that was logged too."""
    costs: bool = False
    """Whether `reward` holds negated costs, and results are to be reported as costs."""
    notes: tuple[str, ...] = ()
    """What had to be inferred, for the user to check."""
    unlogged: int = -1
    """The next state of rows that were cut off before it was logged."""
    hides_ends: bool = False
    """Whether some of those rows may have terminated, just as their time ran out."""

    @property
    def episodes(self) -> int:
        return len(self.first_row) - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.first_row)

    @property
    def last_row(self) -> np.ndarray:
        return np.asarray(self.first_row[1:] - 1)

    @property
    def starts(self) -> np.ndarray:
        return np.asarray(self.state[self.first_row[:-1]])

    @cached_property
    def is_open(self) -> np.ndarray:
        return np.asarray(self.next_state == self.unlogged)

    @cached_property
    def episode(self) -> np.ndarray:
        return np.repeat(np.arange(self.episodes), self.lengths)

    @cached_property
    def step(self) -> np.ndarray:
        return np.asarray(np.arange(len(self.state)) - self.first_row[self.episode])

    @cached_property
    def _grouped(self) -> tuple[Outcomes, np.ndarray]:
        columns = self.next_state, np.ones(len(self.state)), self.reward, self.terminated
        return grouped(self.states, self.actions, self.state, self.action, *columns)

    @property
    def outcomes(self) -> Outcomes:
        """The rows by pair, each with a weight of 1."""
        return self._grouped[0]

    @cached_property
    def counts(self) -> np.ndarray:
        return np.diff(self.outcomes.first_outcome)

    @cached_property
    def pair(self) -> np.ndarray:
        """The pair of each row."""
        pair = np.empty(len(self.state), np.int32)
        pair[self._grouped[1]] = np.repeat(np.arange(len(self.counts)), self.counts)
        return pair

    @cached_property
    def pair_state(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.states)), np.diff(self.outcomes.first_pair))

    @cached_property
    def behaviour(self) -> np.ndarray:
        return self.shares(self.counts)

    def by_state(self, of_pairs: np.ndarray) -> np.ndarray:
        return np.bincount(self.pair_state, of_pairs, len(self.states))

    def by_episode(self, of_rows: np.ndarray) -> np.ndarray:
        return np.add.reduceat(of_rows, self.first_row[:-1])

    def shares(self, of_pairs: np.ndarray) -> np.ndarray:
        """Each pair's share of its state's total, or 0 where that is 0."""
        return ratio(of_pairs, self.by_state(of_pairs)[self.pair_state])

    def departures(self, chances: np.ndarray) -> np.ndarray:
        """In each state, the chance that a policy moves away from the logged actions."""
        moved = self.by_state(np.maximum(self.behaviour - chances, 0))
        return np.where(moved > 1e-9, moved, 0.0)

    def in_pieces(self) -> Self:
        """A few long runs as many that are cut off, so that some can be held out."""
        if self.episodes >= FEWEST_EPISODES or self.lengths.mean() < _LONG_EPISODE:
            return self
        length = max(10, len(self.state) // _PIECES)
        first_row = np.append(np.flatnonzero(self.step % length == 0), len(self.state))
        note = (
            f"The log has few episodes, and long ones, so they were cut into pieces of {length:,} "
            "steps. Values are averages over the states in which those pieces start."
        )
        return replace(self, first_row=first_row, notes=(*self.notes, note))


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """`top / bottom`, and 0 where `bottom` is 0."""
    return np.asarray(np.divide(top, bottom, out=np.zeros(len(top)), where=bottom != 0))
