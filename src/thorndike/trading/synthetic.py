"""Markets whose structure is known."""

from collections.abc import Callable

import numpy as np
import pandas as pd

NOISE = 0.01
MEAN_PRICE = 100.0


def _autoregressive(memory: float, shocks: np.ndarray) -> np.ndarray:
    values = shocks.tolist()
    for bar in range(1, len(values)):
        values[bar] += memory * values[bar - 1]
    return np.array(values)


def _mean_reverting(shocks: np.ndarray) -> np.ndarray:
    return _autoregressive(0.9, NOISE * shocks)


def _trending(shocks: np.ndarray) -> np.ndarray:
    return _autoregressive(0.5, NOISE * shocks).cumsum()


def _random_walk(shocks: np.ndarray) -> np.ndarray:
    """With a drift of about 8% a year, and GARCH(1, 1) volatility."""
    returns, variance = [], NOISE**2
    for shock in shocks.tolist():
        move = shock * variance**0.5
        returns.append(np.log1p(0.0003 + max(move, -0.9)))
        variance = 0.02 * NOISE**2 + 0.08 * move**2 + 0.9 * variance
    return np.cumsum(returns)


MARKETS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "mean-reverting": _mean_reverting,
    "trending": _trending,
    "random-walk": _random_walk,
}
"""Each turns standard normal shocks into log prices."""


def synthetic(name: str, bars: int = 5000, seed: int = 0) -> pd.DataFrame:
    """Prices on weekdays from 2000."""
    log_prices = MARKETS[name](np.random.default_rng(seed).standard_normal(bars))
    dates = np.busday_offset(np.datetime64("2000-01-03"), np.arange(bars)).astype("M8[us]")
    return pd.DataFrame(
        {"close": MEAN_PRICE * np.exp(log_prices)}, pd.DatetimeIndex(dates, name="date")
    )
