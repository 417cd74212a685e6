"""Optimal policies for long-run average reward, with any number of closed classes."""

import numpy as np

from thorndike.errors import InputError
from thorndike.mdp import answer
from thorndike.mdp.answer import Answer, Effort
from thorndike.mdp.bellman import Bellman

_WARM_UP_SWEEPS = 100
_DAMPING = 0.7  # Staying put some of the time changes no gain, and breaks up periods.


def solve_average(bellman: Bellman, effort: Effort) -> Answer:
    if effort.method in (answer.GAUSS_SEIDEL, answer.MODIFIED_POLICY_ITERATION):
        raise InputError(
            f"{effort.method} does not solve long-run averages. Use value-iteration, "
            "policy-iteration or the default."
        )
    sweeps = {answer.AUTO: _WARM_UP_SWEEPS, answer.POLICY_ITERATION: 1}
    pairs = _value_iteration(bellman, effort, sweeps.get(effort.method, effort.max_iterations + 1))
    return _policy_iteration(bellman, pairs, effort)


def _value_iteration(bellman: Bellman, effort: Effort, most_sweeps: int) -> np.ndarray:
    """Each sweep's changes tend to the gains, so it stops when they have settled."""
    values, gains = np.zeros(bellman.size), np.zeros(bellman.size)
    for _ in range(most_sweeps):
        q = bellman.q_values(values)
        pairs = bellman.best_pairs(q)
        before, gains = gains, q[pairs] - values
        values += _DAMPING * gains
        effort.record(np.abs(gains - before).max())
        if effort.history[-1] <= 0.01 * effort.tolerance + 4 * bellman.rounding(values):
            break
    return pairs


def _policy_iteration(bellman: Bellman, pairs: np.ndarray, effort: Effort) -> Answer:
    """Howard's multichain method (Puterman, 1994, section 9.2): raise the gain first, then the
    bias.
    """
    tried, owner = set(), bellman.pair_state
    while True:
        tried.add(hash(pairs.tobytes()))
        gains, bias = bellman.chain(pairs).average()
        reach, q = bellman.onward @ gains, bellman.q_values(bias)
        gain_noise = 1e-11 * np.abs(gains).max() + 8 * bellman.rounding(gains)
        keeps_gain = np.append(reach[:-1] >= reach[pairs][owner] - gain_noise, True)
        q[~keeps_gain] = -np.inf
        better = _switched(bellman, pairs, reach, gain_noise)
        if (better == pairs).all():
            better = _switched(bellman, pairs, q, 8 * bellman.rounding(bias))
        above = (q[bellman.best_pairs(q)] - bias - gains).max()
        below = np.abs(q[pairs] - bias - gains).max()
        effort.record(max(above, below))
        if hash(better.tobytes()) in tried:
            bound = (
                max(above, 0.0)
                + below
                + 2 * bellman.rounding(bias)
                + gain_noise * (np.ptp(gains) > 0)
            )
            return Answer(pairs, bias, float(bound), gains)
        pairs = better


def _switched(bellman: Bellman, pairs: np.ndarray, scores: np.ndarray, noise: float) -> np.ndarray:
    best = bellman.best_pairs(scores)
    return np.where(scores[best] > scores[pairs] + noise, best, pairs)
