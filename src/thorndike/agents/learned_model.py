"""What a count model has learned, as arrays and as a `Model`."""

from typing import NamedTuple

import numpy as np

from thorndike.agents.count_model import CountModel
from thorndike.engine.names import Names
from thorndike.mdp.model import Model
from thorndike.mdp.outcomes import grouped


class Estimates(NamedTuple):
    """The tried pairs in order of state and action, and their outcomes in order of pair."""

    state: np.ndarray
    action: np.ndarray
    owner: np.ndarray  # By outcome: its pair.
    outcomes: np.ndarray
    chance: np.ndarray
    visits: np.ndarray


def estimates(counts: CountModel) -> Estimates:
    state, action = np.nonzero(counts.pair_of >= 0)
    pairs = counts.pairs.take(counts.pair_of[state, action])
    owner = np.repeat(np.arange(len(pairs)), pairs["outcomes"])
    offset = np.arange(len(owner)) - (np.cumsum(pairs["outcomes"]) - pairs["outcomes"])[owner]
    found = counts.pool.take(pairs["first"][owner] + offset)
    visits = found["visits_so_far"] - np.roll(found["visits_so_far"], 1) * (offset > 0)
    return Estimates(state, action, owner, found, visits / pairs["visits"][owner], visits)


def learned_model(counts: CountModel, states: Names, actions: Names, costs: bool) -> Model:
    """It has only the actions that were tried, and starts in the first state that was seen."""
    state, action, owner, found, chance, _ = estimates(counts)
    amounts = 0.0 - found["reward"] if costs else found["reward"]
    columns = found["next_state"], chance, amounts, found["terminated"] > 0
    outcomes, _ = grouped(states, actions, state[owner], action[owner], *columns)
    return Model.from_outcomes(outcomes, [states[int(counts.seen[0]["state"])]], costs)
