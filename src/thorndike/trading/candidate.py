"""One choice of indicators and bins: its learners, and its record on unseen bars."""

import math
from typing import Any

import numpy as np

from thorndike.agents.q_learning import QLearning
from thorndike.agents.schedules import ByVisits
from thorndike.engine.memory import frozen
from thorndike.engine.random import stream_seed
from thorndike.experiments.drivers import CompiledDriver
from thorndike.experiments.episode_log import NoLog
from thorndike.experiments.interaction import new_interaction
from thorndike.trading.account import FLAT, LONG, settle
from thorndike.trading.bins import Bins
from thorndike.trading.history import History
from thorndike.trading.market import market_spaces, new_market
from thorndike.trading.plan import Plan
from thorndike.trading.rule import Rule, signals_of

AGENT_DEFAULTS: dict[str, Any] = {"alpha": ByVisits(power=1.0), "epsilon": 1.0, "gamma": 0.9}
"""Rewards are mostly noise, so values average every visit alike. Q-learning is off-policy and
exploring old prices is free, so it explores all the time."""

_EPISODE = 250  # Then the account is opened anew, before exploring has drained it.
_CHUNK = 2**20  # Ctrl-C waits for compiled code.


def window_gains(rule: Rule | None, history: History, plan: Plan, bars: range) -> np.ndarray:
    """What following `rule` earns from each of `bars` to the next, in a new account."""
    signals = signals_of(rule, history.readings, bars, FLAT)
    return settle(history.account(plan), bars.start, plan.filled(signals))["gain"][:-1]


class Candidate:
    """Each window of bars first validates the rule, and only then is learned from."""

    def __init__(
        self, history: History, plan: Plan, agent: QLearning, indicators: tuple[str, ...], bins: int
    ) -> None:
        self._history, self._plan, self._indicators, self._bins = history, plan, indicators, bins
        self._cells = np.zeros(len(history), np.int32)
        spaces = market_spaces(indicators, bins, plan)
        self._drivers = []
        for voter in range(plan.seeds):
            market = new_market(history, plan, frozen(self._cells), resumes=True)
            seed = stream_seed(plan.seed, f"voter {voter}")
            interaction = new_interaction(market, spaces, agent, NoLog(), _EPISODE, seed)
            self._drivers.append(CompiledDriver(interaction, spaces))
        self.rule: Rule | None = None
        self.excess = np.zeros(0)
        """On each validation bar: its gain, less the gain of holding."""

    def validate(self, bars: range, holding: np.ndarray) -> None:
        gains = window_gains(self.rule, self._history, self._plan, bars)
        self.excess = np.append(self.excess, gains - holding)

    def learn(self, start: int, bars: range) -> None:
        """Refit the bins on all bars from `start`, and go on training on the new `bars`."""
        readings, window = self._history.readings, slice(bars.start, bars.stop)
        bins = Bins.fitted(readings, self._indicators, self._bins, slice(start, bars.stop))
        self._cells[window] = bins.cells(readings, window)
        self.rule = Rule(bins, np.array([self._train(driver, bars) for driver in self._drivers]))

    def _train(self, driver: Any, bars: range) -> np.ndarray:
        steps = self._plan.passes * driver.interaction.world.play(bars[0], bars[-1])
        taken = driver.interaction.position["steps"]
        goal = taken[0] + steps
        while taken[0] < goal:
            driver.advance(int(min(goal - taken[0], _CHUNK)), 0)
        q = driver.interaction.agent.learner.values.table()
        wanted: np.ndarray = LONG - q[:, ::-1].argmax(axis=1)  # Unseen states tie, and stay long.
        return wanted.astype(np.int8).reshape(-1, q.shape[1])

    @property
    def score(self) -> float:
        """By how many standard errors it beat holding, over all validation bars."""
        spread = float(self.excess.std()) if len(self.excess) else 0.0
        return float(self.excess.mean()) * math.sqrt(len(self.excess)) / spread if spread else 0.0

    @property
    def is_current(self) -> bool:
        """Whether it also beat holding over the later half. An edge can fade."""
        return bool(self.excess[len(self.excess) // 2 :].sum() > 0)
