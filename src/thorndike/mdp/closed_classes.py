"""Whether states that elimination found no way out of have none. Rounding can hide one."""

from typing import NamedTuple

import numpy as np

from thorndike.engine.memory import frozen
from thorndike.engine.parts import part
from thorndike.mdp.many_policies import Pairs, pair_finder
from thorndike.mdp.model import Model


@part
class Moves(NamedTuple):
    """Where each pair may lead, however unlikely."""

    pairs: Pairs
    first: np.ndarray
    next_state: np.ndarray
    ends: np.ndarray

    def are_closed(self, policy: np.ndarray, heads: np.ndarray, scratch: np.ndarray) -> bool:
        """Whether no head leads to an end, or to any state that another leads to.

        `heads` marks states, and `scratch` is 2 by states.
        """
        found_from, waiting = scratch[0], scratch[1]
        for state in range(len(heads)):
            found_from[state] = state if heads[state] else -1
        for head in range(len(heads)):
            waiting[0], count = head, int(heads[head] != 0)
            while count:
                count -= 1
                pair = self.pairs.of(waiting[count], policy[waiting[count]])
                if self.ends[pair]:
                    return False
                for entry in range(self.first[pair], self.first[pair + 1]):
                    state = self.next_state[entry]
                    if found_from[state] < 0:
                        found_from[state], waiting[count], count = head, state, count + 1
                    elif found_from[state] != head:
                        return False
        return True


def moves_of(model: Model) -> Moves:
    onward = model.bellman.onward
    graph = frozen(onward.indptr, np.int32), frozen(onward.indices, np.int32)
    return Moves(pair_finder(model), *graph, frozen(model.bellman.ends))
