"""An estimated value, with all that is needed for its interval and for differences."""

from dataclasses import dataclass

import numpy as np
from scipy import special

Interval = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Estimate:
    value: float
    influence: np.ndarray
    """How far each episode of the log moves the value, to first order."""
    extra_variance: float = 0.0
    """Noise that the episodes understate, since a model fits a rare pair's few rows too well."""
    surprise: Interval = (0.0, 0.0)
    """How far down and up the value would move for outcomes that were too rare to be logged."""
    bias: Interval = (0.0, 0.0)
    """How far down and up it may be off however the noise falls."""

    @property
    def variance(self) -> float:
        return float(self.influence @ self.influence) + self.extra_variance

    @property
    def interval(self) -> Interval:
        """At 95%."""
        freedom = max(len(self.influence) // 2 - 1, 1)
        noise = special.stdtrit(freedom, 0.975) * np.sqrt(self.variance)
        below, above = np.hypot(noise, self.surprise) + self.bias
        return float(self.value - below), float(self.value + above)

    @property
    def width(self) -> float:
        return self.interval[1] - self.interval[0]

    def __sub__(self, other: Estimate) -> Estimate:
        """Paired by episode, so that luck which the two share cancels."""
        return Estimate(
            self.value - other.value,
            self.influence - other.influence,
            self.extra_variance + other.extra_variance,
            tuple(np.maximum(self.surprise, other.surprise[::-1])),
            tuple(np.add(self.bias, other.bias[::-1])),
        )
