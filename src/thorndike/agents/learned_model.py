"""What a count model has learned, as a `Model`."""

import numpy as np

from thorndike.agents.count_model import CountModel
from thorndike.engine.names import Names
from thorndike.mdp.model import Model
from thorndike.mdp.outcomes import grouped


def learned_model(counts: CountModel, states: Names, actions: Names) -> Model:
    """It has only the actions that were tried, and starts in the first state that was seen."""
    state, action = np.nonzero(counts.pair_of >= 0)
    pairs = counts.pairs[counts.pair_of[state, action]]
    owner = np.repeat(np.arange(len(pairs)), pairs["outcomes"])
    offset = np.arange(len(owner)) - (np.cumsum(pairs["outcomes"]) - pairs["outcomes"])[owner]
    found = counts.pool[pairs["first"][owner] + offset]
    visits = found["visits_so_far"] - np.roll(found["visits_so_far"], 1) * (offset > 0)
    columns = (
        found["next_state"],
        visits / pairs["visits"][owner],
        found["reward"],
        found["terminated"] > 0,
    )
    outcomes, _ = grouped(states, actions, state[owner], action[owner], *columns)
    return Model.from_outcomes(outcomes, [states[int(counts.seen[0]["state"])]])
