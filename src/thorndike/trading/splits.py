"""Telling a split that was never adjusted for from a real crash."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from thorndike.errors import InputError
from thorndike.files.numbers import parse_number
from thorndike.trading.periods import bars_in, stamp

_RATIOS = np.array([2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 100])
_RATIOS = np.concatenate([[1.5], _RATIOS, 1 / _RATIOS])
_TOLERANCES = np.select([_RATIOS == 1.5, np.isin(_RATIOS, (2, 0.5))], [0.015, 0.03], 0.08)
"""How far the day's own move may be. The more common a real move of that size, the less."""
_RECENT = 20
_LEAST_SURPRISE = 8  # Times the recent median move.
_NEWS_VOLUME = 4  # Times the volume that the split alone would bring.
_LARGE_MOVE = np.log(1.45)


def likely_splits(prices: pd.DataFrame) -> dict[int, float]:
    """New shares for each old one, by bar. Each is judged without any later bar."""
    moves = np.diff(np.log(prices["close"].to_numpy()), prepend=np.nan)
    splits = {}
    for bar in np.flatnonzero(np.abs(moves) > np.log(1.4)).tolist():
        misses = np.abs(moves[bar] + np.log(_RATIOS))
        nearest, recent = misses.argmin(), np.abs(moves[max(bar - _RECENT, 1) : bar])
        ratio, is_near = float(_RATIOS[nearest]), misses[nearest] <= _TOLERANCES[nearest]
        if is_near and _is_sudden(moves[bar], recent) and not _could_be_real(prices, bar, ratio):
            splits[bar] = ratio
    return splits


def _is_sudden(move: float, recent: np.ndarray) -> bool:
    """After a quote has been stale for weeks, a move is that of all those weeks."""
    if len(recent) == _RECENT and not recent.any():
        return False
    return not len(recent) or bool(abs(move) > _LEAST_SURPRISE * np.median(recent))


def _could_be_real(prices: pd.DataFrame, bar: int, ratio: float) -> bool:
    """A split happens overnight and is no news. A crash shows in the bar's range or its volume."""
    today = prices.iloc[bar]
    with np.errstate(all="ignore"):
        if np.log(today.get("high", np.nan) / today.get("low", np.nan)) > abs(np.log(ratio)) / 2:
            return True
    if not today.get("volume", 0) > 0:
        return ratio == 1.5  # Falls by a third happen too often to doubt on the price alone.
    usual = prices["volume"].iloc[max(bar - _RECENT, 0) : bar].fillna(0).median()
    return bool(today["volume"] > _NEWS_VOLUME * max(ratio, 1) * usual > 0)


def settled_splits(
    prices: pd.DataFrame, choice: Any, matters: np.ndarray | None = None
) -> dict[int, float]:
    """The splits to adjust for. `choice` is "stop", "adjust", "accept", or "DATE=RATIO,..."."""
    if choice == "accept":
        return {}
    likely = likely_splits(prices)
    if choice == "adjust":
        return likely
    given = {} if choice == "stop" else _given(prices.index, choice)
    for bar, ratio in likely.items():
        if bar not in given and (matters is None or matters[bar]):
            before, after = prices["close"].iloc[bar - 1 : bar + 1]
            raise InputError(
                f"{prices.attrs.get('source', 'The prices')}: the price goes from {before:g} to "
                f"{after:g} on {stamp(prices.index[bar])}, which looks like an unadjusted "
                f"{_named(ratio)} split. Add --splits adjust, or --splits accept if it is real."
            )
    return {bar: ratio for bar, ratio in given.items() if ratio != 1}


def _given(dates: pd.DatetimeIndex, choice: Any) -> dict[int, float]:
    written = [piece.partition("=")[::2] for piece in str(choice).split(",")]
    splits = {}
    for date, text in choice.items() if isinstance(choice, Mapping) else written:
        ratio = parse_number(str(text).replace(":", "/"), ".")
        if not (ratio and 1e-6 <= ratio <= 1e6):
            raise InputError(
                f"splits must be stop, adjust, accept, or like 2020-08-31=4, not {choice!r}."
            )
        splits[bars_in(dates, (date, date), "The split's date").start] = ratio
    return splits


def _named(ratio: float) -> str:
    return "3:2" if ratio == 1.5 else f"{ratio:g}:1" if ratio > 1 else f"1:{1 / ratio:g}"


def shares_per_first_share(bars: int, splits: Mapping[int, float]) -> np.ndarray:
    ratios = np.ones(bars)
    ratios[list(splits)] = list(splits.values())
    return ratios.cumprod()


def adjusted(prices: pd.DataFrame, choice: Any) -> tuple[pd.DataFrame, list[str]]:
    """Prices of a first share, and what a reader should know. A split changes no earlier price."""
    splits = settled_splits(prices, choice)
    factors = shares_per_first_share(len(prices), splits)
    prices = rescaled(prices, factors)
    prices.attrs["splits"] = {stamp(prices.index[bar]): float(splits[bar]) for bar in splits}
    return prices, split_notes(prices["close"], splits) + unit_notes(factors)


def rescaled(prices: pd.DataFrame, factors: np.ndarray | float) -> pd.DataFrame:
    """The bars of a share that is so many of the file's."""
    prices = prices.copy()
    for name in {"open", "high", "low", "close"} & set(prices):
        prices[name] *= factors
    if "volume" in prices:
        prices["volume"] /= factors
    return prices


def unit_notes(factors: np.ndarray) -> list[str]:
    return [
        f"Prices and amounts are in the original shares. Each is {factor:.4g} of today's."
        for factor in factors[-1:]
        if abs(factor - 1) > 0.001
    ]


def split_notes(
    close: pd.Series, splits: Mapping[int, float], matters: np.ndarray | None = None
) -> list[str]:
    notes = [
        f"Prices from {stamp(close.index[bar])} on are adjusted for a {_named(ratio)} split."
        for bar, ratio in splits.items()
    ]
    moves = np.diff(np.log(close.to_numpy()), prepend=np.log(close.iloc[0]))
    if matters is not None:
        moves *= matters
    if abs(moves[bar := np.abs(moves).argmax()]) > _LARGE_MOVE:
        date = stamp(close.index[bar])
        notes.append(
            f"The move of {np.expm1(moves[bar]):+.0%} on {date} is taken as real. "
            f"If it is a split, give its ratio: --splits {date[:10]}=RATIO."
        )
    return notes
