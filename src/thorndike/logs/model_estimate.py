"""The value of a policy in the model of the held-out episodes, and of the logged behaviour."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thorndike.logs.estimate import Estimate, Interval
from thorndike.logs.fit import Fit, Valuation
from thorndike.logs.log import Log, ratio

_SURPRISES = 3  # What never happened in n trials may still happen 3 times in n.
_LUCK = 2.0  # The standard errors by which rows that chose a policy may flatter it.


@dataclass(frozen=True, eq=False)
class ModelEstimate:
    """A pair that the held-out episodes lack borrows the other rows, and widens the interval."""

    whole: Fit
    held_out: np.ndarray
    """Whether each episode had no part in choosing the policy."""
    chances: np.ndarray

    @property
    def log(self) -> Log:
        return self.whole.log

    @cached_property
    def borrowed(self) -> np.ndarray:
        log = self.log
        return np.asarray(np.bincount(log.pair, self.held_out[log.episode]) == 0)

    @cached_property
    def policy(self) -> Valuation:
        log, whole = self.log, self.whole
        rows = self.held_out[log.episode] | self.borrowed[log.pair]
        fit = whole if rows.all() else Fit(log, rows, whole.gamma)
        return Valuation(fit, self.chances, whole.logged.unknown)

    @cached_property
    def start(self) -> np.ndarray:
        return np.bincount(self.log.starts, minlength=len(self.log.states)) / self.log.episodes

    @cached_property
    def visits(self) -> np.ndarray:
        return self.policy.visits(self.start)

    @cached_property
    def uses(self) -> np.ndarray:
        """The discounted number of times that an episode of the policy takes each pair."""
        return np.asarray(self.visits[self.log.pair_state] * self.chances)

    @cached_property
    def _variances(self) -> np.ndarray:
        return self.whole.variances(self.policy.samples)

    @cached_property
    def noise(self) -> np.ndarray:
        """The variance of each pair's value."""
        return np.asarray(self._variances / self.policy.fit.counts)

    @cached_property
    def _errors(self) -> np.ndarray:
        return np.asarray(self.policy.samples - self.policy.q[self.log.pair])

    def weighted_errors(self, weights: np.ndarray) -> Estimate:
        """The sum over the rows. Its variance is the episodes', or the model's if that is more."""
        sums = self.log.by_episode(weights * self._errors)
        expected = np.bincount(self.log.pair, weights**2) @ self._variances
        return Estimate(float(sums.sum()), sums, max(float(expected - sums @ sums), 0.0))

    @cached_property
    def untried(self) -> float:
        """The discounted chance of taking an action that the log never has in that state."""
        return float(self.visits @ (self.policy.lost * self.log.outcomes.has_actions))

    @cached_property
    def extremes(self) -> Interval:
        """The worst and best that a step was seen to lead to. If all are alike, a unit apart."""
        both = self.policy.targets, self.whole.logged.targets
        low, high = min(t.min() for t in both), max(t.max() for t in both)
        margin = max(abs(low), 1.0) * (high - low <= 1e-9 * abs(low))
        return float(low - margin), float(high + margin)

    @cached_property
    def limits(self) -> Interval:
        """What any policy is worth at least and at most, if rewards stay in the logged range."""
        return self._limits(np.inf)

    def _limits(self, most_steps: float) -> Interval:
        log, gamma = self.log, self.whole.gamma
        steps = min(1 / (1 - gamma) if gamma < 1 else np.inf, most_steps)
        running, final = log.reward[~log.terminated], log.reward[log.terminated]

        def most(sign: int) -> float:
            each, last = (sign * running).max(initial=0), (sign * final).max(initial=0)
            total = (each and each * steps) + last
            return float(min(total, max(each / (1 - gamma), last)) if gamma < 1 else total)

        low, high = min(-most(-1), self.extremes[0]), max(most(1), self.extremes[1])
        return low, high

    @cached_property
    def estimate(self) -> Estimate:
        """The error is the sum of each pair's, times its uses (Mannor and others, 2007)."""
        log, policy, (low, high) = self.log, self.policy, self.extremes
        value, counts = float(self.start @ policy.values), policy.fit.counts
        steps = self.weighted_errors((self.uses / counts)[log.pair] * policy.fit.rows)
        influence = steps.influence + (policy.values[log.starts] - value) / log.episodes
        leverage = _SURPRISES * self.uses / (counts / policy.fit.gaps.stretch + 1)
        surprise = (leverage * (policy.q - low)).max(), (leverage * (high - policy.q)).max()
        return Estimate(value, influence, steps.extra_variance, surprise, self._bias())

    def _bias(self) -> Interval:
        log, policy = self.log, self.policy
        unvisited = self.visits @ ~log.outcomes.has_actions
        is_brief = self.whole.gamma == 1 or log.terminated[log.last_row].all()
        limits = self._limits(log.lengths.max()) if is_brief else self.limits
        below, above = unvisited * _apart(self.extremes, policy.unknown) + self.untried * _apart(
            limits, policy.unknown
        )
        if self.borrowed.any():
            usual = self.whole.logged.visits(self.start)[log.pair_state] * log.behaviour
            favoured = np.maximum(self.uses - usual, 0) * self.borrowed
            below += _LUCK * favoured @ np.sqrt(self.noise)
        return float(below), float(above)

    @cached_property
    def logged(self) -> Estimate:
        """The mean logged return. The model supplies what follows where an episode is cut off."""
        log, logged, gamma = self.log, self.whole.logged, self.whole.gamma
        returns = log.by_episode(gamma**log.step * log.reward)
        gaps, tail = self.whole.gaps, np.zeros(len(log.state))
        tail[log.last_row] = gamma**log.lengths * ~log.terminated[log.last_row]
        returns += log.by_episode(tail * gaps.following(logged.values))
        influence, lost = (returns - returns.mean()) / log.episodes, 0.0
        if tail.any():
            filled = gaps.received(tail) * gaps.luck(logged.values)
            influence += log.by_episode(filled) / log.episodes
            stops = gaps.passed_on(tail)
            visits = logged.visits(
                np.bincount(log.next_state, stops, len(log.states)) / log.episodes
            )
            weights = ratio(visits, log.by_state(log.counts))[log.state]
            influence += log.by_episode(weights * (logged.samples - logged.values[log.state]))
            lost = visits @ logged.lost
        room = _apart(self.extremes, returns.mean())
        surprise, bias = _SURPRISES * room / (log.episodes + 1), lost * room
        return Estimate(float(returns.mean()), influence, 0.0, tuple(surprise), tuple(bias))


def _apart(bounds: Interval, value: float) -> np.ndarray:
    return np.maximum([value - bounds[0], bounds[1] - value], 0.0)
