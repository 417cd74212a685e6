"""Readings of a learner at evenly spaced steps, kept for scoring. Their number is bounded."""

from collections.abc import Iterable
from typing import Any

import numpy as np

_MOST = 48
_MOST_ENTRIES = 2**18


class Snapshots:
    """The spacing is a power of two that doubles as needed, so only the steps taken decide it."""

    def __init__(self, num_states: int, certain_steps: int) -> None:
        self._most = int(np.clip(_MOST_ENTRIES // num_states, 8, _MOST))
        self._spacing = 1 << max(4, (num_states // 4).bit_length())
        self.kept: dict[int, Any] = {}
        self._make_room(certain_steps)

    def next_after(self, steps: int) -> int:
        self._make_room(steps + 1)
        return (steps // self._spacing + 1) * self._spacing

    def wants(self, steps: int) -> bool:
        return steps % self._spacing == 0

    def restore(self, steps: np.ndarray, readings: Iterable[Any]) -> None:
        self._make_room(int(steps.max()))
        self.kept = {s: r for s, r in zip(steps.tolist(), readings, strict=True) if self.wants(s)}

    def _make_room(self, steps: int) -> None:
        while steps > self._most * self._spacing:
            self._spacing *= 2
            self.kept = {s: reading for s, reading in self.kept.items() if self.wants(s)}
