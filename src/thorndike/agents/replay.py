"""Experience replay (Lin, 1992) as a model: the latest steps, drawn evenly."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.contracts import State, StateSlots, Step
from thorndike.engine.memory import zeros
from thorndike.engine.parts import part
from thorndike.engine.random import Random
from thorndike.engine.spaces import Spaces

_ENTRY = np.dtype([("action", "i8"), ("reward", "f8"), ("discount", "f8")])


@part
class Replay(NamedTuple):
    states: StateSlots  # Two for each entry: before and after.
    entries: np.ndarray
    recorded: np.ndarray

    def record(self, step: Step, discount: float) -> None:
        slot = self.recorded[0] % len(self.entries)
        self.recorded[0] += 1
        self.states.hold(2 * slot, step.state)
        self.states.hold(2 * slot + 1, step.next_state)
        entry = self.entries[slot]
        entry["action"], entry["reward"], entry["discount"] = step.action, step.reward, discount

    def sample(self, random: Random) -> tuple[State, int, float, float, State]:
        slot = random.below(min(self.recorded[0], len(self.entries)))
        entry = self.entries[uint64(slot)]
        state, next_state = self.states.held(2 * slot), self.states.held(2 * slot + 1)
        return state, entry["action"], entry["reward"], entry["discount"], next_state


def new_replay(spaces: Spaces, capacity: int) -> Replay:
    entries = zeros((capacity,), _ENTRY)
    return Replay(spaces.slots(2 * capacity), entries, np.zeros(1, np.int64))
