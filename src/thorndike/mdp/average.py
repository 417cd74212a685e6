"""Optimal policies for long-run average reward, with any number of closed classes."""

from dataclasses import replace

import numpy as np

from thorndike.errors import InputError
from thorndike.mdp import answer
from thorndike.mdp.answer import Answer, Effort
from thorndike.mdp.bellman import STOP, Bellman
from thorndike.mdp.ceiling import shortfall

_WARM_UP_SWEEPS = 100
_MOST_WORK = 2 * 10**9
_GAIN_NOISE = 1e-11
_DAMPING = 0.7  # Staying put some of the time changes no gain, and breaks up periods.


def solve_average(bellman: Bellman, effort: Effort) -> Answer:
    if effort.method in (answer.GAUSS_SEIDEL, answer.MODIFIED_POLICY_ITERATION):
        raise InputError(
            f"{effort.method} does not solve long-run averages. Use value-iteration, "
            "policy-iteration or the default."
        )
    values, sweeps = (
        np.zeros(bellman.size),
        {answer.AUTO: _WARM_UP_SWEEPS, answer.POLICY_ITERATION: 1},
    )
    most = sweeps.get(effort.method, effort.max_iterations + 1)
    # Policy iteration can founder on a poor policy that takes aeons to settle: then sweep on.
    while True:
        pairs, has_settled = _value_iteration(bellman, values, effort, most)
        found, most = _policy_iteration(bellman, pairs, effort), 4 * most
        is_spent = has_settled or most * (bellman.onward.nnz + 20_000) > _MOST_WORK
        if found.error_bound <= effort.tolerance or is_spent:
            return found


def _value_iteration(
    bellman: Bellman, values: np.ndarray, effort: Effort, most_sweeps: int
) -> tuple[np.ndarray, bool]:
    """Each sweep's changes tend to the gains, so it stops when they have settled."""
    gains = np.full(bellman.size, np.nan)
    for _ in range(most_sweeps):
        q = bellman.q_values(values)
        pairs = bellman.best_pairs(q)
        before, gains = gains, q[pairs] - values
        values += _DAMPING * gains
        effort.record(np.abs(gains - np.nan_to_num(before)).max())
        if np.abs(gains - before).max() <= 1e-4 * effort.tolerance + 4 * bellman.rounding(values):
            return pairs, True
    return pairs, False


def _policy_iteration(bellman: Bellman, pairs: np.ndarray, effort: Effort) -> Answer:
    """Howard's multichain method (Puterman, 1994, section 9.2): raise the gain, then the bias."""
    tried, owner = set(), bellman.pair_state
    while True:
        tried.add(hash(pairs.tobytes()))
        gains, bias = bellman.chain(pairs).average()
        if not np.isfinite([gains, bias]).all():
            return Answer(pairs, bias, np.inf, gains)
        reach, q = bellman.onward @ gains, bellman.q_values(bias)
        gain_noise = _GAIN_NOISE * np.abs(gains).max()
        q[:-1][reach[:-1] < reach[pairs][owner] - gain_noise] = -np.inf
        better = _switched(bellman, pairs, reach, gain_noise)
        if (better == pairs).all():
            sizes = (np.abs(bellman.reward) + bellman.onward @ np.abs(bias))[pairs]
            better = _switched(bellman, pairs, q, 24 * bellman.precision * sizes)
        above = (q[bellman.best_pairs(q)] - bias - gains).max()
        below = np.abs(q[pairs] - bias - gains).max()
        effort.record(max(above, below))
        if hash(better.tobytes()) in tried:
            missed, better = _missed_gain(bellman, pairs, gains, effort.tolerance / 2)
            if hash(better.tobytes()) in tried:
                bound = max(above, 0.0) + below + 2 * bellman.rounding(bias, gains) + missed
                return Answer(pairs, bias, float(bound), gains)
        pairs = better


def _missed_gain(
    bellman: Bellman, pairs: np.ndarray, gains: np.ndarray, enough: float
) -> tuple[float, np.ndarray]:
    """A better class may lie at the end of a way too unlikely for one step to show it."""
    if np.ptp(gains) == 0:
        return 0.0, pairs
    missed, hint = shortfall(replace(bellman, reward=0 * bellman.reward), gains, enough)
    hinted = np.where(hint == STOP, pairs, hint)
    helps = missed > enough and (bellman.chain(hinted).average()[0] - gains).sum() > missed / 100
    return missed + _GAIN_NOISE * np.abs(gains).max(), hinted if helps else pairs


def _switched(
    bellman: Bellman, pairs: np.ndarray, scores: np.ndarray, noise: np.ndarray | float
) -> np.ndarray:
    best = bellman.best_pairs(scores)
    return np.where(scores[best] > scores[pairs] + noise, best, pairs)
