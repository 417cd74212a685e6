"""The model that some rows of a log imply, and what a policy is worth in it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from thorndike.logs.gaps import Gaps
from thorndike.logs.log import Log, ratio
from thorndike.mdp.bellman import Bellman
from thorndike.mdp.chain import TRANSIENT, Chain
from thorndike.mdp.linear import solve_sparse


@dataclass(frozen=True, eq=False)
class Fit:
    """Outcomes are as likely as they were frequent. Pairs keep their numbers in the whole log."""

    log: Log
    rows: np.ndarray
    """Whether each row is used."""
    gamma: float

    @cached_property
    def counts(self) -> np.ndarray:
        return self._total(1.0)

    @cached_property
    def behaviour(self) -> np.ndarray:
        return self.log.shares(self.counts)

    @cached_property
    def gaps(self) -> Gaps:
        return Gaps(self.log, self.rows)

    @cached_property
    def bellman(self) -> Bellman:
        log, weights = self.log, self.gaps.passed_on(1.0 * self.rows)
        going_on = weights > 0
        moves = log.pair[going_on], log.next_state[going_on].astype(np.int32)
        shape = len(self.counts) + 1, len(log.states)
        onward = sparse.csr_array((weights[going_on] / self.counts[moves[0]], moves), shape)
        ends = (self._total(log.terminated) > 0) | (self.counts == 0)
        reward = np.append(self.mean(log.reward), 0.0)
        return Bellman(log.outcomes.first_pair, onward, reward, np.append(ends, True))

    def _total(self, of_rows: np.ndarray | float) -> np.ndarray:
        return np.bincount(self.log.pair, self.rows * of_rows, len(self.log.counts))

    def mean(self, of_rows: np.ndarray) -> np.ndarray:
        return ratio(self._total(of_rows), self.counts)

    def targets(self, values: np.ndarray) -> np.ndarray:
        """r + gamma V(s') for every row of the log."""
        return np.asarray(self.log.reward + self.gaps.following(self.gamma * values))

    def samples(self, values: np.ndarray) -> np.ndarray:
        """Targets with all their noise: a row's luck also counts for the gaps that it fills."""
        if not self.log.is_open.any():
            return self.targets(values)
        others = (self.gaps.stretch - 1)[self.log.pair]
        return np.asarray(self.targets(values) + others * self.gaps.luck(self.gamma * values))

    def variances(self, targets: np.ndarray) -> np.ndarray:
        """Of each pair's targets.

        One typical deviation is added, as a few rows may agree by luck.
        """
        squares = self._total((targets - self.mean(targets)[self.log.pair]) ** 2)
        repeats = np.maximum(self.counts - 1, 0).sum()
        typical = squares.sum() / repeats if repeats else targets[self.rows].var()
        return np.asarray((squares + typical * self.gaps.stretch**2) / np.maximum(self.counts, 1))

    @cached_property
    def logged(self) -> Valuation:
        """The logged behaviour. Where the log stops, it is worth its own average over the rows."""
        blank = Valuation(self, self.behaviour, 0.0)
        if not blank.lost.any():
            return blank
        weights = self.log.by_state(self.counts) / self.counts.sum()
        known = 1 - weights @ blank.chain.earning(blank.lost).solve(self.gamma)
        average = weights @ blank.values / known if known > 1e-9 else 0.0
        return Valuation(self, self.behaviour, float(average))


@dataclass(frozen=True, eq=False)
class Valuation:
    """A policy in a fitted model. Its chances add up to less than 1 where the model is silent."""

    fit: Fit
    chances: np.ndarray
    unknown: float
    """The value of whatever follows where the model is silent."""

    @cached_property
    def _unstopped(self) -> tuple[Chain, np.ndarray]:
        chain = self.fit.bellman.mixed_chain(self.chances)
        missing = 1 - self.fit.log.by_state(self.chances)
        missing[missing < 1e-9] = 0.0
        return Chain(chain.onward, chain.reward, chain.ends | (missing > 0)), missing

    @cached_property
    def endless(self) -> np.ndarray:
        """The states in which an undiscounted total has no end."""
        chain = self._unstopped[0]
        if self.fit.gamma < 1:
            return np.zeros(len(chain.reward), bool)
        loops = chain.classes != TRANSIENT
        return np.asarray(
            loops & np.isin(chain.classes, chain.classes[loops & (chain.reward != 0)])
        )

    @cached_property
    def chain(self) -> Chain:
        chain = self._unstopped[0]
        return chain if self.fit.gamma < 1 else chain.stopped(chain.classes != TRANSIENT)

    @cached_property
    def lost(self) -> np.ndarray:
        """In each state, the chance that the model cannot follow the policy further."""
        return np.where(self.endless, 1.0, self._unstopped[1])

    @cached_property
    def values(self) -> np.ndarray:
        reward = self.chain.reward + self.lost * self.unknown
        return self.chain.earning(reward).solve(self.fit.gamma)

    @cached_property
    def q(self) -> np.ndarray:
        return self.fit.bellman.q_values(self.values, self.fit.gamma)[:-1]

    @cached_property
    def targets(self) -> np.ndarray:
        return self.fit.targets(self.values)

    @cached_property
    def samples(self) -> np.ndarray:
        return self.fit.samples(self.values)

    def visits(self, start: np.ndarray) -> np.ndarray:
        """The discounted number of visits to each state, from these weights on the first."""
        size = len(start)
        system = sparse.eye_array(size, format="csr") - self.fit.gamma * self.chain.onward.T
        even = np.full(size, 1 / size)  # Krylov methods break down on a few starts alone.
        visits = solve_sparse(system, start + even) - solve_sparse(system, even)
        return np.where(visits > 1e-12, visits, 0.0)
