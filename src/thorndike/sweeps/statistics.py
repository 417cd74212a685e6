"""Estimates over seeds, with 95% intervals."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

_RESAMPLES = 2000
_BOOTSTRAP_UP_TO = 1000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def mean(values: np.ndarray) -> Estimate:
    return _bootstrap(values, lambda sorted_values: sorted_values.mean(axis=-1), values)


def interquartile_mean(values: np.ndarray) -> Estimate:
    """The mean of the middle half, which a few lucky or failed runs cannot move."""
    cut = len(values) // 4
    ends = np.sort(values)[[cut, -cut - 1]] if len(values) else (0, 0)
    influences = np.clip(values, *ends) * len(values) / max(1, len(values) - 2 * cut)
    return _bootstrap(
        values,
        lambda sorted_values: sorted_values[..., cut : len(values) - cut].mean(axis=-1),
        influences,
    )


def _bootstrap(
    values: np.ndarray, statistic: Callable[[np.ndarray], np.ndarray], influences: np.ndarray
) -> Estimate:
    """Percentiles, widened for small samples (Hesterberg, 2015), and never inside the t interval.

    With many runs the two agree, and the t interval is used alone.
    """
    size = len(values)
    if size < 2:
        return Estimate(float(values[0]) if size else np.nan, np.nan, np.nan)
    estimate, reach = float(statistic(np.sort(values))), margin(influences)
    low, high = estimate - reach, estimate + reach
    if size <= _BOOTSTRAP_UP_TO:
        resampled = statistic(np.sort(np.random.default_rng(0).choice(values, (_RESAMPLES, size))))
        tail = special.ndtr(special.stdtrit(size - 1, 0.025) * np.sqrt(size / (size - 1)))
        low, high = (
            min(low, np.quantile(resampled, tail)),
            max(high, np.quantile(resampled, 1 - tail)),
        )
    return Estimate(estimate, float(low), float(high))


def margin(values: np.ndarray, comparisons: int = 1) -> float:
    """Half the t interval of a mean, at a level that holds for so many comparisons at once."""
    if len(values) < 2:
        return np.inf
    quantile = -special.stdtrit(len(values) - 1, 0.025 / comparisons)
    return float(quantile * values.std(ddof=1) / np.sqrt(len(values)))


def chance_of_beating(one: np.ndarray, other: np.ndarray, noise: float = 0.0) -> Estimate:
    """That a run of `one` scores above a run of `other`, with ties counted half.

    Both hold a score for each of the same seeds. Scores within `noise` are ties.
    """

    rivals = np.sort(other)
    below = np.searchsorted(rivals, one - noise) + np.searchsorted(rivals, one + noise, "right")
    chance, z = float(below.mean() / (2 * len(rivals))), 1.96**2 / len(one)
    # Wilson's interval, with a trial for each run: no two samples of that size vary more.
    middle, half = (
        (chance + z / 2) / (1 + z),
        np.sqrt(z * chance * (1 - chance) + z * z / 4) / (1 + z),
    )
    return Estimate(chance, float(max(0.0, middle - half)), float(min(1.0, middle + half)))


def is_lopsided(wins: int, losses: int, comparisons: int) -> bool:
    """By a two-sided sign test, at a level that holds for so many comparisons at once."""
    return bool(
        wins + losses and special.bdtr(min(wins, losses), wins + losses, 0.5) < 0.025 / comparisons
    )
