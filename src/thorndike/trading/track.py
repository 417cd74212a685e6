"""Signals followed through the ledger, bar by bar."""

from typing import Any

import numpy as np

from thorndike.trading.account import settle
from thorndike.trading.history import History
from thorndike.trading.performance import Performance, performance
from thorndike.trading.periods import stamps
from thorndike.trading.plan import Plan


class Track:
    """A new account that follows `signals`, one for each of `bars`."""

    def __init__(
        self,
        history: History,
        plan: Plan,
        bars: range,
        signals: np.ndarray,
        cost_scale: float = 1.0,
    ) -> None:
        self.dates = history.dates[bars.start : bars.stop]
        self.close = history.close[bars.start : bars.stop]
        self.cash, self.signals = plan.cash, signals
        statement = settle(history.account(plan, cost_scale), bars.start, plan.filled(signals))
        self.shares, self.equity = statement["shares"], statement["equity"]
        self.costs = statement["costs"]
        self.orders = np.diff(self.shares, prepend=0.0)
        self.positions = np.sign(self.shares).astype(np.int8)

    def performance(self, bars_per_year: float) -> Performance:
        traded = self.orders * self.close
        return performance(self.equity, self.cash, traded, self.costs[-1], bars_per_year)

    def columns(self) -> dict[str, Any]:
        return {
            "date": stamps(self.dates),
            "position": self.positions,
            "signal": self.signals,
            "close": self.close,
            "shares": self.shares,
            "equity": self.equity,
        }

    def trades(self) -> dict[str, Any]:
        at = np.flatnonzero(self.orders)
        return {
            "date": stamps(self.dates)[at],
            "position": self.positions[at],
            "order": np.where(self.orders[at] > 0, "buy", "sell"),
            "shares": np.abs(self.orders[at]),
            "price": self.close[at],
            "costs_so_far": self.costs[at],
            "equity": self.equity[at],
        }
