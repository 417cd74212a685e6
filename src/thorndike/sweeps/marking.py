"""The exact values of a stack's policies, worked out several readings at a time."""

from collections import deque
from concurrent.futures import Executor, Future
from typing import Self

import numpy as np

from thorndike.sweeps.cell import Cell

_ACTIONS_A_GROUP = 2**20
_MOST_WAITING_BYTES = 2**25


class Marking:
    """Has filled `values`, which is runs by points, once its `with` block ends."""

    def __init__(self, cell: Cell, values: np.ndarray, helpers: Executor | None) -> None:
        self._scores, self._values, self._helpers = cell.scores, values, helpers
        (runs, points), policy = values.shape, cell.empty_policy()
        size = max(1, min(points, _ACTIONS_A_GROUP // (runs * len(policy))))
        self._group = np.zeros((size, runs, len(policy)), policy.dtype)
        self._waiting = deque[Future[None]]()

    def room_for(self, point: int) -> np.ndarray:
        """Where to write each run's policy."""
        policies: np.ndarray = self._group[point % len(self._group)]
        return policies

    def filled(self, point: int) -> None:
        count = point % len(self._group) + 1
        is_due = count == len(self._group) or point + 1 == self._values.shape[1]
        if not (is_due and self._scores.scorer):
            return
        points = slice(point + 1 - count, point + 1)
        if self._helpers:
            self._waiting.append(
                self._helpers.submit(self._mark, self._group[:count].copy(), points)
            )
            self._leave(max(1, _MOST_WAITING_BYTES // self._group.nbytes))
        else:
            self._mark(self._group[:count], points)

    def _mark(self, policies: np.ndarray, points: slice) -> None:
        values = self._scores.curve(policies.reshape(-1, policies.shape[-1]))
        self._values[:, points] = values.reshape(len(policies), -1).T

    def _leave(self, most_waiting: int) -> None:
        while len(self._waiting) > most_waiting:
            self._waiting.popleft().result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type | None, *_: object) -> None:
        try:
            if not error:
                self._leave(0)
        finally:
            for future in self._waiting:
                future.cancel()
