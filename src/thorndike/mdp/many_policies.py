"""The start values of many policies of one small model, in microseconds each."""

import numpy as np
from scipy import sparse

from thorndike.engine.compile import kernel
from thorndike.mdp.endings import state_graph
from thorndike.mdp.graphs import banded_order
from thorndike.mdp.linear import Envelope, eliminate
from thorndike.mdp.model import Model
from thorndike.mdp.rows import Rows, room_for_policy, rows_of

_MOST_COST = 10**7


class BandedModel:
    """A model with its states reordered so that every policy's equations lie in one narrow band."""

    def __init__(self, model: Model, gamma: float) -> None:
        bellman, size = model.bellman, len(model.states)
        graph = state_graph(bellman, np.ones(len(model.action), bool))
        self._order = banded_order(graph)
        band = Envelope(rows_of(graph[self._order][:, self._order], np.zeros(size), gamma))
        self.is_narrow, self._offsets = band.cost <= _MOST_COST, band.offsets
        self._rows = rows_of(
            sparse.csr_array(bellman.onward[:, self._order]), bellman.reward, gamma
        )
        self._first_pair, self._action = bellman.first_pair, np.array(model.action)
        self._start = model.start[self._order]

    def start_values(self, policies: np.ndarray) -> np.ndarray:
        """NaN for a policy that may never end at gamma 1."""
        size, found = len(self._order), np.empty(len(policies))
        chain = room_for_policy(self._rows, self._first_pair)
        chain = chain._replace(first=chain.first[self._order])
        scratch = np.empty(self._offsets[-1]), np.zeros(size), np.empty(size), np.empty(size)
        model = self._rows, self._first_pair, self._action, self._order, self._start
        _start_values(
            *model, np.ascontiguousarray(policies, np.int32), chain, self._offsets, *scratch, found
        )
        return found


@kernel
def _start_values(
    rows: Rows,
    first_pair: np.ndarray,
    action: np.ndarray,
    order: np.ndarray,
    start: np.ndarray,
    policies: np.ndarray,
    chain: Rows,
    offsets: np.ndarray,
    upper: np.ndarray,
    work: np.ndarray,
    leaks: np.ndarray,
    values: np.ndarray,
    found: np.ndarray,
) -> None:
    for number in range(len(policies)):
        for place, state in enumerate(order):
            pair, last = first_pair[state], first_pair[state + 1] - 1
            while pair < last and action[pair] != policies[number, state]:
                pair += 1
            chain.copy_row(place, rows, pair if pair <= last else len(action))
        eliminate(chain, offsets, upper, work, leaks, values)
        work[:], total = 0.0, 0.0
        for place in range(len(order)):
            total += start[place] * values[place]
        found[number] = total if abs(total) < np.inf else np.nan
