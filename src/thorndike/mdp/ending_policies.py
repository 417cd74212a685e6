"""Policy iteration among the policies that end, for total reward."""

import numpy as np

from thorndike.mdp import answer
from thorndike.mdp.answer import Effort, UnboundedError
from thorndike.mdp.bellman import STOP, Bellman
from thorndike.mdp.chain import TRANSIENT
from thorndike.mdp.sweeps import FOLLOWING_SWEEPS, Sweeper

_SWEEP_FROM_STATES = 2000
_MOST_SWEEPS = 1000


def improve(
    bellman: Bellman, pairs: np.ndarray, may_stop: np.ndarray, effort: Effort
) -> tuple[np.ndarray, np.ndarray]:
    """Policy iteration. A policy that ends stays one that ends, as only real gains change it."""
    values, tried = bellman.chain(pairs).solve(1.0), set()
    while True:
        noise = 8 * bellman.rounding(values)
        q = bellman.q_values(values)
        best = bellman.best_pairs(q)
        best[may_stop & (q[best] < 0)] = STOP
        effort.record(np.abs(q[best] - values).max())
        better = np.where(q[best] > q[pairs] + noise, best, pairs)
        if (better != pairs).any():
            better = still_ending(bellman, _hurried(bellman, better, values, noise, effort), pairs)
        tried.add(hash(pairs.tobytes()))
        if hash(better.tobytes()) in tried:
            return pairs, values
        pairs, values = better, bellman.chain(better).solve(1.0)


def _hurried(
    bellman: Bellman, pairs: np.ndarray, values: np.ndarray, noise: float, effort: Effort
) -> np.ndarray:
    """A better policy still, by the method's sweeps, which are cheaper than an exact solve."""
    method, values = effort.method, values.copy()
    if method == answer.POLICY_ITERATION or (
        method == answer.AUTO and len(pairs) < _SWEEP_FROM_STATES
    ):
        return pairs
    if method in (answer.AUTO, answer.GAUSS_SEIDEL):
        sweeper = Sweeper(bellman, 1.0, np.maximum(values, bellman.q_values(values)[pairs]), pairs)
        for _ in range(_MOST_SWEEPS):
            effort.record(sweeper.sweep(noise, noise, FOLLOWING_SWEEPS * (method == answer.AUTO)))
            if effort.history[-1] <= noise:
                break
        return sweeper.result()[1]
    for _ in range(_MOST_SWEEPS):
        q = bellman.q_values(values)
        best = bellman.best_pairs(q)
        pairs = np.where(q[best] > q[pairs] + noise, best, pairs)
        effort.record(np.abs(q[pairs] - values).max())
        values = q[pairs]
        if effort.history[-1] <= noise:
            break
        if method == answer.MODIFIED_POLICY_ITERATION:
            chain = bellman.chain(pairs)
            for _ in range(FOLLOWING_SWEEPS):
                values = chain.reward + chain.onward @ values
    return pairs


def still_ending(bellman: Bellman, pairs: np.ndarray, before: np.ndarray) -> np.ndarray:
    """An improvement that closes a loop has found endless gain, or else was only rounding."""
    while (loops := (chain := bellman.chain(pairs)).classes != TRANSIENT).any():
        gaining = chain.recurrent_average[0] > 1e-12 * np.abs(chain.reward[loops]).max()
        if gaining.any():
            raise UnboundedError("a policy can gain for ever", np.flatnonzero(gaining))
        pairs = np.where(loops, before, pairs)
    return pairs
