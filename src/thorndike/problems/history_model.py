"""The histories that can happen in a known model, as a model of their own."""

from dataclasses import replace
from typing import Any

import numpy as np

from thorndike.engine.names import Names
from thorndike.mdp.model import Model
from thorndike.mdp.sources import explore
from thorndike.problems.hidden import HiddenProblem
from thorndike.problems.histories import history_names, new_histories
from thorndike.problems.problem import Problem

_MOST_WORK = 1_000_000  # Outcomes, times the observations in each history.


class _TooManyOutcomesError(Exception):
    pass


def modelled_histories(inner: Problem, k: int, name: str) -> Problem | None:
    """Its hidden states are (history, true state). None without a model, or if too large."""
    spaces, room = inner.spaces, _MOST_WORK // (k + 1)
    model = inner.model if spaces.num_states * spaces.num_actions <= room else None
    if not model or len(model.next_state) > room:
        return None
    histories, names = new_histories(spaces, k), history_names(spaces, k)
    seen = inner.in_model(np.arange(histories.observations)).tolist()
    columns = model.probability, model.next_state, model.outcome_rewards(), model.terminated
    rows = list(zip(*(column.tolist() for column in columns), strict=True))
    first, actions = model.first_outcome.tolist(), model.action.tolist()

    def outcomes(hidden: tuple[int, int]) -> dict[int, Any]:
        nonlocal room
        history, state = hidden
        low, high = model.first_pair[state : state + 2].tolist()
        if (room := room - (first[high] - first[low])) < 0:
            raise _TooManyOutcomesError
        return {
            actions[pair]: [
                (chance, (histories.after(history, actions[pair], seen[to]), to), reward, ends)
                for chance, to, reward, ends in rows[first[pair] : first[pair + 1]]
            ]
            for pair in range(low, high)
        }

    starts = {(seen[s], s): model.start[s] for s in np.flatnonzero(model.start).tolist()}
    try:
        found = explore(outcomes, list(starts), _MOST_WORK)
    except _TooManyOutcomesError:
        return None
    states = Names((names[history], model.states[state]) for history, state in found.states)
    action = np.array(list(found.actions))[found.action]  # Some may never be on offer.
    named = replace(found, states=states, actions=model.actions, action=action)
    start = np.array([starts.get(state, 0.0) for state in found.states])
    whole = Model(**vars(named), start=start, costs=model.costs)
    problem = HiddenProblem(whole, [history for history, _ in states], name)
    problem.time_limit = inner.time_limit
    return problem
