"""Ways to choose a policy from a fitted model. Each returns the chance of every pair."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from thorndike.logs.fit import Fit
from thorndike.logs.log import ratio
from thorndike.mdp.answer import Answer, Effort
from thorndike.mdp.bellman import STOP, Bellman
from thorndike.mdp.criterion import Criterion

STANDARD_ERRORS = 1.0
_MOST_ROUNDS = 5
_MOST_GAMMA = 1 - 1e-5  # A fitted model may loop for ever where the world does not.


def fit_and_solve(fit: Fit) -> np.ndarray:
    """The best policy if the model were exact."""
    seen = fit.counts > 0
    pairs = _solve(wary_equations(fit).only(seen), fit.gamma).pairs
    return always(fit, np.flatnonzero(seen)[pairs[pairs != STOP]])


def always(fit: Fit, pairs: np.ndarray) -> np.ndarray:
    """Take these pairs in their states, and act as logged in the others."""
    return _moved(fit, pairs, np.ones(len(fit.counts), bool))


def cautious(fit: Fit, min_count: int) -> np.ndarray:
    """Rare actions keep their logged chances, and the rest goes to the best of the others.

    That is baseline bootstrapping (Laroche, Trichelair and Tachet des Combes, 2019). Here a change
    must also beat the logged mix by more than its noise, or it is withdrawn and the rest replanned.
    """
    log, supported = fit.log, fit.counts >= min_count
    allowed = supported & (log.by_state(supported) > 1)[log.pair_state]
    equations, chosen = wary_equations(fit), np.zeros(0, int)
    for _ in range(_MOST_ROUNDS if allowed.any() else 0):
        choices, pairs = _choices(fit, equations, supported, allowed)
        best = _solve(choices, fit.gamma)
        chosen = pairs[best.pairs]
        chosen = chosen[chosen != STOP]
        values = np.where(log.by_state(fit.counts) > 0, best.values, worst_value(fit))
        allowed &= _is_clear_gain(fit, supported, values)
        if allowed[chosen].all():
            break
    return _moved(fit, chosen[allowed[chosen]], supported)


def worst_value(fit: Fit) -> float:
    return float(fit.logged.values[fit.log.by_state(fit.counts) > 0].min())


def wary_equations(fit: Fit) -> Bellman:
    """A state that the rows never act in counts as the worst that they do, and not as 0."""
    bellman, is_unknown = fit.bellman, fit.log.by_state(fit.counts) == 0
    if not is_unknown.any():
        return bellman
    return replace(bellman, reward=bellman.q_values(is_unknown * worst_value(fit), fit.gamma))


def _solve(bellman: Bellman, gamma: float) -> Answer:
    effort = Effort(tolerance=1e-6 * np.abs(bellman.reward).max())
    return Criterion(min(gamma, _MOST_GAMMA)).solve_equations(bellman, effort)


def _choices(
    fit: Fit, equations: Bellman, supported: np.ndarray, allowed: np.ndarray
) -> tuple[Bellman, np.ndarray]:
    """A problem whose actions are to act as logged, or to favour one allowed pair.

    Also returns the pair that each of its actions favours, which is STOP for the logged mix.
    """
    log, size = fit.log, equations.size
    state = np.concatenate([np.arange(size), log.pair_state[allowed]])
    order = np.argsort(state, kind="stable")
    state, pair = state[order], np.append(np.full(size, STOP), np.flatnonzero(allowed))[order]
    logged, rare = (equations.mixed_chain(fit.behaviour * kept) for kept in (True, ~supported))
    fixed = state + size * (pair != STOP)
    free = log.by_state(fit.behaviour * supported)[state]
    onward = sparse.vstack([logged.onward, rare.onward], "csr")[fixed]
    onward = onward + sparse.diags_array(free) @ equations.onward[pair]
    reward = np.append(logged.reward, rare.reward)[fixed] + free * equations.reward[pair]
    return Bellman(
        np.searchsorted(state, np.arange(size + 1)),
        sparse.vstack([onward, equations.onward[[STOP]]], "csr"),
        np.append(reward, 0.0),
        np.append(logged.ends[state], True),
    ), pair


def _is_clear_gain(fit: Fit, supported: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Whether favouring each pair beats the logged mix by more than noise and rounding."""
    log, targets, share = fit.log, fit.samples(values), fit.behaviour * supported
    q, noise = fit.mean(targets), ratio(fit.variances(targets), fit.counts)
    free, mix, mix_noise = (
        log.by_state(terms)[log.pair_state] for terms in (share, share * q, share**2 * noise)
    )
    error = np.sqrt(np.maximum(free * (free - 2 * share) * noise + mix_noise, 0))
    return np.asarray(free * q - mix > STANDARD_ERRORS * error + 1e-9 * np.abs(q).max())


def _moved(fit: Fit, pairs: np.ndarray, movable: np.ndarray) -> np.ndarray:
    """The logged behaviour, with the movable chances of their states given to these pairs."""
    log = fit.log
    moved = log.behaviour * (movable & np.isin(log.pair_state, log.pair_state[pairs]))
    chances = log.behaviour - moved
    chances[pairs] += log.by_state(moved)[log.pair_state[pairs]]
    return log.shares(chances)
