"""Values that are weighted sums of features, whichever kind those are."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.contracts import Actions, State, Step
from thorndike.engine.memory import zeros
from thorndike.engine.names import Names
from thorndike.engine.parts import part
from thorndike.engine.spaces import Box, Spaces
from thorndike.errors import InputError
from thorndike.values.choices import Choices, cell_of, choices_from
from thorndike.values.coding import Coding, Recent, new_recent, tabulated
from thorndike.values.contract import Representation, Values
from thorndike.values.divergence import Watch, new_watch
from thorndike.values.slopes import Slopes
from thorndike.values.table import RANDOM_SPREAD


@part
class Linear(NamedTuple):
    cells: np.ndarray  # Features by actions, flat, so one feature's weights share a cache line.
    actions: Actions
    recent: Recent
    watch: Watch
    sums: np.ndarray  # The rest is scratch.
    slope_cells: np.ndarray
    slopes: np.ndarray

    def at(self, state: State) -> Choices:
        slot = self.recent.slot_of(state)
        for action in range(self.actions.size()):
            self.sums[uint64(action)] = self._sum(slot, action)
        return choices_from(self.sums, 0, self.actions, state)

    def value(self, state: State, action: int) -> float:
        return self._sum(self.recent.slot_of(state), action)

    def gradient(self, state: State, action: int) -> Slopes:
        slot = self.recent.slot_of(state)
        for entry in range(self.recent.counts[slot]):
            self.slope_cells[uint64(entry)] = self._cell(slot, entry, action)
            self.slopes[uint64(entry)] = self.recent.levels[slot, uint64(entry)]
        return Slopes(self.slope_cells, self.slopes, self.recent.counts[slot])

    def add(self, state: State, action: int, amount: float) -> None:
        self._add(self.recent.slot_of(state), action, amount)

    def move_toward(self, state: State, action: int, target: float, step_size: float) -> None:
        slot = self.recent.slot_of(state)
        self._add(slot, action, step_size * (target - self._sum(slot, action)))

    def tick(self, step: Step) -> None:
        if self.watch.is_due(step):
            action = min(step.action, self.actions.size() - 1)  # State values have one action.
            self.watch.record(self._sum(uint64(self.recent.latest[0]), action))

    def table(self) -> np.ndarray:
        return tabulated(self)

    def is_finite(self) -> bool:
        return self.watch.is_calm() and bool(np.isfinite(self.cells).all())

    def _cell(self, slot: uint64, entry: int, action: int) -> uint64:
        actions = self.actions.size()
        return cell_of(self.recent.features[slot, uint64(entry)] * actions, action, actions)

    def _sum(self, slot: uint64, action: int) -> float:
        total, levels = 0.0, self.recent.levels
        for entry in range(self.recent.counts[slot]):
            total += self.cells[self._cell(slot, entry, action)] * levels[slot, uint64(entry)]
        return total

    def _add(self, slot: uint64, action: int, amount: float) -> None:
        levels = self.recent.levels
        for entry in range(self.recent.counts[slot]):
            self.cells[self._cell(slot, entry, action)] += amount * levels[slot, uint64(entry)]


@dataclass(frozen=True)
class Basis(Representation):
    """A kind of features."""

    @abstractmethod
    def coding(self, states: Names | Box) -> Coding: ...

    def build(self, spaces: Spaces, initial: float | str, generator: np.random.Generator) -> Values:
        coding = self.coding(spaces.states)
        weights, watch = zeros((coding.features, spaces.num_actions)), new_watch(initial)
        if coding.first_weights is not None:
            if initial:
                raise InputError("Give the features' weights or initial, not both.")
            weights[:] = coding.first_weights[:, None]
            watch = new_watch(np.linalg.norm(coding.first_weights).item())
        elif isinstance(initial, str):
            weights[:] = generator.uniform(-RANDOM_SPREAD, RANDOM_SPREAD, weights.shape)
        elif initial:
            weights[:] = initial * np.reshape(coding.ones(), (-1, 1))
        recent, room = new_recent(coding, spaces.states), coding.most_active
        scratch = np.zeros(spaces.num_actions), np.zeros(room, np.int64), np.zeros(room)
        return Linear(weights.ravel(), spaces.legal, recent, watch, *scratch)
