"""A Markov chain with rewards: what a model becomes under one policy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from thorndike.mdp.graphs import banded_order, components, row_of_entries, steps_to
from thorndike.mdp.linear import Envelope, solve_sparse
from thorndike.mdp.rows import Rows, rows_of

TRANSIENT = -1
_MOST_STEPS_FOR_SPARSE = 1e7
_MOST_ELIMINATION = 1e11


@dataclass(frozen=True, eq=False)
class Chain:
    onward: sparse.csr_array
    reward: np.ndarray
    ends: np.ndarray

    def rows(self, gamma: float) -> Rows:
        return rows_of(self.onward, self.reward, gamma)

    def solve(self, gamma: float) -> np.ndarray:
        """The value of each state. At gamma 1 every state must lead to an end."""
        envelope, size = Envelope(self.rows(gamma)), len(self.reward)
        if envelope.cost <= 1e8 + 1000 * self.onward.nnz:
            return envelope.solve()
        system = sparse.eye_array(size, format="csr") - gamma * self.onward
        if (
            1 - gamma
        ) * _MOST_STEPS_FOR_SPARSE < 1:  # A sparse solver's error grows with the steps.
            steps = solve_sparse(system, np.ones(size))
            if not 0.99 < steps.min() <= steps.max() < _MOST_STEPS_FOR_SPARSE:
                return self._eliminated(gamma)[0]
        return solve_sparse(system, self.reward)

    def _eliminated(self, gamma: float) -> tuple[np.ndarray, float]:
        """The values and their relative error. They are NaN where that would take minutes."""
        order, values = banded_order(self.onward), np.full(len(self.reward), np.nan)
        envelope = Envelope(rows_of(self.onward[order][:, order], self.reward[order], gamma))
        if envelope.cost <= _MOST_ELIMINATION:
            values[order] = envelope.solve()
        return values, (envelope.cost + self.onward.nnz) * 2.0**-51

    def error_of_totals(self, values: np.ndarray) -> float:
        """A bound on the error of `values`, which came from `solve(1.0)`."""
        scale = np.abs(values).max()
        rounding = (np.diff(self.onward.indptr).max() + 4) * 2.0**-51 * scale
        residual = np.abs(self.reward + self.onward @ values - values).max() + rounding
        bound = 2 * residual * self.earning(np.ones(len(values))).solve(1.0).max()
        if not bound <= 1e-9 * scale:
            exact, precision = self._eliminated(1.0)
            sizes = self.earning(np.abs(self.reward))._eliminated(1.0)[0]
            bound = np.fmin(bound, np.abs(exact - values).max() + precision * sizes.max())
        return float(bound)

    def earning(self, reward: np.ndarray) -> Chain:
        return Chain(self.onward, reward, self.ends)

    def stopped(self, where: np.ndarray, worth: np.ndarray | float = 0.0) -> Chain:
        """This chain, ending in the marked states with `worth`."""
        onward = sparse.csr_array(sparse.diags_array((~where).astype(float)) @ self.onward)
        onward.eliminate_zeros()
        return Chain(onward, np.where(where, worth, self.reward), self.ends | where)

    def reaches(self, targets: np.ndarray) -> np.ndarray:
        reaching: np.ndarray = np.isfinite(steps_to(self.onward, targets))
        return reaching

    @cached_property
    def classes(self) -> np.ndarray:
        """For a state in a class that is never left, the first state of it. Else TRANSIENT."""
        labels, rows = components(self.onward), row_of_entries(self.onward)
        is_open = np.zeros(labels.max() + 1, bool)
        is_open[labels[rows[labels[rows] != labels[self.onward.indices]]]] = True
        is_open[labels[self.ends]] = True
        return np.where(is_open[labels], TRANSIENT, np.unique(labels, return_index=True)[1][labels])

    @cached_property
    def recurrent_average(self) -> tuple[np.ndarray, np.ndarray]:
        """Gain, and value relative to the first state of the class.

        Both are 0 outside the classes.
        """
        gain, bias = np.zeros((2, len(self.reward)))
        if len(states := np.flatnonzero(self.classes != TRANSIENT)):
            size, heads = len(states), np.searchsorted(states, self.classes[states])
            is_head = heads == np.arange(size)
            # A class's first value is 0, which frees its column of g + (I - P) h = r for the gain.
            system = (sparse.eye_array(size) - self.onward[states][:, states]) * ~is_head
            system = system + sparse.csr_array(
                (np.ones(size), (np.arange(size), heads)), (size, size)
            )
            solution = solve_sparse(sparse.csr_array(system), self.reward[states])
            gain[states], bias[states] = solution[heads], solution * ~is_head
        return gain, bias

    def average(self) -> tuple[np.ndarray, np.ndarray]:
        """The long-run reward a step from each state, and the relative values."""
        gain, bias = self.recurrent_average
        recurrent = self.classes != TRANSIENT
        if recurrent.all():
            return gain, bias
        passing, limits = (
            self.stopped(recurrent),
            np.append(gain[recurrent], [0.0] if self.ends.any() else []),
        )
        if np.ptp(limits) == 0:
            gain = np.full(len(gain), limits[0])
        else:
            gain = passing.earning(gain).solve(1.0)
        return gain, passing.earning(np.where(recurrent, bias, self.reward - gain)).solve(1.0)

    def totals(self) -> np.ndarray:
        """Undiscounted values: infinite where rewards go on for ever, and NaN if they have no
        limit, or if the end is more steps away than floating point can count.
        """
        recurrent = self.classes != TRANSIENT
        passing = self.stopped(recurrent)
        values = passing.solve(1.0)
        if (~recurrent & (self.reward == 0)).any():  # Else such a wait overflows the values too.
            steps = passing.earning(np.ones(len(values))).solve(1.0)
            values[np.isfinite(values) & ~np.isfinite(steps)] = np.nan
        if (restless := recurrent & (self.reward != 0)).any():
            gain, noise = self.recurrent_average[0], 1e-12 * np.abs(self.reward).max()
            rises, falls = self.reaches(gain > noise), self.reaches(gain < -noise)
            values[rises], values[falls] = np.inf, -np.inf
            values[(rises & falls) | self.reaches(restless & (np.abs(gain) <= noise))] = np.nan
        return values
