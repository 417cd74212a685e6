"""The one set of books. Rewards, backtests and paper trades all go through it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.parts import part
from thorndike.engine.settings import Settings, number, option

_BOOK = np.dtype([("cash", "f8"), ("costs", "f8")])


@part
class Ledger(NamedTuple):
    book: np.ndarray
    shares: np.ndarray  # By symbol. Negative is short.
    commission: float
    impact: float
    borrow: float

    def open(self, cash: float) -> None:
        self.book[0]["cash"], self.book[0]["costs"] = cash, 0.0
        for symbol in range(len(self.shares)):
            self.shares[symbol] = 0.0

    def cash(self) -> float:
        return float(self.book[0]["cash"])

    def costs(self) -> float:
        return float(self.book[0]["costs"])

    def worth(self, symbol: int, price: float) -> float:
        return float(self.shares[uint64(symbol)] * price)

    def fill(self, symbol: int, shares: float, price: float) -> None:
        """Buy `shares`, or sell if they are negative."""
        self.shares[uint64(symbol)] += shares
        self.book[0]["cash"] -= shares * price
        self._pay(self.commission * (shares != 0.0) + self.impact * abs(shares) * price)

    def carry(self, shorted: float, years: float) -> None:
        """Pay for borrowed shares worth `shorted`, and for any borrowed cash."""
        self._pay(self.borrow * years * (shorted + max(-self.cash(), 0.0)))

    def _pay(self, cost: float) -> None:
        self.book[0]["cash"] -= cost
        self.book[0]["costs"] += cost


@dataclass(frozen=True, kw_only=True)
class Terms(Settings):
    """The money at the start, and what trading costs."""

    is_internal = True

    cash: float = option(100_000.0, "The money at the start.", number(0, 1e15, above=True))
    commission: float = option(0.0, "Money paid for each order.", number(0, 1e15))
    impact: float = option(0.0005, "The share of each order's value that is lost.", number(0, 0.1))
    borrow: float = option(0.01, "The yearly rate on borrowed shares and cash.", number(0, 10))

    def ledger(self, symbols: int = 1, cost_scale: float = 1.0) -> Ledger:
        costs = (cost_scale * cost for cost in (self.commission, self.impact, self.borrow))
        ledger = Ledger(np.zeros(1, _BOOK), np.zeros(symbols), *costs)
        ledger.open(self.cash)
        return ledger
