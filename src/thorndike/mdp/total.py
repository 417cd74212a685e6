"""Optimal policies for total reward, without discounting."""

import numpy as np

from thorndike.mdp.answer import Answer, Effort, UnboundedError
from thorndike.mdp.bellman import STOP, Bellman
from thorndike.mdp.ceiling import shortfall
from thorndike.mdp.ending_policies import improve, still_ending
from thorndike.mdp.endings import lasting, states_with, way_out

_MOST_HINTS = 5


def solve_total(bellman: Bellman, effort: Effort) -> Answer:
    """A state that can go on for ever at no reward may STOP, which stands for doing so."""
    idle = lasting(bellman, bellman.reward[:-1] == 0)
    may_stop = states_with(bellman, idle) | (np.diff(bellman.first_pair) == 0)
    pairs, values = improve(bellman, _ending_policy(bellman, may_stop), may_stop, effort)
    for hints_left in reversed(range(_MOST_HINTS)):
        above, hint = shortfall(bellman, values, effort.tolerance / 2)
        if above <= effort.tolerance / 2 or not hints_left:
            break
        # Many changes may gain together where each alone gains less than rounding.
        hinted = still_ending(bellman, np.where(hint == STOP, pairs, hint), pairs)
        if not (bellman.chain(hinted).solve(1.0) - values).sum() > above / 100:
            break
        pairs, values = improve(bellman, hinted, may_stop, effort)
    bound = above + 2 * bellman.chain(pairs).error_of_totals(values)
    if (resting := (pairs == STOP) & states_with(bellman, idle)).any():
        advantage = bellman.q_values(values)[:-1] - values[bellman.pair_state]
        pairs = _end_if_as_good(bellman, pairs, resting, idle, advantage, values)
    return Answer(pairs, values, bound)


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
