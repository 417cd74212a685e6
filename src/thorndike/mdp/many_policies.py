"""The start values of many policies of one small or certain model, in microseconds each."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from thorndike.engine.compile import kernel
from thorndike.engine.parts import part
from thorndike.mdp.endings import state_graph
from thorndike.mdp.graphs import banded_order
from thorndike.mdp.linear import Envelope, eliminate
from thorndike.mdp.model import Model
from thorndike.mdp.rows import Rows, room_for_policy, rows_of

_MOST_COST = 10**7


@part
class Pairs(NamedTuple):
    first: np.ndarray  # By state.
    action: np.ndarray

    def of(self, state: int, action: int) -> int:
        """The row after the last pair's, which ends and earns nothing, if `state` has no action."""
        first, last = self.first[state], self.first[state + 1] - 1
        if first > last:
            return len(self.action)
        pair: int = min(first + action, last)  # Right at once where every action is legal.
        while pair > first and self.action[pair] > action:
            pair -= 1
        return pair


def _pairs_of(model: Model) -> Pairs:
    return Pairs(model.bellman.first_pair, np.array(model.action))


class CertainModel:
    """A model in which each action leads to one state or ends, so a policy is just followed."""

    def __init__(self, model: Model, gamma: float) -> None:
        onward, starts = model.bellman.onward, np.flatnonzero(model.start)
        self._size, next_state = len(model.states), np.full(onward.shape[0], -1)
        next_state[np.diff(onward.indptr) > 0] = onward.indices
        moves = next_state, np.array(model.bellman.reward), float(gamma)
        self._model = _pairs_of(model), *moves, starts, model.start[starts]

    @staticmethod
    def suits(model: Model) -> bool:
        onward = model.bellman.onward
        return bool(np.diff(onward.indptr).max() <= 1 and (onward.data == 1).all())

    def start_values(self, policies: np.ndarray) -> np.ndarray:
        """NaN for a policy that may never end at gamma 1."""
        found, size = np.empty(len(policies)), self._size
        scratch = np.full(size, -1), np.empty((size, 2), np.int64), np.empty(size)
        _follow_each(*self._model, np.ascontiguousarray(policies, np.int32), *scratch, found)
        return found


@kernel
def _follow_each(
    pairs: Pairs,
    next_state: np.ndarray,
    reward: np.ndarray,
    gamma: float,
    starts: np.ndarray,
    chances: np.ndarray,
    policies: np.ndarray,
    visit: np.ndarray,
    path: np.ndarray,
    values: np.ndarray,
    found: np.ndarray,
) -> None:
    """Walk from each start to an end, a state already valued or a loop, and value the way back."""
    clock = 0
    for number in range(len(policies)):
        began, total = clock, 0.0
        for place in range(len(starts)):
            state, length, value = starts[place], 0, 0.0
            while state >= 0 and visit[state] < began:
                visit[state], pair = clock + length, pairs.of(state, policies[number, state])
                path[length, 0], path[length, 1] = state, pair
                state, length = next_state[pair], length + 1
            if state >= 0 and visit[state] >= clock:
                entered = visit[state] - clock
                for step in range(length - 1, entered - 1, -1):
                    value = reward[path[step, 1]] + gamma * value
                value /= -np.expm1((length - entered) * np.log(gamma)) if gamma < 1 else np.nan
            elif state >= 0:
                value = values[state]
            for step in range(length - 1, -1, -1):
                value = values[path[step, 0]] = reward[path[step, 1]] + gamma * value
            total, clock = total + chances[place] * value, clock + length
        found[number] = total if abs(total) < np.inf else np.nan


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
        self._pairs, self._start = _pairs_of(model), model.start[self._order]

    def start_values(self, policies: np.ndarray) -> np.ndarray:
        """NaN for a policy that may never end at gamma 1."""
        size, found = len(self._order), np.empty(len(policies))
        chain = room_for_policy(self._rows, self._pairs.first)
        chain = chain._replace(first=chain.first[self._order])
        scratch = np.empty(self._offsets[-1]), np.zeros(size), np.empty(size), np.empty(size)
        model = self._rows, self._pairs, self._order, self._start
        _start_values(
            *model, np.ascontiguousarray(policies, np.int32), chain, self._offsets, *scratch, found
        )
        return found


@kernel
def _start_values(
    rows: Rows,
    pairs: Pairs,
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
            chain.copy_row(place, rows, pairs.of(state, policies[number, state]))
        eliminate(chain, offsets, upper, work, leaks, values)
        work[:], total = 0.0, 0.0
        for place in range(len(order)):
            total += start[place] * values[place]
        found[number] = total if abs(total) < np.inf else np.nan
