"""What every solver is asked, and what it returns."""

from dataclasses import dataclass, field

import numpy as np

from thorndike.errors import InputError

DEFAULT_TOLERANCE = 1e-6
AUTO = "auto"
VALUE_ITERATION = "value-iteration"
GAUSS_SEIDEL = "gauss-seidel"
POLICY_ITERATION = "policy-iteration"
MODIFIED_POLICY_ITERATION = "modified-policy-iteration"
METHODS = AUTO, VALUE_ITERATION, GAUSS_SEIDEL, POLICY_ITERATION, MODIFIED_POLICY_ITERATION


@dataclass
class Effort:
    """How to solve, and the record of each iteration so far."""

    method: str = AUTO
    tolerance: float = DEFAULT_TOLERANCE
    max_iterations: int = 1_000_000
    history: list[float] = field(default_factory=list)
    """The range of the changes in value, at each iteration."""

    def record(self, change: float) -> None:
        if not np.isfinite(change):
            raise InputError(
                "The values are too large for floating point. "
                "Scale the rewards down, or lower gamma."
            )
        if len(self.history) >= self.max_iterations:
            raise InputError(
                f"The method {self.method!r} had not converged after {self.max_iterations:,} "
                f"iterations: values still change by {change:.3g}. Raise max_iterations, or use "
                f"{'a larger tolerance' if self.method == AUTO else 'the default method'}."
            )
        self.history.append(float(change))


@dataclass(frozen=True, eq=False)
class Answer:
    pairs: np.ndarray
    values: np.ndarray
    error_bound: float
    gains: np.ndarray | None = None
    schedule: np.ndarray | None = None
    """For a horizon: the place of the best pair among its state's, by step and state."""
    next_values: np.ndarray | None = None
    """For a horizon: the values after the first step."""

    @property
    def achieved(self) -> np.ndarray:
        """The criterion in each state."""
        return self.values if self.gains is None else self.gains

    @property
    def is_useless(self) -> bool:
        """Whether the bound leaves fewer than four sure digits."""
        scale = np.abs(self.achieved).max()
        return not (np.isfinite(scale) and self.error_bound <= max(DEFAULT_TOLERANCE, 1e-4 * scale))


class UnboundedError(InputError):
    """Total reward is not a finite number in some states."""

    def __init__(self, why: str, states: np.ndarray) -> None:
        super().__init__(why)
        self.states = states
