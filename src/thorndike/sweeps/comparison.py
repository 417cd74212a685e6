"""The result of a sweep, as tables."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import TYPE_CHECKING, Any

import numpy as np

from thorndike.sweeps.contest import Contest
from thorndike.sweeps.results import Runs

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    contests: list[Contest]
    """One for each problem."""

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each run."""
        table = self._frame(
            lambda runs: (
                {"seed": np.array(runs.seeds), "status": np.where(runs.diverged, "diverged", "ok")}
                | runs.scores
            )
        )
        return (
            table if table["steps"].isna().any() else table.astype({"steps": int, "episodes": int})
        )

    @cached_property
    def curves(self) -> pd.DataFrame:
        """A row for each run and reading."""
        return self._frame(
            lambda runs: (
                {"seed": np.repeat(runs.seeds, len(runs.setting.cell.marks))}
                | {name: curve.ravel() for name, curve in runs.curves.items()}
            )
        )

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each problem and setting, the best first."""
        import pandas as pd

        return pd.DataFrame([row for contest in self.contests for row in contest.rows])

    @cached_property
    def beats(self) -> pd.DataFrame:
        """The chance that a run of `agent` scores better than a run of `other`."""
        import pandas as pd

        rows = [
            (contest.problem, one.setting.agent, other.setting.agent, *contest.beats(one, other))
            for contest in self.contests
            for one, other in permutations(contest.ranked, 2)
        ]
        return pd.DataFrame(
            rows, columns=["problem", "agent", "other", "probability", "low", "high"]
        )

    @property
    def best(self) -> dict[str, Any]:
        """The winning agent on each problem, ready for `train`."""
        return {contest.problem: contest.ranked[0].setting.cell.agent for contest in self.contests}

    def _frame(self, columns_of: Callable[[Runs], dict[str, np.ndarray]]) -> pd.DataFrame:
        """Joined column by column, as a frame for each setting would take longer than its runs."""
        import pandas as pd  # Slow to import.

        entries = [runs for contest in self.contests for runs in contest.entries]
        pieces = list(map(columns_of, entries))
        lengths = [len(piece["seed"]) for piece in pieces]
        labels = pd.DataFrame(map(_labels, entries)).take(np.arange(len(entries)).repeat(lengths))
        frame = labels.reset_index(drop=True)
        for name in dict.fromkeys(name for piece in pieces for name in piece):
            frame[name] = np.concatenate(
                [p[name] if name in p else np.full(len(p["seed"]), np.nan) for p in pieces]
            )
        return frame

    def __repr__(self) -> str:
        brief = self.summary[["problem", "agent", "score", "mean", "mean_low", "mean_high"]]
        return str(brief.to_string(index=False, max_rows=25))


def _labels(runs: Runs) -> dict[str, Any]:
    return {"problem": runs.setting.problem, "agent": runs.setting.agent, **runs.setting.options}
