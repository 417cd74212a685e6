"""The market as a world: a state is the indicators' bins and the position held."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.names import Names, ProductNames
from thorndike.engine.parts import part
from thorndike.engine.random import Random
from thorndike.engine.spaces import ManyActions, Spaces
from thorndike.errors import InputError
from thorndike.problems.problem import Problem, digest
from thorndike.trading.account import FLAT, LONG, POSITION_NAMES, Account
from thorndike.trading.bins import Bins
from thorndike.trading.history import History
from thorndike.trading.plan import Plan

MOST_CELLS = 100_000
_CLOCK = np.dtype([("first", "i8"), ("last", "i8"), ("bar", "i8")])


@part
class Market(NamedTuple):
    """Plays the bars from `first` to `last`. An action's reward is what it earns once filled."""

    account: Account
    cells: np.ndarray  # By the bar at which they are seen.
    clock: np.ndarray
    delay: int
    lowest: int  # The position of action 0.
    resumes: bool  # Whether an episode starts where a time limit cut the last one off.

    def play(self, first: int, last: int) -> int:
        """Use only the prices from `first` to `last`. Returns the steps in one pass."""
        self.clock[0] = first, last, first
        return last - first - self.delay

    def reset(self, random: Random) -> int:
        clock = self.clock[0]
        if self._is_over() or not self.resumes:
            clock["bar"] = clock["first"]
        self.account.open()
        return self._state(FLAT - self.lowest)

    def step(self, state: int, action: int, random: Random) -> tuple[int, float, bool, bool]:
        clock, reward = self.clock[0], 0.0
        if not self._is_over():
            reward = self.account.hold(clock["bar"] + self.delay, action + self.lowest)
            clock["bar"] += 1
        return self._state(action), reward, False, self._is_over()

    def _is_over(self) -> bool:
        return bool(self.clock[0]["bar"] + self.delay >= self.clock[0]["last"])

    def _state(self, held: int) -> int:
        return int(self.cells[uint64(self.clock[0]["bar"])] * (LONG + 1 - self.lowest) + held)


def new_market(history: History, plan: Plan, cells: np.ndarray, resumes: bool) -> Market:
    clock = np.zeros(1, _CLOCK)
    return Market(history.account(plan), cells, clock, plan.delay, plan.lowest, resumes)


def market_spaces(indicators: tuple[str, ...], bins: int, plan: Plan) -> Spaces:
    if bins ** len(indicators) > MOST_CELLS:
        raise InputError(
            f"{len(indicators)} indicators in {bins} bins make over {MOST_CELLS:,} combinations. "
            "Join fewer, or lower --bins."
        )
    positions = Names(POSITION_NAMES[position] for position in range(plan.lowest, LONG + 1))
    states = ProductNames([*[Names(range(bins))] * len(indicators), positions])
    return Spaces(states, positions, ManyActions(len(positions)))  # One type for 2 and for 3.


class MarketProblem(Problem):
    """An episode is one pass over `bars`."""

    name = "market"

    def __init__(self, history: History, plan: Plan, bins: Bins, bars: range) -> None:
        self.history, self.plan, self.bins, self.bars = history, plan, bins, bars
        self._cells = bins.cells(history.readings, slice(None))
        self._cells.flags.writeable = False

    @cached_property
    def spaces(self) -> Spaces:
        return market_spaces(self.bins.indicators, self.bins.count, self.plan)

    def fresh(self) -> tuple[Market, Spaces]:
        market = new_market(self.history, self.plan, self._cells, resumes=False)
        market.play(self.bars[0], self.bars[-1])
        return market, self.spaces

    def fingerprint(self) -> str:
        return digest(self.history.close, self.history.years, self._cells, self.plan, self.bars)
