"""Estimates that weight held-out episodes by how likely the policy was to act as they did.

Unlike the model, they stay right where the state does not determine what follows.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thorndike.logs.estimate import Estimate
from thorndike.logs.log import Log
from thorndike.logs.model_estimate import ModelEstimate

_RARE_STATE = 30
_NEGLIGIBLE_DISCOUNT = 0.05


@dataclass(frozen=True, eq=False)
class Weighting:
    model: ModelEstimate

    @property
    def log(self) -> Log:
        return self.model.log

    @cached_property
    def ratios(self) -> np.ndarray:
        """For each row: how many times likelier the policy is to take its action."""
        log, chances = self.log, self.model.chances
        if log.probability is None:
            return np.asarray((chances / log.behaviour)[log.pair])
        # Frequencies copied from a few rows favour those very rows over their true chances.
        is_copy = (log.by_state(log.counts) < _RARE_STATE) & (log.departures(chances) == 0)
        return np.where(is_copy[log.state], 1.0, chances[log.pair] / log.probability)

    @cached_property
    def _log_weights(self) -> np.ndarray:
        """The logarithm of the product of an episode's ratios so far. Products overflow."""
        ratios = self.ratios * self.model.held_out[self.log.episode]
        is_zero = ratios == 0
        sums, zeros = (self._so_far(terms) for terms in (np.log(ratios + is_zero), is_zero))
        return np.where(zeros > 0, -np.inf, sums)

    def _so_far(self, terms: np.ndarray) -> np.ndarray:
        totals = np.cumsum(terms)
        return np.asarray(totals - (totals - terms)[self.log.first_row[:-1]][self.log.episode])

    @cached_property
    def _weights(self) -> np.ndarray:
        """Discounted shares of the weight at each step. Ended episodes keep their last."""
        log, rows = self.log, np.flatnonzero(self._log_weights > -np.inf)
        steps, logs = log.step[rows], self._log_weights[rows]
        running, ended = np.full((2, log.lengths.max() + 1), -np.inf)
        np.logaddexp.at(running, steps, logs)
        np.logaddexp.at(ended, log.lengths, self._log_weights[log.last_row])
        totals = np.logaddexp(running, np.logaddexp.accumulate(ended))
        weights = np.zeros(len(log.state))
        weights[rows] = np.exp(logs - totals[steps]) * self.model.whole.gamma**steps
        return weights

    @cached_property
    def _last_counted(self) -> np.ndarray:
        """Each episode's last row, or the last to which the discount leaves any real say."""
        log, gamma = self.log, self.model.whole.gamma
        steps = np.count_nonzero(gamma ** np.arange(log.lengths.max()) >= _NEGLIGIBLE_DISCOUNT)
        return np.asarray(np.minimum(log.last_row, log.first_row[:-1] + steps - 1))

    @cached_property
    def _episode_weights(self) -> np.ndarray:
        """They add up to 1, unless the policy would have made none of the episodes."""
        logs = self._log_weights[self._last_counted]
        total = np.logaddexp.reduce(logs)
        return np.asarray(np.exp(logs - total) if total > -np.inf else np.zeros(len(logs)))

    @property
    def effective_episodes(self) -> float:
        """Kish's effective sample size."""
        weights = self._episode_weights
        return float(1 / (weights @ weights)) if weights.any() else 0.0

    @cached_property
    def importance_sampling(self) -> float | None:
        """The weighted mean return. The model supplies what follows the last counted row."""
        if not self.effective_episodes:
            return None
        log, last = self.log, self._last_counted
        earned = log.reward * (np.arange(len(log.state)) < last[log.episode])
        earned[last] = self.model.policy.targets[last]
        return float(
            self._episode_weights @ log.by_episode(self.model.whole.gamma**log.step * earned)
        )

    @cached_property
    def doubly_robust(self) -> Estimate:
        """The model's value, plus its weighted errors (Thomas and Brunskill, 2016)."""
        errors = self.model.weighted_errors(self._weights)
        first = self.model.policy.values[self.log.starts]
        influence = errors.influence + (first - first.mean()) / len(first)
        return Estimate(float(first.mean() + errors.value), influence, errors.extra_variance)
