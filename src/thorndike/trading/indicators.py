"""Indicators. Each uses only prices up to its own bar, and none depends on their unit."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from thorndike.errors import InputError, suggestion

_LONGEST_WINDOW = 10**6


def average(close: pd.Series, window: int) -> pd.Series:
    """The price against its moving average."""
    return close / close.rolling(window, min_periods=1).mean() - 1


def bollinger(close: pd.Series, window: int) -> pd.Series:
    """%B: 0 at two deviations below the moving average, and 1 at two above."""
    recent = close.rolling(window, min_periods=1)
    return 0.5 + (close - recent.mean()) / (4 * recent.std(ddof=0))


def momentum(close: pd.Series, window: int) -> pd.Series:
    return close / close.shift(window) - 1


def rsi(close: pd.Series, window: int) -> pd.Series:
    """Wilder's relative strength: smoothed rises, as a percentage of smoothed moves."""
    moves = close.diff()
    rises, sizes = (m.ewm(alpha=1 / window).mean() for m in (moves.clip(lower=0), moves.abs()))
    return 100 * rises / sizes


def macd(close: pd.Series, window: int) -> pd.Series:
    """The MACD histogram over the price. Its spans are 12, 26 and 9, scaled to the window."""

    def smoothed(values: pd.Series, span: int) -> pd.Series:
        return values.ewm(span=max(span * window / 26, 1), adjust=False).mean()

    line = smoothed(close, 12) - smoothed(close, 26)
    return (line - smoothed(line, 9)) / close


def volatility(close: pd.Series, window: int) -> pd.Series:
    return close.pct_change().rolling(window, min_periods=1).std()


BUILT_IN: dict[str, tuple[Callable[[pd.Series, int], pd.Series], int]] = {
    "average": (average, 20),
    "bollinger": (bollinger, 20),
    "momentum": (momentum, 5),
    "rsi": (rsi, 14),
    "macd": (macd, 26),
    "volatility": (volatility, 20),
}


def own_column(prices: pd.DataFrame, name: str) -> str | None:
    """The user's column that `name` means. `rsi:14` is always the built-in."""
    return next((c for c in prices.columns if c.casefold() == name.casefold()), None)


def indicator(prices: pd.DataFrame, name: str) -> np.ndarray:
    """A column of `prices`, or a built-in such as `rsi` or `rsi:7`. NaN where it is unknown."""
    if column := own_column(prices, name):
        values = prices[column].ffill()
    else:
        kind, _, window = name.casefold().partition(":")
        if kind not in BUILT_IN:
            known = [*BUILT_IN, *prices.columns]
            raise InputError(
                f"There is no indicator or column of numbers {name!r}.{suggestion(kind, known)} "
                f"Choose from {', '.join(known[:30])}."
            )
        compute, usual = BUILT_IN[kind]
        least = 1 if kind == "momentum" else 2
        if window and not (window.isdecimal() and least <= float(window) <= _LONGEST_WINDOW):
            raise InputError(
                f"The window in {name!r} must be a whole number from {least} to "
                f"{_LONGEST_WINDOW:,}."
            )
        values = compute(prices["close"], int(window or usual))
    return np.where(np.isfinite(values), values, np.nan)


def names_in(state: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.strip() for name in state.split("+")))
