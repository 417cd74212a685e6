"""The steps of an episode, kept until their returns are known."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.agents.backups import Backup
from thorndike.engine.contracts import StateSlots
from thorndike.engine.memory import enlarged, zeros
from thorndike.engine.parts import part
from thorndike.engine.settings import option, whole
from thorndike.engine.spaces import Spaces

_FIRST_ROOM = 128
_HEAVIEST = 1e100  # A product of many ratios would overflow.
_ENTRY = np.dtype(
    [
        ("action", "i8"),
        ("reward", "f8"),
        ("discount", "f8"),
        ("ratio", "f8"),
        ("target", "f8"),
        ("weight", "f8"),
    ]
)
_END = np.dtype([("size", "i8"), ("next_value", "f8")])


@part
class Episode(NamedTuple):
    """One that is cut off, by a time limit or at `longest`, ends with the next state's value."""

    states: StateSlots
    entries: np.ndarray
    end: np.ndarray
    longest: int

    def size(self) -> int:
        return int(self.end[0]["size"])

    def record(self, backup: Backup) -> bool:
        """True if it is time to `close`."""
        self.states.hold(self.size(), backup.state)
        entry, end = self.entries[uint64(self.size())], self.end[0]
        entry["action"], entry["reward"] = backup.action, backup.reward
        entry["discount"], entry["ratio"] = backup.discount, backup.ratio * backup.onward
        end["size"] += 1
        end["next_value"] = backup.next_value
        return backup.is_last or self.size() == self.longest

    def close(self) -> int:
        """Give each entry its return and that return's weight, start afresh, and say how many."""
        size, target, weight = self.size(), self.end[0]["next_value"], 1.0
        for time in range(size - 1, -1, -1):
            entry = self.entries[uint64(time)]
            target = entry["target"] = entry["reward"] + entry["discount"] * target
            weight = entry["weight"] = min(entry["ratio"] * weight, _HEAVIEST)
        self.end[0]["size"] = 0
        return size

    def needs_service(self) -> bool:
        return self.size() == len(self.entries)

    def service(self) -> Episode:
        room = min(4 * len(self.entries), self.longest)
        states = self.states._replace(slots=enlarged(self.states.slots, room))  # type: ignore[attr-defined]
        return self._replace(states=states, entries=enlarged(self.entries, room))


def new_episode(spaces: Spaces, longest: int) -> Episode:
    entries = zeros((_FIRST_ROOM,), _ENTRY)
    return Episode(spaces.slots(_FIRST_ROOM), entries, np.zeros(1, _END), longest)


def longest_option() -> int:
    meaning = "After this many steps, an estimate stands for the rest of the episode."
    return option(1000, meaning, whole(1))
