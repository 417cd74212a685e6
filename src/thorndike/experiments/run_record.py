"""The facts that make up a run, live or loaded."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from thorndike.engine.names import Names
from thorndike.experiments.scores import Exact, ScoreSource


@dataclass(frozen=True)
class Summary:
    problem: str
    agent: str
    gamma: float
    seed: int
    steps: int
    time_limit: int | None
    stopped: str
    """By "steps", "episodes", "tolerance", or "interrupted"."""
    tolerance: float | None
    rewards_seen: int
    can_end: bool | None
    costs: bool
    notes: list[str]


@dataclass(frozen=True)
class Checkpoint:
    """All that is needed to go on, besides the problem."""

    record: dict[str, Any]
    arrays: dict[str, np.ndarray]


@dataclass(frozen=True, eq=False, repr=False)
class RunRecord:
    summary: Summary
    states: Names
    actions: Names
    q: np.ndarray
    """States by actions. Illegal actions are -inf."""
    visits: np.ndarray
    episode_log: np.ndarray
    policy_steps: np.ndarray
    policies: np.ndarray
    """The greedy policy after each of `policy_steps`. The last is the final one."""
    checkpoint: Checkpoint
    source: ScoreSource

    @property
    def steps(self) -> int:
        return self.summary.steps

    @property
    def episodes(self) -> int:
        return len(self.episode_log)

    @property
    def returns(self) -> np.ndarray:
        """The total reward of each finished episode, undiscounted and with exploration."""
        return self.episode_log["total"]

    @property
    def lengths(self) -> np.ndarray:
        return self.episode_log["length"].astype(np.int64)

    @property
    def sign(self) -> float:
        return -1.0 if self.summary.costs else 1.0

    @cached_property
    def exact(self) -> Exact | None:
        return self.source.exact(self.policies)

    @property
    def shares(self) -> np.ndarray | None:
        """How far each kept policy has come: 0 for the baseline, 1 for the optimum."""
        exact = self.exact
        if not exact or exact.optimal is None:
            return None
        return share_of_way(exact.curve, exact.baseline, exact.optimal)


def share_of_way(values: np.ndarray, baseline: float, optimal: float) -> np.ndarray:
    """Where no baseline is worse than the optimum by a finite amount, the optimum's size is the
    scale.
    """
    span = optimal - baseline
    if not 1e-6 * abs(optimal) < span < np.inf:
        span = abs(optimal) or 1.0
    shares = 1.0 - (optimal - np.where(np.isnan(values), -np.inf, values)) / span
    return np.where(shares < 1.0, shares, 1.0)
