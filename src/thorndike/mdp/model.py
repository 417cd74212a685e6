"""The sparse, named model of a finite decision problem."""

import copy
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from scipy import sparse

from thorndike.engine.memory import frozen, zeros
from thorndike.errors import InputError
from thorndike.mdp.bellman import Bellman
from thorndike.mdp.outcomes import Outcomes, Place, start_chances
from thorndike.mdp.sources import MOST_STATES, OutcomeFunction, explore, from_matrices

_TYPES = {
    "first_pair": np.int64,
    "action": np.int32,
    "first_outcome": np.int32,
    "next_state": np.int32,
    "probability": np.float64,
    "reward": np.float64,
    "terminated": np.bool_,
    "start": np.float64,
}


@dataclass(frozen=True, eq=False, repr=False)
class Model(Outcomes):
    """A finite decision problem, with named states and actions.

    Nothing is earned after an outcome that is `terminated`.
    """

    start: np.ndarray
    """The chance of starting in each state."""
    costs: bool = False
    """Whether `reward` holds negated costs, and results are to be reported as costs."""
    bellman: Bellman = field(init=False)

    def __post_init__(self) -> None:
        arrays: dict[str, Any] = {
            n: np.ascontiguousarray(getattr(self, n), kind) for n, kind in _TYPES.items()
        }
        bellman = _expectations(**arrays)
        # What the equations hold already is not kept twice.
        if not arrays["terminated"].any():
            arrays["first_outcome"] = bellman.onward.indptr[:-1]
        if len(self.reward) == len(self.action):
            arrays["reward"] = bellman.reward[:-1]
        vars(self).update({name: frozen(array) for name, array in arrays.items()}, bellman=bellman)

    @classmethod
    def from_outcomes(
        cls, outcomes: Outcomes, start: Any = None, costs: bool = False, place: Place | None = None
    ) -> Self:
        outcomes = outcomes.checked(costs, place)
        return cls(**vars(outcomes), start=start_chances(start, outcomes), costs=costs)

    @classmethod
    def from_function(
        cls,
        outcomes: OutcomeFunction,
        start: Hashable | list[Any] | Mapping[Any, float],
        *,
        costs: bool = False,
        max_states: int = MOST_STATES,
    ) -> Self:
        """The states that can be reached from `start`: one state, a list, or {state: chance}.

        `outcomes(state)` returns {action: [(probability, next_state, reward), ...]}. A fourth
        value, `terminated`, is optional. A state with no actions ends the episode.
        """
        starts = list(start) if isinstance(start, list | Mapping) else [start]
        chances = start if isinstance(start, list | Mapping) else starts
        return cls.from_outcomes(explore(outcomes, starts, max_states), chances, costs)

    @classmethod
    def from_arrays(
        cls,
        transitions: Any,
        rewards: Any,
        *,
        states: Iterable[Hashable] | None = None,
        actions: Iterable[Hashable] | None = None,
        start: Any = None,
        costs: bool = False,
    ) -> Self:
        """From an (A, S, S) array or A sparse matrices, and (S, A) rewards.

        A reward of -inf (or a cost of inf) marks an action that the state does not have.
        """
        outcomes = from_matrices(transitions, rewards, states, actions, costs)
        if len(outcomes.states) == 2 and isinstance(start, list) and start in ([0, 1], [1, 0]):
            raise InputError(f"start={start} could be states or chances. Give {{state: chance}}.")
        return cls.from_outcomes(outcomes, start, costs)

    @classmethod
    def from_table(cls, table: Mapping[Any, Mapping[Any, Any]], start: Any = None) -> Self:
        """From Gymnasium's form: `table[state][action]` lists (probability, next, reward,
        terminated).
        """
        if not isinstance(table, Mapping):
            raise InputError("The table must be {state: {action: [outcome, ...]}}. Give dicts.")
        return cls.from_outcomes(explore(table.get, list(table), 2 * len(table)), start)

    def starting_at(self, start: Any) -> Self:
        """This model from another start: one state, a list of states, or {state: chance}."""
        moved = copy.copy(self)
        vars(moved)["start"] = frozen(start_chances(start, self))
        return moved

    def __repr__(self) -> str:
        sizes = len(self.states), len(self.actions), len(self.next_state)
        return "Model({:,} states, {:,} actions, {:,} outcomes)".format(*sizes)

    @property
    def sign(self) -> float:
        """Turns rewards into what is reported."""
        return -1.0 if self.costs else 1.0

    @property
    def pair_state(self) -> np.ndarray:
        return self.bellman.pair_state

    def legal(self) -> np.ndarray:
        """States by actions: whether the pair exists."""
        mask = zeros((len(self.states), len(self.actions)), np.bool_)
        mask[self.pair_state, self.action] = True
        return mask

    def pairs_of(self, actions: np.ndarray) -> np.ndarray:
        """Each state's pair for the action given for it, or -1 if it has none."""
        pairs = np.full(len(self.states), -1)
        matching = np.flatnonzero(self.action == actions[self.pair_state])
        pairs[self.pair_state[matching]] = matching
        return pairs

    def actions_of(self, pairs: np.ndarray) -> np.ndarray:
        return np.where(pairs >= 0, self.action[pairs], -1)


def _expectations(
    first_pair: np.ndarray,
    first_outcome: np.ndarray,
    next_state: np.ndarray,
    probability: np.ndarray,
    reward: np.ndarray,
    terminated: np.ndarray,
    **_: np.ndarray,
) -> Bellman:
    first, ends = first_outcome, np.append(np.zeros(len(first_outcome) - 1, bool), True)
    if len(reward) != len(first) - 1:
        reward = np.add.reduceat(probability * reward, first[:-1])
    if terminated.any():
        ends[:-1] = np.logical_or.reduceat(terminated, first[:-1])
        first = first - np.searchsorted(np.flatnonzero(terminated), first).astype(np.int32)
        probability, next_state = probability[~terminated], next_state[~terminated]
    shape = len(first), len(first_pair) - 1
    onward = sparse.csr_array((probability, next_state, np.append(first, first[-1])), shape)
    return Bellman(first_pair, onward, np.append(reward, 0.0), ends)
