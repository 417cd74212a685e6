"""Optimal policies for gamma below 1."""

import numpy as np
from numpy import uint64

from thorndike.mdp import answer
from thorndike.mdp.answer import Answer, Effort
from thorndike.mdp.bellman import STOP, Bellman
from thorndike.mdp.linear import Envelope
from thorndike.mdp.rows import Rows, in_blocks, room_for_policy
from thorndike.mdp.sweeps import FOLLOWING_SWEEPS, Sweeper

_PARTIAL_SWEEPS = 20
_MOST_AUTO_SWEEPS = 1000


def solve_discounted(bellman: Bellman, gamma: float, effort: Effort) -> Answer:
    search = Search(bellman, gamma, effort)
    _METHODS[effort.method](search)
    return search.answer()


class Search:
    """Values on their way to the optimum. Only `improve` may say that they have arrived."""

    def __init__(self, bellman: Bellman, gamma: float, effort: Effort) -> None:
        self.bellman, self.gamma, self.effort = bellman, gamma, effort
        self.rows = bellman.rows(gamma)
        self.policy = room_for_policy(self.rows, bellman.first_pair)
        self.values, self.pairs = np.zeros(bellman.size), np.full(bellman.size, STOP)
        self.low = self.high = self.bound = np.inf
        self._ceilings, self._rise, self._last = bellman.reward.copy(), 0.0, np.zeros(bellman.size)

    def improve(self) -> bool:
        """Back up every state greedily, and say whether the error is now within the tolerance.

        With changes from `low` to `high`, the optimum and the greedy policy's value both lie from
        gamma / (1 - gamma) times `low` to that times `high` above the new values (MacQueen, 1966).
        """
        old, rounding = self.values, self.bellman.rounding(self.values)
        self._rise += self.gamma * self.extremes(old - self._last)[1] + 2 * rounding
        self._last, self.values = old.copy(), np.empty_like(old)
        greedy = self.policy, self.pairs, self._ceilings, self._rise
        in_blocks(_improve, len(old), self.rows, self.bellman.first_pair, old, self.values, *greedy)
        self.low, self.high = self.extremes(self.values - old)
        self.effort.record(self.high - self.low)
        rounding = max(rounding, self.bellman.rounding(self.values))
        self.bound = (self.gamma * (self.high - self.low) + 2 * rounding) / (1 - self.gamma)
        return self.bound <= self.effort.tolerance or self.high - self.low <= 4 * rounding

    def extremes(self, changes: np.ndarray) -> tuple[float, float]:
        low, high = float(changes.min()), float(changes.max())
        return (min(low, 0.0), max(high, 0.0)) if self.bellman.can_end else (low, high)

    @property
    def enough(self) -> float:
        """A spread of changes that is small enough for the tolerance."""
        return max(
            0.5 * self.effort.tolerance * (1 - self.gamma), self.bellman.rounding(self.values)
        )

    def answer(self) -> Answer:
        middle = 0.0 if self.low <= 0 <= self.high else (self.low + self.high) / 2
        return Answer(self.pairs, self.values + self.gamma / (1 - self.gamma) * middle, self.bound)

    def follow(self) -> float:
        """Back up the greedy policy once, and return the spread of the changes."""
        old, self.values = self.values, np.empty_like(self.values)
        in_blocks(_follow, len(old), self.policy, old, self.values)
        low, high = self.extremes(self.values - old)
        return high - low


def _improve(
    first: int,
    last: int,
    rows: Rows,
    first_pair: np.ndarray,
    old: np.ndarray,
    new: np.ndarray,
    policy: Rows,
    pairs: np.ndarray,
    ceilings: np.ndarray,
    rise: float,
) -> None:
    """Skips a pair that cannot have caught up since its last backup (Hastings, 1976)."""
    for state in range(first, last):
        chosen = incumbent = pairs[state]
        best = policy.back_up(state, old)
        if incumbent != STOP:
            ceilings[uint64(incumbent)] = best - rise
        elif first_pair[state] < first_pair[state + 1]:  # At first, all values are 0.
            best = -np.inf
            for pair in range(first_pair[state], first_pair[state + 1]):
                if ceilings[pair] > best:
                    best, chosen = ceilings[pair], pair
        for pair in range(first_pair[state], first_pair[state + 1]):
            if ceilings[uint64(pair)] + rise > best and pair != chosen and pair != incumbent:
                q = rows.back_up(pair, old)
                ceilings[uint64(pair)] = q - rise
                if q > best:
                    best, chosen = q, pair
        new[state] = best
        if chosen != incumbent:
            pairs[state] = chosen
            policy.copy_row(state, rows, chosen)


def _follow(first: int, last: int, rows: Rows, old: np.ndarray, new: np.ndarray) -> None:
    for state in range(first, last):
        new[uint64(state)] = rows.back_up(state, old)


def _value_iteration(search: Search) -> None:
    while not search.improve():
        continue


def _policy_iteration(search: Search) -> None:
    solved = set()
    while not search.improve() and (policy := hash(search.pairs.tobytes())) not in solved:
        solved.add(policy)  # A repeat means that rounding is all that is left.
        search.values = search.bellman.chain(search.pairs).solve(search.gamma)


def _modified_policy_iteration(search: Search) -> None:
    while not search.improve():
        for _ in range(_PARTIAL_SWEEPS):
            search.follow()


def _gauss_seidel(search: Search) -> None:
    if not (search.improve() or _sweep_in_place(search, 0, np.inf)):
        _value_iteration(search)


def _sweep_in_place(search: Search, follow: int, most_sweeps: float) -> bool:
    bellman, gamma = search.bellman, search.gamma
    lowest = np.where(search.pairs == STOP, 0.0, min(bellman.best_rewards.min(), 0.0) / (1 - gamma))
    sweeper = Sweeper(bellman, gamma, lowest, search.pairs)
    enough = max(search.enough, 2.0**-52 * abs(lowest.min()))
    while most_sweeps > 0 and (change := sweeper.sweep(enough, follow=follow)) > enough:
        search.effort.record(change)
        most_sweeps -= 1
    search.values = sweeper.result()[0]
    return most_sweeps > 0 and (search.improve() or search.improve())


def _choose_method(search: Search) -> None:
    """Evaluate each policy the cheapest way; where none is cheap, sweep in place."""
    full_sweep, solved, cost = search.bellman.onward.nnz + 20_000, set(), 0.0
    while not search.improve() and (policy := hash(search.pairs.tobytes())) not in solved:
        if cost <= 1000 * full_sweep:
            envelope = Envelope(search.policy)
            cost = envelope.cost
        if cost > 8 * full_sweep and _follow_while_fast(search):
            continue
        if cost > 50 * full_sweep:
            if not _sweep_in_place(search, FOLLOWING_SWEEPS, _MOST_AUTO_SWEEPS):
                _policy_iteration(search)
            return
        solved.add(policy)
        search.values = envelope.solve()


def _follow_while_fast(search: Search) -> bool:
    """Shrink the spread a hundredfold by following one policy. False if it mixes too slowly."""
    spreads = [search.high - search.low]
    while len(spreads) < 2 or spreads[-1] > max(search.enough, 0.01 * spreads[0]):
        spreads.append(search.follow())
        if len(spreads) > 6 and spreads[-1] > 0.6 * spreads[-6]:
            return False
    return True


_METHODS = {
    answer.AUTO: _choose_method,
    answer.VALUE_ITERATION: _value_iteration,
    answer.GAUSS_SEIDEL: _gauss_seidel,
    answer.POLICY_ITERATION: _policy_iteration,
    answer.MODIFIED_POLICY_ITERATION: _modified_policy_iteration,
}
