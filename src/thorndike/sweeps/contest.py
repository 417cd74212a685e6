"""The settings of one problem, ranked, with what can and cannot be told apart."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from thorndike.sweeps import statistics
from thorndike.sweeps.results import Runs


@dataclass(frozen=True, eq=False)
class Contest:
    score: str
    entries: list[Runs]
    rerun: Runs | None = None
    """The winner on fresh seeds: picking the best of several flatters it."""

    @property
    def problem(self) -> str:
        return self.entries[0].setting.problem

    @cached_property
    def ranked(self) -> list[Runs]:
        """Fewest failed runs first, and then by the mean of the rest."""

        def standing(runs: Runs) -> tuple[int, float]:
            merits = runs.merits(self.score)
            finite = merits[np.isfinite(merits)]
            return len(merits) - len(finite), -finite.mean() if len(finite) else 0.0

        return sorted(self.entries, key=standing)

    def finite(self, runs: Runs) -> np.ndarray:
        scores = runs.scores[self.score]
        return np.asarray(scores[np.isfinite(scores)])

    @cached_property
    def _rounding(self) -> float:
        return 1e-9 * float(max(np.abs(self.finite(runs)).max(initial=0) for runs in self.entries))

    def beats(self, one: Runs, other: Runs) -> statistics.Estimate:
        return statistics.chance_of_beating(
            one.merits(self.score), other.merits(self.score), self._rounding
        )

    def is_within_noise(self, runs: Runs) -> bool:
        """Of the winner, seed by seed.

        Any two could have come out on top, so all pairs are counted.
        """
        best, other = self.ranked[0].merits(self.score), runs.merits(self.score)
        # Two tests share the level: outliers blind the first, and the second ignores sizes.
        tests = max(2, len(self.entries) * (len(self.entries) - 1))
        if np.isfinite([best, other]).all():
            leads = best - other
            if leads.mean() > statistics.margin(leads, tests) + self._rounding:
                return False
        wins, losses = (best > other + self._rounding).sum(), (other > best + self._rounding).sum()
        return not statistics.is_lopsided(int(wins), int(losses), tests)

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        return [self._row(rank, runs) for rank, runs in enumerate(self.ranked, 1)]

    def _row(self, rank: int, runs: Runs) -> dict[str, Any]:
        setting, scores = runs.setting, self.finite(runs)
        row = {"problem": setting.problem, "rank": rank, "agent": setting.agent, **setting.options}
        row |= {
            "score": self.score,
            "runs": len(runs.seeds),
            "failed": len(runs.seeds) - len(scores),
        }
        row |= zip(("mean", "mean_low", "mean_high"), statistics.mean(scores), strict=True)
        row |= zip(
            ("iqm", "iqm_low", "iqm_high"), statistics.interquartile_mean(scores), strict=True
        )
        if "gap" in runs.scores:
            steps = np.nan_to_num(runs.scores["steps_to_95"], nan=np.inf)
            gaps = runs.scores["gap"][~runs.diverged]
            row |= {
                "gap": float(gaps.mean()) if len(gaps) else np.nan,
                "reached_95": float(np.isfinite(steps).mean()),
            }
            row["median_steps_to_95"] = float(np.quantile(steps, 0.5, method="higher"))
        is_best = rank == 1
        row["best_beats_it"] = np.nan if is_best else self.beats(self.ranked[0], runs).value
        row["within_noise"] = None if is_best else self.is_within_noise(runs)
        if is_best and self.rerun:
            row |= zip(
                ("fresh_mean", "fresh_low", "fresh_high"),
                statistics.mean(self.finite(self.rerun)),
                strict=True,
            )
        return row
