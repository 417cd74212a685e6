"""The exact values of a stack's policies, worked out several readings at a time."""

import functools
from collections import deque
from concurrent.futures import Executor, Future
from typing import Self

import numpy as np

from thorndike.sweeps.cell import Cell

_ACTIONS_A_GROUP = 2**20
_MOST_WAITING_BYTES = 2**23


class Marking:
    """Has filled the gaps in `values`, which is runs by points, once its `with` block ends."""

    def __init__(self, cell: Cell, values: np.ndarray, helpers: Executor | None) -> None:
        self._scores, self._values, self._helpers = cell.scores, values.T, helpers
        (runs, points), policy = values.shape, cell.empty_policy()
        self._size = max(1, min(points, _ACTIONS_A_GROUP // (runs * len(policy))))
        # The first holds the policies that came before the group.
        self._group = np.zeros((1 + self._size, runs, len(policy)), policy.dtype)
        self._is_gap = np.zeros((1 + points, runs), bool)  # Likewise, after a row with none.
        self._is_repeat = np.zeros((points, runs), bool)
        self._waiting = deque[Future[None]]()

    def room_for(self, point: int) -> np.ndarray:
        """Where to write each run's policy."""
        policies: np.ndarray = self._group[1 + point % self._size]
        return policies

    def filled(self, point: int) -> None:
        """The policies are needed only where this point's values are NaN."""
        count, self._is_gap[1 + point] = point % self._size + 1, np.isnan(self._values[point])
        points, group = slice(point + 1 - count, point + 1), self._group
        # A policy is compared with the one before only if that was a gap too, and so was written.
        is_gap, was_gap = self._is_gap[points.start + 1 : point + 2], self._is_gap[points]
        is_due = count == self._size or point + 1 == len(self._values)
        if not (self._scores.scorer and is_due and is_gap.any()):
            return
        is_same = (group[1 : count + 1] == group[:count]).all(axis=2)
        self._is_repeat[points] = is_gap & was_gap & is_same
        is_new = is_gap & ~self._is_repeat[points]
        job = functools.partial(self._mark, group[1 : count + 1][is_new], points, is_new)
        group[0] = group[count]
        if self._helpers:
            self._waiting.append(self._helpers.submit(job))
            self._leave(max(1, _MOST_WAITING_BYTES // group[1:].nbytes))
        else:
            job()

    def _mark(self, new_policies: np.ndarray, points: slice, is_new: np.ndarray) -> None:
        self._values[points][is_new] = self._scores.curve(new_policies)

    def _leave(self, most_waiting: int) -> None:
        while len(self._waiting) > most_waiting:
            self._waiting.popleft().result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type | None, *_: object) -> None:
        try:
            if not error:
                self._leave(0)
                for point, is_repeat in enumerate(self._is_repeat):
                    self._values[point, is_repeat] = self._values[point - 1, is_repeat]
        finally:
            for future in self._waiting:
                future.cancel()
