"""Optimal policies for total reward, without discounting."""

from dataclasses import replace

import numpy as np

from thorndike.mdp import answer
from thorndike.mdp.answer import Answer, Effort, UnboundedError
from thorndike.mdp.bellman import STOP, Bellman
from thorndike.mdp.chain import TRANSIENT
from thorndike.mdp.endings import lasting, recurring, states_with, way_out
from thorndike.mdp.sweeps import FOLLOWING_SWEEPS, Sweeper

_SWEEP_FROM_STATES = 2000
_MOST_SWEEPS = 1000


def solve_total(bellman: Bellman, effort: Effort) -> Answer:
    """A state that can go on for ever at no reward may STOP, which stands for doing so."""
    idle = lasting(bellman, bellman.reward[:-1] == 0)
    may_stop = states_with(bellman, idle) | (np.diff(bellman.first_pair) == 0)
    pairs, values = _improve(bellman, _ending_policy(bellman, may_stop), may_stop, effort)
    advantage = bellman.q_values(values)[:-1] - values[bellman.pair_state]
    if (resting := (pairs == STOP) & states_with(bellman, idle)).any():
        pairs = _end_if_as_good(bellman, pairs, resting, idle, advantage, values)
    return Answer(pairs, values, _error_bound(bellman, pairs, values, advantage))


def _ending_policy(bellman: Bellman, may_stop: np.ndarray) -> np.ndarray:
    every = np.ones(len(bellman.pair_state), bool)
    pairs = way_out(bellman, every, settled=np.diff(bellman.first_pair) == 0)
    if (stuck := (pairs == STOP) & ~may_stop).any():
        pairs[stuck] = way_out(bellman, every, settled=~stuck)[stuck]
        if (stuck := (pairs == STOP) & ~may_stop).any():
            raise UnboundedError(
                "no policy ever ends, and the rewards never stop", np.flatnonzero(stuck)
            )
    return pairs


def _improve(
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
            better = _ending(bellman, _hurried(bellman, better, values, noise, effort), pairs)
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


def _ending(bellman: Bellman, pairs: np.ndarray, before: np.ndarray) -> np.ndarray:
    """An improvement that closes a loop has found endless gain, or else was only rounding."""
    while (loops := (chain := bellman.chain(pairs)).classes != TRANSIENT).any():
        gaining = chain.recurrent_average[0] > 1e-12 * np.abs(chain.reward[loops]).max()
        if gaining.any():
            raise UnboundedError("a policy can gain for ever", np.flatnonzero(gaining))
        pairs = np.where(loops, before, pairs)
    return pairs


def _end_if_as_good(
    bellman: Bellman,
    pairs: np.ndarray,
    resting: np.ndarray,
    idle: np.ndarray,
    advantage: np.ndarray,
    values: np.ndarray,
) -> np.ndarray:
    """Real actions in place of STOP: toward an end where that is as good, else idle ones."""
    noise = 8 * bellman.rounding(values)
    unsure = bellman.chain(pairs).reaches(resting)
    exits = way_out(bellman, advantage >= -noise, settled=~unsure)
    idling = bellman.best_pairs(np.where(idle, 0.0, -np.inf))
    stays = (exits == STOP) & (idling != STOP) & (unsure & (values <= noise) | resting)
    return np.where(stays, idling, np.where(unsure & (exits != STOP), exits, pairs))


def _error_bound(
    bellman: Bellman, pairs: np.ndarray, values: np.ndarray, advantage: np.ndarray
) -> float:
    """Each step can be off by a residual, so the error is that times the most steps there can be.

    Below, those are the policy's steps. Above, they are the steps of any policy of near-best
    actions, not counting its steps within loops: a loop that gains no more than rounding gains 0.
    """
    rounding, chain = bellman.rounding(values), bellman.chain(pairs)
    chain = chain.stopped(chain.classes != TRANSIENT)
    residual = np.abs(chain.reward + chain.onward @ values - values).max() + rounding
    below = residual * chain.earning(np.ones(len(values))).solve(1.0).max()
    excess, near = max(advantage.max(), 0.0) + rounding, 1e4 * below
    while True:
        above = excess * _most_steps(bellman, advantage >= -near)
        if above + rounding <= near or near >= -advantage.min():
            return float(2 * (below + above))  # Doubled, as the steps are computed numbers too.
        near = 10 * above


def _most_steps(bellman: Bellman, allowed: np.ndarray) -> float:
    counted = np.append(~recurring(bellman, allowed), False).astype(float)
    counting = replace(bellman, reward=counted).only(allowed)
    nowhere, anywhere = np.full(bellman.size, STOP), np.ones(bellman.size, bool)
    return float(_improve(counting, nowhere, anywhere, Effort())[1].max())
