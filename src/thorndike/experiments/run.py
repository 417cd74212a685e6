"""The results of training."""

from functools import cached_property
from typing import Any

import numpy as np

from thorndike.engine.names import ByName
from thorndike.engine.settings import whole
from thorndike.engine.spaces import Box, Spaces
from thorndike.experiments.diagnostics import diagnose
from thorndike.experiments.greedy import ByVector
from thorndike.experiments.readout import worth_in
from thorndike.experiments.run_file import read_run, write_run
from thorndike.experiments.run_record import RunRecord
from thorndike.files.atomic import PathLike
from thorndike.values.contract import Values
from thorndike.values.table import Table


class Run(RunRecord):
    """What was learned, and how good it is.

    `q` and `returns` are rewards. Other values are costs if the model has costs. Exact ones are
    None without a model.
    """

    @property
    def title(self) -> str:
        return f"{self.summary.agent.partition('(')[0]} on {self.summary.problem}"

    @property
    def q(self) -> np.ndarray | None:
        """States by actions, with -inf for illegal ones. None where states are vectors."""
        return None if isinstance(self.states, Box) else self.table

    @cached_property
    def policy(self) -> ByName | ByVector:
        """The greedy action in each state, by the problem's own names."""
        if isinstance(self.states, Box):
            return ByVector(self.values_for(), self.states, self.agent_and_spaces()[1])
        return ByName(self.states, self.snapshots[-1], self.actions)

    @cached_property
    def values(self) -> ByName | ByVector:
        """The learner's own estimate of each state's value."""
        if isinstance(self.states, Box):
            return ByVector(worth_in(self.learner_for()), self.states)
        return ByName(self.states, self.sign * self.estimates + 0.0)

    @cached_property
    def exact_values(self) -> ByName | None:
        if not self.exact or isinstance(self.states, Box):
            return None
        return ByName(self.states, self.sign * self.exact.values + 0.0)

    @cached_property
    def start_value(self) -> float | None:
        """The exact value of `policy` from the start, at the run's gamma, with no time limit."""
        return self._reported(self.source.start_value(self.snapshots[-1]))

    @property
    def optimal_value(self) -> float | None:
        return self._reported(self.source.optimal_value())

    @property
    def gap(self) -> float | None:
        """How much worse `policy` is than the best one."""
        if self.start_value is None or self.optimal_value is None:
            return None
        return float(np.maximum(self.sign * (self.optimal_value - self.start_value), 0.0))

    @property
    def curve(self) -> dict[int, float] | None:
        """By step: the exact value of the greedy policy, or a predictor's error."""
        if not self.exact:
            return None
        values = self.exact.curve * (1.0 if self.summary.predicts else self.sign)
        return dict(zip(self.snapshot_steps.tolist(), values.tolist(), strict=True))

    def greedy_returns(self, episodes: int = 100) -> np.ndarray:
        """Play the greedy policy in new episodes, and return the total reward of each."""
        values_for = self.values_for if isinstance(self.states, Box) else self._table_for
        returns = self.source.play(values_for, whole(1)("episodes", episodes), self.summary.seed)
        self.played[:] = returns.tolist()
        return returns

    def _table_for(self, spaces: Spaces) -> Values:
        return Table(np.nan_to_num(self.table).ravel(), spaces.legal)

    @cached_property
    def diagnostics(self) -> list[str]:
        """What went wrong or is unfinished, each with its remedy."""
        return diagnose(self)

    def columns(self) -> dict[str, Any]:
        """A table with a row for each state. Empty where states are vectors."""
        if not isinstance(self.values, ByName):
            return {}
        columns: dict[str, Any] = {"state": self.states}
        if not self.summary.predicts and isinstance(self.policy, ByName):
            columns["action"] = self.policy.values()
        columns["learned_value"] = self.values.array
        if self.exact_values:
            columns["exact_value"] = self.exact_values.array
        return columns | {"visits": self.visits}

    def save(self, path: PathLike, *, score: bool = True) -> None:
        """Write the whole run, atomically. Without `score` it is quick, and has no exact values."""
        write_run(self, path, score)

    def _reported(self, value: float | None) -> float | None:
        return None if value is None else self.sign * value + 0.0

    def __repr__(self) -> str:
        done = f"{self.steps:,} steps, {self.episodes:,} episodes"
        return f"{type(self).__name__}({self.title}, {done}{self._score()})"

    def _score(self) -> str:
        if self.start_value is None or self.optimal_value is None:
            return ""
        worth = "costing" if self.summary.costs else "worth"
        return f", {worth} {self.start_value:.6g} against a best of {self.optimal_value:.6g}"


class Prediction(Run):
    """The run of an agent that estimates the `values` of a given policy, and learns none."""

    q = policy = start_value = None  # type: ignore[assignment]

    @property
    def error(self) -> float | None:
        """The root mean square error of `values`, over the states in which the policy acts."""
        return float(self.exact.curve[-1]) if self.exact else None

    def _score(self) -> str:
        return "" if self.error is None else f", off by {self.error:.3g}"


def new_run(**fields: Any) -> Run:
    return (Prediction if fields["summary"].predicts else Run)(**fields)


def load_run(path: PathLike) -> Run:
    return new_run(**read_run(path))


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped training. `run` holds the work so far, and can be saved or resumed."""

    def __init__(self, run: Run) -> None:
        super().__init__(f"stopped after {run.steps:,} steps; the run so far is this error's `run`")
        self.run = run
