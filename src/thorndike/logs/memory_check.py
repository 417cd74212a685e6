"""Whether what follows a state also depends on how it was reached, which the model denies."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from thorndike.logs.estimate import Estimate
from thorndike.logs.log import ratio
from thorndike.logs.model_estimate import ModelEstimate

_FEWEST_EFFECTIVE_ROWS = 30
_MOST_STEPS = 8
_CONFLICT = 3.5
_UNCORRECTED = 0.5  # The allowance for what the steps before those add, as a share of theirs.


def conflicting_estimates(model: ModelEstimate, ratios: np.ndarray) -> list[Estimate]:
    """The model's estimate plus its errors after 1, 2, ... steps, where those are not chance.

    Weighting only the last few steps works where no whole episode resembles the policy.
    """
    found, estimate, rounding = [], model.estimate, 1e-9 * np.abs(model.extremes).max()
    for weights in _recent_weights(model, ratios * model.held_out[model.log.episode]):
        errors = model.weighted_errors(weights)
        if abs(errors.value) > _CONFLICT * np.sqrt(errors.variance) + rounding:
            more = _UNCORRECTED * np.maximum([-errors.value, errors.value], 0)
            found.append(
                replace(
                    estimate,
                    value=estimate.value + errors.value,
                    extra_variance=estimate.extra_variance + errors.variance,
                    bias=tuple(more + estimate.bias),
                )
            )
    return found


def _recent_weights(model: ModelEstimate, ratios: np.ndarray) -> Iterator[np.ndarray]:
    """The model says how often a state is reached, and the ratios weight the steps from there."""
    log, gamma = model.log, model.whole.gamma
    rows = np.bincount(log.state, model.held_out[log.episode], len(log.states))
    weights, first = ratio(model.visits, rows)[log.state] * ratios, log.first_row[:-1]
    for _ in range(min(_MOST_STEPS, log.lengths.max())):
        weights = gamma * np.roll(weights, 1) * ratios
        weights[first] = ratios[first] / max(model.held_out.sum(), 1)
        if weights.sum() ** 2 <= _FEWEST_EFFECTIVE_ROWS * (weights @ weights):
            return
        yield weights
