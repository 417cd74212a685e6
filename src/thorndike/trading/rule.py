"""A learned rule: the position to want, by the indicators' bins and the position held."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from thorndike.engine.compile import kernel
from thorndike.trading.account import LONG, POSITION_NAMES
from thorndike.trading.bins import Bins, Readings


@dataclass(frozen=True, eq=False)
class Rule:
    bins: Bins
    ballots: np.ndarray
    """Each seed's wanted position: seeds by cells by the position held, lowest first."""

    @property
    def policy(self) -> np.ndarray:
        """The vote: the seeds' median position, which is the majority's if there is one."""
        voted: np.ndarray = np.sort(self.ballots, axis=0)[len(self.ballots) // 2]
        return voted

    @property
    def held_names(self) -> list[str]:
        return list(POSITION_NAMES.values())[-self.ballots.shape[2] :]

    def of_seed(self, seed: int) -> Rule:
        return Rule(self.bins, self.ballots[seed : seed + 1])

    def signals(self, readings: Readings, bars: range, held: int) -> np.ndarray:
        """The position wanted after seeing each of `bars`, starting from `held`."""
        cells = self.bins.cells(readings, slice(bars.start, bars.stop))
        signals = np.empty(len(cells), np.int8)
        _follow(self.policy, cells, int(held), signals)
        return signals

    def columns(self) -> dict[str, Any]:
        """The vote as a table, with a row for each combination of bins."""
        names, policy = self.bins.indicators, self.policy
        places = np.unravel_index(np.arange(len(policy)), (self.bins.count,) * len(names))
        bins = {
            name: np.array(self.bins.labels(row))[places[row]] for row, name in enumerate(names)
        }
        return bins | {
            f"if {held}": [POSITION_NAMES[wanted] for wanted in column]
            for held, column in zip(self.held_names, policy.T.tolist(), strict=True)
        }


def signals_of(rule: Rule | None, readings: Readings, bars: range, held: int) -> np.ndarray:
    """No rule means buy and hold."""
    return rule.signals(readings, bars, held) if rule else np.full(len(bars), LONG, np.int8)


@kernel
def _follow(policy: np.ndarray, cells: np.ndarray, held: int, signals: np.ndarray) -> None:
    lowest = LONG + 1 - policy.shape[1]
    for bar in range(len(cells)):
        held = signals[bar] = policy[cells[bar], held - lowest]
