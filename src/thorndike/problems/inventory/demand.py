"""The demand of one period, as the chances of whole numbers of packs."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from thorndike.engine.settings import fraction, number
from thorndike.errors import InputError
from thorndike.mdp.outcomes import SUM_TOLERANCE

MOST_PACKS = 10**5
_NEGLIGIBLE = 1e-13
_MOST_COUNTS = 10**7
_units = number(0, 1e12)

Weighted = tuple[np.ndarray, np.ndarray]
"""Numbers of units, and a weight for each."""


def from_moments(mean: float, sd: float | None) -> Weighted:
    """Poisson without `sd`. Negative binomial if it scatters more than that, and else binomial.

    In all three, P(k) / P(k - 1) = a + b / k (Katz's family).
    """
    variance = mean if sd is None else sd**2
    if not variance:
        return np.array([mean]), np.ones(1)
    reach = 10 * math.sqrt(variance) + 40 * max(variance / mean, 1)
    if reach > _MOST_COUNTS:
        raise InputError("This demand is too widely spread. Count it in larger units.")
    counts = np.arange(max(math.floor(mean - reach), 0), math.ceil(mean + reach), dtype=float)
    a = 1 - mean / variance
    ratios = a + (mean**2 / variance - a) / counts[1:]
    logs = np.append(0.0, np.log(ratios[ratios > 0]).cumsum())
    counts, weights = counts[: len(logs)], np.exp(logs - logs.max())
    found = np.average(counts, weights=weights)
    found_sd = math.sqrt(np.average((counts - found) ** 2, weights=weights))
    if not np.allclose([found, found_sd], [mean, math.sqrt(variance)], rtol=0.01):
        raise InputError(
            f"No binomial demand has a mean of {mean:g} and an sd of {sd:g}. "
            "Give its chances instead, like demand={4: 0.5, 5: 0.5}."
        )
    return counts, weights


def from_chances(chances: Mapping[Any, Any]) -> Weighted:
    units = [_units("A demand", key) for key in chances]
    weights = [fraction(f"The chance of a demand of {key}", chances[key]) for key in chances]
    if abs(sum(weights) - 1) > SUM_TOLERANCE:
        raise InputError(f"The chances of demand add up to {sum(weights):g}. Make that 1.")
    return np.array(units), np.array(weights)


def from_history(sales: Any) -> Weighted:
    units = [_units(f"demand[{period}]", sold) for period, sold in enumerate(sales)]
    if abs(sum(units) - 1) <= SUM_TOLERANCE and any(sold % 1 for sold in units):
        raise InputError("These past sales add up to 1. Give chances as {units: chance}.")
    return np.array(units), np.ones(len(units))


def from_scipy(distribution: Any) -> Weighted:
    """Rounded to whole units, with what is below 0 counted as 0."""
    last = distribution.isf(_NEGLIGIBLE)
    if not last < _MOST_COUNTS:
        raise InputError("This demand is too widely spread. Count it in larger units.")
    counts = np.arange(max(last, 0) + 1.0)
    return counts, np.diff(distribution.cdf(counts + 0.5), prepend=0.0)


def in_packs(demand: Weighted, pack: int) -> np.ndarray:
    """The chances of 0, 1, 2... packs. A part of a pack is a chance of one, so the mean is kept."""
    units, weights = demand
    is_kept = weights > _NEGLIGIBLE * weights.sum()
    if not units[is_kept].any():
        raise InputError("The demand is always 0, so there is nothing to stock.")
    whole, part = np.divmod(units[is_kept] / pack, 1)
    if whole.max() >= MOST_PACKS:
        raise InputError(
            f"Demand reaches {whole.max() * pack:,.0f} units a period, over {MOST_PACKS:,} packs. "
            f"Set pack={10 ** math.ceil(math.log10(whole.max() * pack / 100))}."
        )
    shares = np.tile(weights[is_kept], 2) * np.append(1 - part, part)
    chances = np.trim_zeros(np.bincount(np.append(whole, whole + 1).astype(int), shares), "b")
    return np.asarray(chances / chances.sum())


def over_periods(chances: np.ndarray, periods: int) -> np.ndarray:
    """The chances of the total demand of several periods."""
    size = periods * (len(chances) - 1) + 1
    padded = 1 << size.bit_length()
    return np.maximum(np.fft.irfft(np.fft.rfft(chances, padded) ** periods, padded)[:size], 0.0)


def left_over(chances: np.ndarray, stock: np.ndarray) -> np.ndarray:
    """E(y - D)+ for each whole number y in `stock`."""
    sums = np.append(0.0, chances.cumsum().cumsum())
    return np.asarray(sums[np.clip(stock, 0, len(chances))] + np.maximum(stock - len(chances), 0))


def covering(chances: np.ndarray, chance: float) -> int:
    """The least stock that meets the demand with this chance."""
    return int(np.searchsorted(chances.cumsum()[:-1], chance - 1e-12))


def moments(chances: np.ndarray) -> tuple[float, float]:
    """The mean and the standard deviation."""
    counts = np.arange(len(chances))
    mean = float(chances @ counts)
    return mean, math.sqrt(chances @ (counts - mean) ** 2)
