"""Tells values that have diverged from values that are only large."""

import math
from typing import NamedTuple

import numpy as np

from thorndike.engine.contracts import Step
from thorndike.engine.parts import part

MARGIN = 100.0
_LEAST_START = 10.0  # Room for exploration bonuses, which are not among the rewards.
_STEPS_BETWEEN_SAMPLES = 31
_TALLY = np.dtype([("steps", "i8"), ("time", "f8"), ("reward", "f8"), ("value", "f8")])


@part
class Watch(NamedTuple):
    """No true value is above the first one plus the largest reward at every step of the horizon.

    Values that are `MARGIN` times that have diverged, long before they overflow.
    """

    tally: np.ndarray
    start: float
    gamma: float

    def is_due(self, step: Step) -> bool:
        """Count `step`, and say whether its value is wanted as a sample."""
        tally = self.tally[0]
        tally["steps"] += 1
        tally["time"] += step.duration
        tally["reward"] = max(tally["reward"], abs(step.reward))
        return bool(tally["steps"] % _STEPS_BETWEEN_SAMPLES == 0)

    def record(self, value: float) -> None:
        """A peak fades, so that a learner may recover from a wild start."""
        self.tally[0]["value"] = max(abs(value), 0.9 * self.tally[0]["value"])

    def is_calm(self) -> bool:
        steps, time, reward, value = self.tally[0].item()
        forgetting = (1.0 - self.gamma) * min(time / max(steps, 1), 1.0)
        horizon = min(steps, 1.0 / forgetting if forgetting else math.inf)
        return bool(value <= MARGIN * (max(self.start, _LEAST_START) + reward * horizon))


def new_watch(start: float | str) -> Watch:
    return Watch(np.zeros(1, _TALLY), 0.0 if isinstance(start, str) else abs(float(start)), 1.0)
