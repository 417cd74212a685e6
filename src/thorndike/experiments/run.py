"""The result of training."""

from functools import cached_property
from typing import Any

from thorndike.engine.names import ByName
from thorndike.experiments.diagnostics import diagnose
from thorndike.experiments.run_file import read_run, write_run
from thorndike.experiments.run_record import RunRecord
from thorndike.files.atomic import PathLike


class Run(RunRecord):
    """What was learned, and how good it is.

    `q` and `returns` are rewards. Exact values are costs if the model has costs, and are None
    without a model.
    """

    @cached_property
    def policy(self) -> ByName:
        """The greedy action in each state, by the problem's own names."""
        return ByName(self.states, self.policies[-1], self.actions)

    @cached_property
    def start_value(self) -> float | None:
        """The exact value of `policy` from the start, at the run's gamma, with no time limit."""
        return self._reported(self.source.start_value(self.policies[-1]))

    @property
    def optimal_value(self) -> float | None:
        return self._reported(self.source.optimal_value())

    @property
    def gap(self) -> float | None:
        """How much worse `policy` is than the best one."""
        if self.start_value is None or self.optimal_value is None:
            return None
        return max(0.0, self.sign * (self.optimal_value - self.start_value))

    @property
    def curve(self) -> dict[int, float] | None:
        """The exact value of the greedy policy over training, by step."""
        if not self.exact:
            return None
        return dict(
            zip(self.policy_steps.tolist(), (self.sign * self.exact.curve).tolist(), strict=True)
        )

    @cached_property
    def diagnostics(self) -> list[str]:
        """What went wrong or is unfinished, each with its remedy."""
        return diagnose(self)

    def columns(self) -> dict[str, Any]:
        """The policy as a table, with a row for each state."""
        columns = {"state": self.states, "action": self.policy.values()}
        columns["learned_value"] = self.sign * self.q.max(axis=1) + 0.0
        if self.exact:
            columns["exact_value"] = self.sign * self.exact.values + 0.0
        return columns | {"visits": self.visits}

    def save(self, path: PathLike, *, score: bool = True) -> None:
        """Write the whole run, atomically. Without `score` it is quick, and has no exact values."""
        write_run(self, path, score)

    @classmethod
    def load(cls, path: PathLike) -> "Run":
        return cls(**read_run(path))

    def _reported(self, value: float | None) -> float | None:
        return None if value is None else self.sign * value + 0.0

    def __repr__(self) -> str:
        shown = f"{self.summary.problem}, {self.steps:,} steps, {self.episodes:,} episodes"
        if self.start_value is not None and self.optimal_value is not None:
            shown += f", worth {self.start_value:.6g} against a best of {self.optimal_value:.6g}"
        return f"Run({shown})"


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped training. `run` holds the work so far, and can be saved or resumed."""

    def __init__(self, run: Run) -> None:
        super().__init__(f"stopped after {run.steps:,} steps; the run so far is this error's `run`")
        self.run = run
