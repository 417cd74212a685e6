"""Whether a result is more than luck."""

import math
from statistics import NormalDist

import numpy as np

from thorndike.trading.performance import sharpe_ratio

LEVEL = 0.05


def shift_p_value(positions: np.ndarray, returns: np.ndarray) -> float:
    """The share of circular shifts of `positions` that predict `returns` at least as well.

    Shifts keep the runs in both series and break only their timing. Each covariance is divided by
    its own standard error, so that trading just when prices are wild does not pass for skill.
    """
    if np.ptp(positions) == 0 or np.ptp(returns) < 1e-14:
        return 1.0
    tilts, surprises = positions - positions.mean(), returns - returns.mean()
    variances = _sums_by_shift(tilts**2, surprises**2)
    scores = _sums_by_shift(tilts, surprises) / np.sqrt(
        np.maximum(variances, 1e-12 * variances.max())
    )
    return float(np.mean(scores >= scores[0] - 1e-9))


def _sums_by_shift(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.fft.irfft(np.fft.rfft(left).conj() * np.fft.rfft(right), len(left))


def deflated_sharpe(
    sharpe: float, bars: int, trials: int, variance: float, skew: float, kurtosis: float
) -> float:
    """The chance that the true Sharpe ratio beats the best that luck gives in so many trials.

    Bailey and López de Prado (2014). The ratio, and its `variance` over trials, are for one bar.
    """
    normal, luck = NormalDist(), 0.0
    if trials > 1:
        low, high = normal.inv_cdf(1 - 1 / trials), normal.inv_cdf(1 - 1 / (trials * math.e))
        luck = math.sqrt(variance) * ((1 - np.euler_gamma) * low + np.euler_gamma * high)
    spread = math.sqrt(max(1 - skew * sharpe + (kurtosis - 1) / 4 * sharpe**2, 1e-12))
    return normal.cdf((sharpe - luck) * math.sqrt(bars - 1) / spread)


def deflated_sharpe_of(returns: np.ndarray, trials: int) -> float:
    """Trials are taken to vary as independent ones without skill would.

    Their measured variance would count real differences between candidates as luck.
    """
    bars, scaled = len(returns), (returns - returns.mean()) / (returns.std() or 1.0)
    moments = float(np.mean(scaled**3)), float(np.mean(scaled**4))
    return deflated_sharpe(sharpe_ratio(returns), bars, trials, 1 / (bars - 1), *moments)
