"""States that wait their turn, most urgent first."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.memory import zeros
from thorndike.engine.parts import part


@part
class PriorityQueue(NamedTuple):
    """A binary heap from slot 1. Small urgencies add up outside it until they pass `threshold`."""

    heap: np.ndarray  # Slot 0 holds the length.
    slot_of: np.ndarray  # By state, and 0 outside the heap.
    urgency: np.ndarray
    threshold: float

    def is_empty(self) -> bool:
        return bool(self.heap[0] == 0)

    def urge(self, state: int, amount: float) -> None:
        urgency = self.urgency[uint64(state)] = self.urgency[uint64(state)] + amount
        if urgency > self.threshold:
            slot = self.slot_of[uint64(state)]
            if slot == 0:
                slot = self.heap[0] = self.heap[0] + 1
            while slot > 1 and self._urgency_at(slot >> 1) < urgency:
                self._put(slot, self.heap[uint64(slot >> 1)])
                slot >>= 1
            self._put(slot, state)

    def pop(self) -> int:
        first, length = self.heap[1], self.heap[0] - 1
        last, slot, child = self.heap[uint64(length + 1)], 1, 2
        while child <= length:
            child += child < length and self._urgency_at(child + 1) > self._urgency_at(child)
            if self._urgency_at(child) <= self.urgency[uint64(last)]:
                break
            self._put(slot, self.heap[uint64(child)])
            slot, child = child, 2 * child
        self._put(slot, last)
        self.heap[0], self.slot_of[uint64(first)], self.urgency[uint64(first)] = length, 0, 0.0
        return int(first)

    def _urgency_at(self, slot: int) -> float:
        return float(self.urgency[uint64(self.heap[uint64(slot)])])

    def _put(self, slot: int, state: int) -> None:
        self.heap[uint64(slot)], self.slot_of[uint64(state)] = state, slot


def new_priority_queue(states: int, threshold: float) -> PriorityQueue:
    heap, slot_of = zeros((states + 1,), np.int64), zeros((states,), np.int64)
    return PriorityQueue(heap, slot_of, zeros((states,)), threshold)
