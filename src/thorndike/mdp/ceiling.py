"""How far undiscounted values can lie below the optimum, rounding included."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from thorndike.errors import InputError
from thorndike.mdp.answer import Effort, UnboundedError
from thorndike.mdp.bellman import STOP, Bellman
from thorndike.mdp.ending_policies import improve
from thorndike.mdp.endings import recurring
from thorndike.mdp.graphs import row_of_entries

_FLATNESSES = 1e-8, 1e-7, 1e-9, 1e-6, 1e-10


class Shortfall(NamedTuple):
    most: float
    hint: np.ndarray
    """Pairs that may make up some of it, and STOP elsewhere."""


def shortfall(bellman: Bellman, values: np.ndarray, enough: float) -> Shortfall:
    """The most that any policy can gain on `values`: its summed advantages, each rounded up.

    That is a total-reward problem of its own. On a plateau of values a policy could dawdle so long
    that the rounding alone would add up. There a move may instead pick its outcome, which is no
    worse, and whose advantage is an exact difference.
    """
    best = Shortfall(np.inf, np.full(bellman.size, STOP))
    for flatness in _FLATNESSES:
        relaxed, origins = _relaxed(bellman, values, flatness * np.abs(values).max())
        try:
            pairs, gains = _solve(relaxed, bellman.rounding(values))
        except InputError:
            continue
        found = Shortfall(float(gains.max()), origins[pairs])
        best = found if found.most < best.most else best
        if best.most <= enough or len(origins) == len(bellman.reward):
            break
    return best


def _relaxed(bellman: Bellman, values: np.ndarray, flat: float) -> tuple[Bellman, np.ndarray]:
    """The problem of advantages, and the pair that each of its pairs came from."""
    onward, owner, entries = bellman.onward, bellman.pair_state, row_of_entries(bellman.onward)
    rises = values[onward.indices] - values[owner[entries]]
    is_flat = (bellman.reward == 0) & ~bellman.ends
    is_flat[entries[np.abs(rises) > flat]] = False
    kept, picks = np.flatnonzero(~is_flat[:-1]), np.flatnonzero(is_flat[entries])
    moves = sparse.csr_array(
        (np.ones(len(picks)), onward.indices[picks], np.arange(len(picks) + 1)),
        (len(picks), bellman.size),
    )
    advantages = bellman.q_values(values)[kept] - values[owner[kept]] + 2 * bellman.rounding(values)
    origins = np.concatenate([kept, entries[picks]])
    order = np.append(np.argsort(origins, kind="stable"), len(origins))
    first_pair = np.searchsorted(origins[order[:-1]], bellman.first_pair)
    relaxed = Bellman(
        first_pair,
        sparse.vstack([onward[kept], moves, onward[[STOP]]], format="csr")[order],
        np.concatenate([advantages, rises[picks], [0.0]])[order],
        np.concatenate([bellman.ends[kept], np.zeros(len(picks), bool), [True]])[order],
    )
    return relaxed, np.append(origins, STOP)[order]


def _solve(relaxed: Bellman, rounding: float) -> tuple[np.ndarray, np.ndarray]:
    nowhere, anywhere = np.full(relaxed.size, STOP), np.ones(relaxed.size, bool)
    try:
        return improve(relaxed, nowhere, anywhere, Effort(max_iterations=100_000))
    except UnboundedError:  # Some loop's rewards cancel. One that gains only rounding gains 0.
        loops = np.append(recurring(relaxed, relaxed.reward[:-1] >= -100 * rounding), False)
        relaxed.reward[loops] = np.minimum(relaxed.reward[loops], 0.0)
        return improve(relaxed, nowhere, anywhere, Effort(max_iterations=100_000))
