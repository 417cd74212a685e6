"""How good a run's greedy policies are, worked out exactly from the problem's model."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from thorndike.mdp.criterion import Criterion, at_start
from thorndike.mdp.scoring import Scorer
from thorndike.problems.problem import Panel, Problem


@dataclass(frozen=True)
class Exact:
    """Values are rewards at the run's gamma, with no time limit."""

    optimal: float | None
    """None if total reward is unbounded."""
    baseline: float
    """The better of a random policy and the best constant action."""
    optimal_cut_off: float | None
    """The share of the best policy's episodes that the time limit would cut off."""
    path: list[int]
    curve: np.ndarray
    """The value of each kept policy from the start."""
    values: np.ndarray
    """The value of the last policy in each state."""


class ScoreSource(Protocol):
    """Scores are computed when they are first read, as a large model takes seconds."""

    @property
    def panels(self) -> tuple[Panel, ...]: ...

    def start_value(self, policy: np.ndarray) -> float | None: ...

    def optimal_value(self) -> float | None: ...

    def exact(self, policies: np.ndarray) -> Exact | None: ...


@dataclass(frozen=True)
class SavedScores:
    panels: tuple[Panel, ...]
    saved: Exact | None

    def start_value(self, policy: np.ndarray) -> float | None:
        return float(self.saved.curve[-1]) if self.saved else None

    def optimal_value(self) -> float | None:
        return self.saved.optimal if self.saved else None

    def exact(self, policies: np.ndarray) -> Exact | None:
        return self.saved


class ModelScores:
    def __init__(self, problem: Problem, gamma: float) -> None:
        self._problem, self._gamma = problem, gamma

    @cached_property
    def _scorer(self) -> Scorer | None:
        model = self._problem.model
        return Scorer(model, Criterion(self._gamma)) if model else None

    @cached_property
    def _seen(self) -> np.ndarray:
        """For each of the model's states, the state that learners see."""
        return self._problem.in_model(np.arange(self._problem.spaces.num_states))

    @cached_property
    def panels(self) -> tuple[Panel, ...]:
        return tuple(
            replace(panel, states=np.where(panel.states < 0, -1, self._seen[panel.states]))
            for panel in self._problem.panels
        )

    def start_value(self, policy: np.ndarray) -> float | None:
        return self._scorer.start_value(policy[self._seen]) if self._scorer else None

    def optimal_value(self) -> float | None:
        return self._scorer.optimal_value if self._scorer else None

    def exact(self, policies: np.ndarray) -> Exact | None:
        if not (scorer := self._scorer):
            return None
        curve, seen, limit = [], self._seen, self._problem.time_limit
        for number, policy in enumerate(policies):
            if not (number and np.array_equal(policy, policies[number - 1])):
                model_values = scorer.values(policy[seen])
            curve.append(at_start(scorer.model, model_values))
        values = np.full(policies.shape[1], np.nan)
        values[seen[::-1]] = model_values[::-1]
        path = seen[scorer.likeliest_path(policies[-1][seen])].tolist()
        cut_off = (
            scorer.optimal_cut_off(limit) if limit and self._problem.can_end is not False else None
        )
        return Exact(
            scorer.optimal_value, scorer.baseline_value, cut_off, path, np.array(curve), values
        )
