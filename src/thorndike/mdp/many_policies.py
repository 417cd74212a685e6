"""The start values of many policies of one small or certain model, in microseconds each.

In these parts the model is read-only and the writable arrays are scratch, whatever they hold, so
that each of a GPU's threads can have its own.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from thorndike.engine.compile import kernel
from thorndike.engine.memory import frozen
from thorndike.engine.parts import part
from thorndike.engine.tree import borrow, rebuilt
from thorndike.mdp.endings import state_graph
from thorndike.mdp.graphs import banded_order
from thorndike.mdp.linear import Envelope, eliminate
from thorndike.mdp.model import Model
from thorndike.mdp.rows import Rows, rows_of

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


def pair_finder(model: Model) -> Pairs:
    return Pairs(frozen(model.bellman.first_pair), frozen(model.action))


def endless_value(model: Model, gamma: float) -> float:
    """The value of any policy that may never end, where the signs of the rewards tell. Else NaN."""
    bellman, largest = model.bellman, np.abs(model.reward).max()
    if gamma < 1 or largest > 1e100:  # Overflow must not pass for endless.
        return np.nan
    going = bellman.reward[bellman.onward.sum(axis=1) > 1 - 1e-9]  # Rounding can hide an end.
    noise = 1e-12 * largest
    return -np.inf if (going < -noise).all() else np.inf if (going > noise).all() else np.nan


def _cost_of_rows(model: Model) -> float:
    """About as many operations as it takes to find and read a policy's pairs."""
    legal, actions = np.diff(model.bellman.first_pair), len(model.actions)
    passed_over = np.minimum(legal, actions - legal).sum()
    return float(8 * len(model.states) + passed_over + len(model.next_state) / actions)


@part
class CertainModel(NamedTuple):
    """A model in which each action leads to one state or ends, so a policy is just followed."""

    pairs: Pairs
    next_state: np.ndarray
    reward: np.ndarray
    gamma: float
    starts: np.ndarray
    chances: np.ndarray
    cost: float  # About as many operations as a policy takes.
    endless: float
    visit: np.ndarray  # By state: how many others were met before it, or -1.
    worth: np.ndarray  # By visit: its reward on the way out, and its value on the way back.

    def start_value(self, policy: np.ndarray) -> float:
        """Walk from each start to an end, a loop or a valued state, and value the way back."""
        visit, worth, gamma = self.visit, self.worth, self.gamma
        for state in range(len(visit)):
            visit[state] = -1
        clock, total = 0, 0.0
        for place in range(len(self.starts)):
            state, began, value = self.starts[place], clock, 0.0
            while state >= 0 and visit[state] < 0:
                pair = self.pairs.of(state, policy[state])
                visit[state], worth[clock] = clock, self.reward[pair]
                state, clock = self.next_state[pair], clock + 1
            if state >= 0 and visit[state] >= began:
                weight = 0.0  # Summed, as logarithms would round differently on a GPU.
                for step in range(clock - 1, visit[state] - 1, -1):
                    value, weight = worth[step] + gamma * value, 1.0 + gamma * weight
                value /= (1.0 - gamma) * weight if gamma < 1 else np.nan
            elif state >= 0:
                value = worth[visit[state]]
            for step in range(clock - 1, began - 1, -1):
                value = worth[step] = worth[step] + gamma * value
            total += self.chances[place] * value
        return total if abs(total) < np.inf else self.endless


def certain_model(model: Model, gamma: float) -> CertainModel | None:
    onward, starts, size = model.bellman.onward, np.flatnonzero(model.start), len(model.states)
    if np.diff(onward.indptr).max() > 1 or (onward.data != 1).any():
        return None
    next_state = np.full(onward.shape[0], -1)
    next_state[np.diff(onward.indptr) > 0] = onward.indices
    moves = frozen(next_state), frozen(model.bellman.reward), float(gamma)
    start = frozen(starts), frozen(model.start[starts])
    scratch = np.empty(size, np.int32), np.empty(size)
    cost, endless = _cost_of_rows(model), endless_value(model, gamma)
    return CertainModel(pair_finder(model), *moves, *start, cost, endless, *scratch)


@part
class BandedModel(NamedTuple):
    """A model with its states reordered so that every policy's equations lie in one narrow band."""

    pairs: Pairs
    rows: Rows
    order: np.ndarray
    start: np.ndarray
    offsets: np.ndarray
    cost: float  # About as many operations as a policy takes.
    endless: float
    chain: Rows  # Points into the entries of `rows`.
    upper: np.ndarray
    work: np.ndarray
    leaks: np.ndarray
    values: np.ndarray

    def start_value(self, policy: np.ndarray) -> float:
        rows, chain, total = self.rows, self.chain, 0.0
        for place in range(len(self.order)):
            pair = self.pairs.of(self.order[place], policy[self.order[place]])
            chain.first[place], chain.last[place] = rows.first[pair], rows.last[pair]
            chain.reward[place], self.work[place] = rows.reward[pair], 0.0
        eliminate(chain, self.offsets, self.upper, self.work, self.leaks, self.values)
        for place in range(len(self.order)):
            total += self.start[place] * self.values[place] if self.start[place] else 0.0
        return total if abs(total) < np.inf else self.endless


def banded_model(model: Model, gamma: float) -> BandedModel | None:
    if len(model.next_state) > 10**6:
        return None
    bellman, size = model.bellman, len(model.states)
    graph = state_graph(bellman, np.ones(len(model.action), bool))
    order = banded_order(graph)
    band = Envelope(rows_of(graph[order][:, order], np.zeros(size), gamma))
    if band.cost > _MOST_COST:
        return None
    rows = rows_of(sparse.csr_array(bellman.onward[:, order]), bellman.reward, gamma)
    rows = rebuilt(rows, lambda _, f: frozen(f) if isinstance(f, np.ndarray) else f)
    first, last = np.empty(size, np.uint32), np.empty(size, np.uint32)
    chain = rows._replace(first=first, last=last, reward=np.empty(size))
    places = frozen(order), frozen(model.start[order]), frozen(band.offsets)
    scratch = np.empty(band.offsets[-1]), np.empty(size), np.empty(size), np.empty(size)
    cost, endless = band.cost + _cost_of_rows(model), endless_value(model, gamma)
    return BandedModel(pair_finder(model), rows, *places, cost, endless, chain, *scratch)


QuickModel = CertainModel | BandedModel


def quick_start_values(quick: QuickModel, policies: np.ndarray) -> np.ndarray:
    """NaN for a policy that this cannot value. Threads may call this at once."""

    def own(_: str, field: Any) -> Any:
        is_scratch = isinstance(field, np.ndarray) and field.flags.writeable
        return np.empty_like(field) if is_scratch else field

    found = np.empty(len(policies))
    _value_each(rebuilt(quick, own), np.ascontiguousarray(policies, np.int32), found)
    return found


@kernel
def _value_each(quick: QuickModel, policies: np.ndarray, found: np.ndarray) -> None:
    quick = borrow(quick)
    for number in range(len(policies)):
        found[number] = quick.start_value(policies[number])
