"""What a learner is told about a problem: its states, its actions and which are legal."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.contracts import Actions, StateSlots
from thorndike.engine.memory import zeros
from thorndike.engine.names import Names
from thorndike.engine.parts import part
from thorndike.errors import InputError

_MOST_UNROLLED_ACTIONS = 8


@part
class FewActions(NamedTuple):
    """Always legal. The count is part of the type, so loops over actions unroll."""

    slots: tuple[int, ...]

    def size(self) -> int:
        return len(self.slots)

    def allows(self, state: Any, action: int) -> bool:
        return True


@part
class ManyActions(NamedTuple):
    """Always legal."""

    total: int

    def size(self) -> int:
        return self.total

    def allows(self, state: Any, action: int) -> bool:
        return True


@part
class MaskedActions(NamedTuple):
    """Legal where a table of states by actions says so."""

    mask: np.ndarray

    def size(self) -> int:
        return int(self.mask.shape[1])

    def allows(self, state: int, action: int) -> bool:
        return bool(self.mask[uint64(state), uint64(action)])


@part
class LatestActions(NamedTuple):
    """Legal as last announced, where states are vectors and cannot index a table."""

    mask: np.ndarray

    def size(self) -> int:
        return len(self.mask)

    def allows(self, state: Any, action: int) -> bool:
        return bool(self.mask[uint64(action)])


@part
class RuledActions(NamedTuple):
    """Legal where the world's own `legal(state, action)` says so."""

    world: Any
    every: Actions

    def size(self) -> int:
        return self.every.size()

    def allows(self, state: Any, action: int) -> bool:
        return bool(self.world.legal(state, action))


def every_action(count: int) -> Actions:
    return FewActions((0,) * count) if count <= _MOST_UNROLLED_ACTIONS else ManyActions(count)


@part
class NumberSlots(NamedTuple):
    slots: np.ndarray
    total: int

    def admits(self, state: int) -> bool:
        return bool(uint64(np.int64(state)) < uint64(self.total))

    def flaw(self, state: int) -> float:
        return float(state)

    def hold(self, slot: int, state: int) -> None:
        self.slots[uint64(slot)] = state

    def carry(self, slot: int, state: int) -> int:
        return int(np.int64(state))

    def held(self, slot: int) -> int:
        return int(self.slots[uint64(slot)])


@part
class VectorSlots(NamedTuple):
    slots: np.ndarray

    def admits(self, state: Any) -> bool:
        return bool(self.flaw(state) == self.slots.shape[1])

    def flaw(self, state: Any) -> float:
        """The length of `state`, or NaN if it holds a number that is not finite."""
        length = float(len(state))
        for number in state:
            length += 0.0 * number
        return length

    def hold(self, slot: int, state: Any) -> None:
        for index in range(self.slots.shape[1]):
            self.slots[slot, index] = state[index]

    def carry(self, slot: int, state: Any) -> np.ndarray:
        self.hold(slot, state)
        return self.held(slot)

    def held(self, slot: int) -> np.ndarray:
        vector: np.ndarray = self.slots[slot]
        return vector


@dataclass(frozen=True, eq=False)
class Box:
    """Vectors of numbers between bounds, which may be infinite."""

    low: np.ndarray
    high: np.ndarray

    def __post_init__(self) -> None:
        low, high = (np.array(bounds, float).reshape(-1) for bounds in (self.low, self.high))
        if low.shape != high.shape or not (len(low) and (low <= high).all()):
            raise InputError(
                "A Box needs as many low bounds as high ones, and none above its high."
            )
        vars(self).update(low=low, high=high)


@dataclass(frozen=True, eq=False)
class Spaces:
    """Learners see states as numbers from 0 or as float vectors, and actions as numbers from 0."""

    states: Names | Box
    actions: Names
    legal: Actions
    afterstates: Any = None
    """A part with `afterstate(state, action) -> (afterstate, reward)`, if the problem offers it."""
    has_actions: np.ndarray | None = None
    """By state, whether anything is ever chosen there. None means everywhere."""

    @property
    def num_states(self) -> int:
        if isinstance(self.states, Box):
            raise InputError(
                "This problem's states are vectors of numbers, and a table needs a finite set. "
                "Bin the observations, for instance with gymnasium.wrappers.DiscretizeObservation."
            )
        return len(self.states)

    @property
    def num_actions(self) -> int:
        return len(self.actions)

    def of_world(self) -> tuple[Any, Any]:
        """The parts through which a learner reads the world. Their arrays are not the learner's."""
        return self.legal, self.afterstates

    def announced(self) -> Spaces:
        """These spaces with a fresh mask, for a caller that announces legal actions as it goes."""
        if isinstance(self.states, Box):
            return replace(self, legal=LatestActions(np.ones(self.num_actions, bool)))
        return replace(self, legal=MaskedActions(~zeros((self.num_states, self.num_actions), bool)))

    def slots(self, count: int) -> StateSlots:
        """Room for copies of `count` states."""
        if isinstance(self.states, Box):
            return VectorSlots(zeros((count, len(self.states.low))))
        return NumberSlots(zeros((count,), np.int64), len(self.states))
