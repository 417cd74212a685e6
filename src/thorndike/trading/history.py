"""Prices that are ready to trade on, with their indicators."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from thorndike.trading.account import Account
from thorndike.trading.indicators import indicator, names_in
from thorndike.trading.periods import years_to_next
from thorndike.trading.plan import Plan


class History:
    def __init__(self, prices: pd.DataFrame, states: Iterable[str]) -> None:
        self.prices, self.dates = prices, prices.index
        self.close: np.ndarray = np.ascontiguousarray(prices["close"], float)
        self.years = years_to_next(self.dates)
        names = dict.fromkeys(name for state in states for name in names_in(state))
        self.readings = {name: indicator(prices, name) for name in names}

    def __len__(self) -> int:
        return len(self.close)

    def account(self, plan: Plan, cost_scale: float = 1.0) -> Account:
        return plan.account(self.close, self.years, cost_scale)
