"""How good a run is: worked out exactly from the problem's model, or else by playing."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from thorndike.agents.agent import Agent
from thorndike.agents.catalog import parse
from thorndike.agents.fixed_policies import policy_chances
from thorndike.agents.predictor import PredictionAgent
from thorndike.engine.spaces import Spaces
from thorndike.errors import InputError
from thorndike.experiments.greedy import play_greedily
from thorndike.mdp.chain import Chain
from thorndike.mdp.graphs import steps_to
from thorndike.mdp.scoring import Scorer
from thorndike.problems.problem import Panel, Problem
from thorndike.values.contract import Values


@dataclass(frozen=True)
class Exact:
    """Values are rewards by the agent's criterion, with no time limit."""

    curve: np.ndarray
    """By snapshot: the policy's value from the start, or a predictor's root mean square error."""
    values: np.ndarray
    """The value in each state of the last policy, or of the predicted one."""
    optimal: float | None = None
    """None for a predictor, and if total reward is unbounded."""
    baseline: float = -np.inf
    """The better of a random policy and the best constant action."""
    optimal_cut_off: float | None = None
    """The share of the best policy's episodes that the time limit would cut off."""
    path: list[int] | None = None


class ScoreSource(Protocol):
    """Scores are computed when they are first read, as a large model takes seconds."""

    @property
    def panels(self) -> tuple[Panel, ...]: ...

    def agent_in(self, spaces: Spaces) -> tuple[Agent, Spaces]:
        """The run's agent, and the best account of its spaces, given a plain one."""

    def start_value(self, policy: np.ndarray) -> float | None: ...

    def optimal_value(self) -> float | None: ...

    def exact(self, snapshots: np.ndarray) -> Exact | None: ...

    def play(
        self, values_for: Callable[[Spaces], Values], episodes: int, seed: int
    ) -> np.ndarray: ...


@dataclass(frozen=True)
class SavedScores:
    panels: tuple[Panel, ...]
    saved: Exact | None
    agent: str

    def agent_in(self, spaces: Spaces) -> tuple[Agent, Spaces]:
        return written_agent(self.agent), spaces

    def start_value(self, policy: np.ndarray) -> float | None:
        return float(self.saved.curve[-1]) if self.saved else None

    def optimal_value(self) -> float | None:
        return self.saved.optimal if self.saved else None

    def exact(self, snapshots: np.ndarray) -> Exact | None:
        return self.saved

    def play(self, values_for: Callable[[Spaces], Values], episodes: int, seed: int) -> np.ndarray:
        raise InputError(
            "A saved run does not hold its problem. Get it back with td.train(problem, resume=...)."
        )


def written_agent(text: str) -> Agent:
    try:
        if isinstance(agent := parse(text), Agent):
            return agent
    except InputError:
        pass
    raise InputError(
        f"The saved run's agent holds your own code or data. Give it again, with resume: {text}."
    )


class LiveScores:
    def __init__(self, problem: Problem, agent: Agent) -> None:
        self._problem, self._agent = problem, agent
        self.predicted = agent.predicted_policy(problem.spaces)

    @cached_property
    def scorer(self) -> Scorer | None:
        model, criterion = self._problem.model, self._agent.criterion()
        return (
            self._problem.scorers.setdefault(criterion, Scorer(model, criterion)) if model else None
        )

    @cached_property
    def seen(self) -> np.ndarray:
        """For each of the model's states, the state that learners see."""
        return self._problem.in_model(np.arange(self._problem.spaces.num_states))

    @cached_property
    def panels(self) -> tuple[Panel, ...]:
        return tuple(
            replace(panel, states=np.where(panel.states < 0, -1, self.seen[panel.states]))
            for panel in self._problem.panels
        )

    def agent_in(self, spaces: Spaces) -> tuple[Agent, Spaces]:
        return self._agent, self._problem.spaces

    def start_value(self, policy: np.ndarray) -> float | None:
        return float(self.curve(policy[None])[0]) if self.scorer else None

    def optimal_value(self) -> float | None:
        return self.scorer.optimal_value if self.scorer and self.predicted is None else None

    def curve(self, snapshots: np.ndarray) -> np.ndarray:
        assert self.scorer
        if self.predicted is None:
            return self.scorer.start_values(snapshots.take(self.seen, axis=1))
        counted, values = self._to_predict
        return np.asarray(np.sqrt(np.mean((snapshots[:, counted] - values) ** 2, axis=1)))

    def _chain_of(self, chances: np.ndarray) -> Chain:
        assert self.scorer
        model = self.scorer.model
        return model.bellman.mixed_chain(chances[self.seen[model.pair_state], model.action])

    @cached_property
    def _predicted_values(self) -> tuple[np.ndarray, np.ndarray]:
        """By the model's states, and by those that the learner sees as it behaves."""
        assert self.scorer and self.predicted is not None
        values = self.scorer.criterion.evaluate(self._chain_of(self.predicted))
        behaviour = self._agent.behaviour if isinstance(self._agent, PredictionAgent) else None
        followed = policy_chances(behaviour, self._problem.spaces) if behaviour else self.predicted
        return values, self._pooled(values, self._chain_of(followed))

    @cached_property
    def _to_predict(self) -> tuple[np.ndarray, np.ndarray]:
        """The states in which the policy comes to act, and their values."""
        assert self.scorer and self.predicted is not None
        model, chain = self.scorer.model, self._chain_of(self.predicted)
        is_reached = np.isfinite(steps_to((chain.onward > 0).T, model.start > 0))
        counted = np.unique(self.seen[is_reached & model.has_actions])
        return counted, self._predicted_values[1][counted]

    def exact(self, snapshots: np.ndarray) -> Exact | None:
        if not (scorer := self.scorer):
            return None
        seen, limit = self.seen, self._problem.time_limit
        if self.predicted is not None:
            return Exact(self.curve(snapshots), self._where_alike(*self._predicted_values))
        chain = scorer.chain_of(snapshots[-1][seen])
        values = scorer.criterion.evaluate(chain)
        values = self._where_alike(values, self._pooled(values, chain))
        path = seen[scorer.likeliest_path(snapshots[-1][seen])].tolist()
        cut_off = (
            scorer.optimal_cut_off(limit) if limit and self._problem.can_end is not False else None
        )
        return Exact(
            self.curve(snapshots),
            values,
            scorer.optimal_value,
            scorer.baseline_value,
            cut_off,
            path,
        )

    def play(self, values_for: Callable[[Spaces], Values], episodes: int, seed: int) -> np.ndarray:
        return play_greedily(self._problem, values_for, episodes, seed)

    def _pooled(self, values: np.ndarray, chain: Chain) -> np.ndarray:
        """By the states that learners see. Those that look alike count by their visits."""
        assert self.scorer
        pooled = np.full(self._problem.spaces.num_states, np.nan)
        pooled[self.seen[::-1]] = values[::-1]
        if not np.allclose(values, pooled[self.seen], 1e-9, 0.0, equal_nan=True):
            visits = self.scorer.visits(chain, self._problem.time_limit)
            total = np.bincount(self.seen, visits * np.where(visits > 0, values, 0), len(pooled))
            weight = np.bincount(self.seen, visits, len(pooled))
            np.divide(total, weight, pooled, where=weight > 0)
        return pooled

    def _where_alike(self, values: np.ndarray, pooled: np.ndarray) -> np.ndarray:
        """NaN where states that look alike are worth clearly different amounts."""
        if len(self.seen) == len(np.unique(self.seen)):
            return pooled
        finite, first = values[np.isfinite(values)], np.empty(len(pooled))
        first[self.seen[::-1]] = values[::-1]
        is_unlike = ~np.isclose(
            values, first[self.seen], 0.0, 0.2 * np.ptp(finite if len(finite) else 0)
        )
        return np.where(np.bincount(self.seen, is_unlike, len(pooled)) > 0, np.nan, pooled)
