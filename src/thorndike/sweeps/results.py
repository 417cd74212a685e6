"""The runs of one setting on one problem, as curves and as a number for each run."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from thorndike.experiments.run_record import share_of_way
from thorndike.sweeps.cell import (
    EPISODES,
    FINISHED,
    MEASURES,
    STEPS,
    UNFINISHED,
    VALUE,
    Batch,
    Cell,
)

LOWER_IS_BETTER = {"gap", "regret", "error", "steps", "steps_to_95", "trials_to_first_trick"}
LOWER_IS_BETTER |= {"blocked", "lost", "wait", "squared_wait", "long_waits", "system_time"}
_MARK = 0.95


@dataclass(frozen=True, eq=False)
class Setting:
    problem: str
    agent: str
    """The agent's name, with the options that tell it from the others."""
    kind: str
    options: dict[str, Any]
    cell: Cell

    def sign(self, score: str) -> float:
        """Makes more of `score` better."""
        is_cost = score == "start_value" and self.cell.problem.costs
        return -1.0 if is_cost or score in LOWER_IS_BETTER else 1.0


@dataclass(frozen=True, eq=False)
class Runs:
    setting: Setting
    seeds: range
    batch: Batch

    @property
    def diverged(self) -> np.ndarray:
        return np.asarray(np.isnan(self.batch.readings[:, -1, STEPS]))

    @cached_property
    def curves(self) -> dict[str, np.ndarray]:
        """Runs by readings. `return` and `length` are means since the reading before."""
        return self._curves_of(self.batch.readings)

    @np.errstate(invalid="ignore")  # Values may be infinite.
    def _curves_of(self, readings: np.ndarray) -> dict[str, np.ndarray]:
        cell = self.setting.cell
        curves = {"steps": readings[..., STEPS], "episodes": readings[..., EPISODES]}
        episodes = np.diff(curves["episodes"], prepend=0)
        curves["return"] = _ratio(np.diff(readings[..., FINISHED], prepend=0), episodes)
        curves["length"] = _ratio(np.diff(curves["steps"], prepend=0), episodes)
        curves["total_reward"] = readings[..., FINISHED] + readings[..., UNFINISHED]
        if cell.scores.scorer and cell.scores.predicted is not None:
            curves["error"] = readings[..., VALUE]
        elif cell.scores.scorer:
            curves["start_value"] = cell.scores.scorer.model.sign * readings[..., VALUE] + 0.0
        return curves | {
            name: readings[..., MEASURES + n] for n, name in enumerate(cell.problem.measure_names)
        }

    @cached_property
    @np.errstate(invalid="ignore")  # Values may be infinite.
    def scores(self) -> dict[str, np.ndarray]:
        """A number for each run. All are NaN for a run that diverged."""
        readings, cell = self.batch.readings, self.setting.cell
        last, before = readings[:, -1], np.flatnonzero(cell.marks == cell.last_fifth)
        scores = {
            name: curve[:, -1]
            for name, curve in self._curves_of(readings[:, -1:]).items()
            if name not in ("return", "length")
        }
        scores["mean_return"] = _ratio(last[:, FINISHED], last[:, EPISODES])
        for recent in (last - readings[:, point] for point in before):
            scores["final_return"] = _ratio(recent[:, FINISHED], recent[:, EPISODES])
        if cell.plays:
            scores["greedy_return"] = self.batch.greedy_returns
        if (scorer := cell.scores.scorer) and (optimal := cell.scores.optimal_value()) is not None:
            shares = share_of_way(readings[..., VALUE], scorer.baseline_value, optimal)
            first = np.argmax(shares >= _MARK, axis=1)
            reached = readings[np.arange(len(readings)), first, STEPS]
            scores["optimal_value"] = np.full(len(last), scorer.model.sign * optimal + 0.0)
            scores["gap"], scores["share"] = (
                np.maximum(optimal - last[:, VALUE], 0.0),
                shares[:, -1],
            )
            scores["steps_to_95"] = np.where((shares >= _MARK).any(axis=1), reached, np.nan)
        diverged = self.diverged
        return {name: np.where(diverged, np.nan, score) for name, score in scores.items()}

    def merits(self, score: str) -> np.ndarray:
        """`score` such that more is better, and -inf for a run without a finite one."""
        merits = self.setting.sign(score) * self.scores[score]
        return np.where(np.isfinite(merits), merits, -np.inf)

    def learned_nothing(self) -> np.ndarray:
        if "share" in self.scores:
            return np.asarray(~(self.scores["share"] > 0.05))
        failed = self.diverged | ~np.nan_to_num(self.curves["total_reward"]).any(axis=1)
        if self.setting.cell.plays:
            returns = self.curves["return"]
            first = returns[np.arange(len(returns)), np.isfinite(returns).argmax(axis=1)]
            failed |= ~(self.scores["greedy_return"] > first) & np.isfinite(first)
        return np.asarray(failed)


def _ratio(totals: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.asarray(totals / np.where(counts > 0, counts, np.nan))
