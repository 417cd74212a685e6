"""The facts that make up a run, live or loaded."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from thorndike.agents.actor import new_actor
from thorndike.agents.agent import Agent
from thorndike.agents.count_model import CountModel
from thorndike.agents.learned_model import learned_model
from thorndike.engine.contracts import Learner
from thorndike.engine.names import Names
from thorndike.engine.spaces import Box, Spaces, every_action
from thorndike.engine.tree import restored
from thorndike.experiments.scores import Exact, ScoreSource
from thorndike.mdp.model import Model
from thorndike.values.contract import Values


@dataclass(frozen=True)
class Summary:
    problem: str
    agent: str
    gamma: float
    average: bool
    """Whether values are long-run averages, in place of sums at `gamma`."""
    predicts: bool
    seed: int
    steps: int
    time_limit: int | None
    stopped: str
    """By "steps", "episodes", "tolerance", or "interrupted"."""
    tolerance: float | None
    rewards_seen: int
    can_end: bool | None
    costs: bool
    measure_names: list[str]
    notes: list[str]


@dataclass(frozen=True)
class Checkpoint:
    """All that is needed to go on, besides the problem."""

    record: dict[str, Any]
    arrays: dict[str, np.ndarray]
    is_foreign: bool
    """It stems from a file that this user did not save here, so its indices may be forged."""

    def under(self, prefix: str) -> dict[str, np.ndarray]:
        return {
            path.removeprefix(prefix): a
            for path, a in self.arrays.items()
            if path.startswith(prefix)
        }


@dataclass(frozen=True, eq=False, repr=False)
class RunRecord:
    summary: Summary
    states: Names | Box
    actions: Names
    table: np.ndarray
    """Learned values, states by actions, with -inf if illegal. Empty where states are vectors."""
    estimates: np.ndarray
    """The learned value of each state."""
    visits: np.ndarray
    episode_log: np.ndarray
    snapshot_steps: np.ndarray
    snapshots: np.ndarray
    """The greedy policy, or a predictor's values, after each of those steps. The last is final."""
    measure_curves: np.ndarray
    """The problem's own running totals after each of those steps."""
    played: list[float]
    """The returns of the latest greedy episodes, if any were played."""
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
    def measures(self) -> dict[str, float]:
        """The problem's own totals, such as a bandit's regret."""
        return dict(zip(self.summary.measure_names, self.measure_curves[-1].tolist(), strict=True))

    @property
    def sign(self) -> float:
        return -1.0 if self.summary.costs else 1.0

    @cached_property
    def exact(self) -> Exact | None:
        return self.source.exact(self.snapshots)

    @property
    def shares(self) -> np.ndarray | None:
        """How far each kept policy has come: 0 for the baseline, 1 for the optimum."""
        exact = self.exact
        if not exact or exact.optimal is None:
            return None
        return share_of_way(exact.curve, exact.baseline, exact.optimal)

    @cached_property
    def learned_model(self) -> Model | None:
        """The transitions and rewards that the agent estimated, if it keeps such a model."""
        for path in self.checkpoint.arrays:
            if path.endswith(".pair_of") and isinstance(self.states, Names):
                arrays = self.checkpoint.under(path.removesuffix("pair_of"))
                counts = CountModel(*(arrays[name] for name in CountModel._fields))
                return learned_model(counts, self.states, self.actions, self.summary.costs)
        return None

    def values_for(self, spaces: Spaces | None = None) -> Values:
        values: Values = self.learner_for(spaces).values
        return values

    def agent_and_spaces(self) -> tuple[Agent, Spaces]:
        plain = Spaces(self.states, self.actions, every_action(len(self.actions)))
        return self.source.agent_in(plain)

    def learner_for(self, spaces: Spaces | None = None) -> Learner:
        """A copy of the learner, for `spaces`."""
        agent, known = self.agent_and_spaces()
        spaces = spaces or known
        actor, of_world = new_actor(agent, spaces, self.summary.seed), spaces.of_world()
        saved = self.checkpoint
        return restored(actor, saved.under("agent."), of_world, saved.is_foreign).learner


def share_of_way(values: np.ndarray, baseline: float, optimal: float) -> np.ndarray:
    """0 at the baseline and 1 at the optimum.

    If the two coincide, the optimum's size is the unit.
    """
    span = optimal - baseline
    if not 1e-6 * abs(optimal) < span < np.inf:
        span = abs(optimal) or 1.0
    shares = 1.0 - (optimal - np.where(np.isnan(values), -np.inf, values)) / span
    return np.where(shares < 1.0, shares, 1.0)
