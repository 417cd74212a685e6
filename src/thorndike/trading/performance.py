"""What an equity curve earned, and at what risk."""

import math
from dataclasses import dataclass

import numpy as np

from thorndike.trading.account import MOST_INVESTED


def _capital(equity: np.ndarray, cash: float) -> np.ndarray:
    """What returns are shares of: the equity, or the first cash if the equity ever runs out."""
    return np.minimum(equity, MOST_INVESTED) if equity.min() > 0 else np.full(len(equity), cash)


def returns_of(equity: np.ndarray, cash: float) -> np.ndarray:
    returns: np.ndarray = np.diff(equity) / _capital(equity, cash)[:-1]
    return returns


def sharpe_ratio(returns: np.ndarray, bars_per_year: float = 1.0) -> float:
    """The mean over the sample deviation, with no risk-free rate. 0 where returns never vary."""
    spread = float(returns.std(ddof=1)) if len(returns) > 1 else 0.0
    return float(returns.mean()) / spread * math.sqrt(bars_per_year) if spread > 1e-14 else 0.0


def drawdowns(equity: np.ndarray, cash: float) -> np.ndarray:
    falls: np.ndarray = equity / np.maximum.accumulate(np.maximum(equity, cash)) - 1
    return falls


@dataclass(frozen=True)
class Performance:
    total_return: float
    annual_return: float
    sharpe: float
    max_drawdown: float
    turnover: float
    """The value traded in a year, over the mean equity."""
    trades: int
    costs: float
    final_value: float


@np.errstate(over="ignore")  # A gain over minutes can compound to infinity over a year.
def performance(
    equity: np.ndarray, cash: float, traded: np.ndarray, costs: float, bars_per_year: float
) -> Performance:
    """`equity` is after each bar's fills, and `traded` holds the value of each order."""
    growth, years = float(equity[-1]) / cash, max(len(equity) - 1, 1) / bars_per_year
    return Performance(
        total_return=growth - 1,
        annual_return=float(np.float64(max(growth, 0.0)) ** (1 / years)) - 1,
        sharpe=sharpe_ratio(returns_of(equity, cash), bars_per_year),
        max_drawdown=float(drawdowns(equity, cash).min()),
        turnover=float(np.abs(traded).sum() / _capital(equity, cash).mean()) / years,
        trades=int(np.count_nonzero(traded)),
        costs=float(costs),
        final_value=float(equity[-1]),
    )
