"""Gauss-Seidel sweeps: each state's new value is used at once, so their order matters."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.compile import compiled, kernel
from thorndike.engine.parts import part
from thorndike.mdp.bellman import STOP, Bellman
from thorndike.mdp.rows import Rows, room_for_policy

FOLLOWING_SWEEPS = 12
_MOSTLY = 0.6  # With less of a policy's flow going one way, sweeps alternate.


@part
class Reordered(NamedTuple):
    """A model with its states renumbered, and each pair's return to its own state solved out."""

    rows: Rows
    first_pair: np.ndarray
    values: np.ndarray
    choices: np.ndarray  # The place of each state's pair among its own, or STOP.


class Sweeper:
    """Raises values toward the optimum from below, visiting states nearest the rewards first."""

    def __init__(
        self, bellman: Bellman, gamma: float, values: np.ndarray, pairs: np.ndarray
    ) -> None:
        rows, self._first_pair = bellman.rows(gamma), bellman.first_pair
        is_source = bellman.ends[:-1] | (bellman.reward[:-1] == bellman.reward[:-1].max())
        self._order = _outward_from(
            np.unique(bellman.pair_state[is_source]), rows, self._first_pair
        )
        choices = np.where(pairs == STOP, STOP, pairs - self._first_pair[:-1])[self._order]
        bounds = np.zeros(len(rows.first) + 1, np.uint32)
        column, weight, reward = map(np.zeros_like, (rows.column, rows.weight, rows.reward))
        room = Rows(bounds[:-1], bounds[1:], column, weight, reward, 1.0)
        self._model = Reordered(room, np.zeros_like(self._first_pair), values[self._order], choices)
        _reorder(rows, self._first_pair, self._order, np.empty_like(self._order), self._model)
        self._policy = room_for_policy(room, self._model.first_pair)
        self._improve = compiled(_improve, self._model, False, 0.0, 0.0)
        self._follow = compiled(_follow, self._model, self._policy, 0, 0, 0)
        self._backward = False

    def sweep(self, negligible: float, least_gain: float = 0.0, follow: int = 0) -> float:
        """One greedy sweep, then `follow` cheaper ones of its policy.

        Returns its largest change.
        """
        change, first, last = self._improve(self._model, self._backward, negligible, least_gain)
        inward = self._follow(self._model, self._policy, first, last, follow)
        self._backward = inward < _MOSTLY and not self._backward
        return change

    def result(self) -> tuple[np.ndarray, np.ndarray]:
        values, choices = np.empty_like(self._model.values), np.empty_like(self._model.choices)
        values[self._order], choices[self._order] = self._model.values, self._model.choices
        return values, np.where(choices == STOP, STOP, self._first_pair[:-1] + choices)


def _outward_from(sources: np.ndarray, rows: Rows, first_pair: np.ndarray) -> np.ndarray:
    size = len(first_pair) - 1
    order, is_placed = np.empty(size, np.uint32), np.zeros(size, bool)
    order[: len(sources)], is_placed[sources] = sources, True
    scratch = np.zeros(size + 2, np.uint32), np.empty_like(rows.column)
    placed = _search_backward(
        rows.first[first_pair], rows.column, order, len(sources), is_placed, *scratch
    )
    order[placed:] = np.flatnonzero(~is_placed)
    return order


@kernel
def _search_backward(
    first: np.ndarray,
    column: np.ndarray,
    order: np.ndarray,
    placed: int,
    is_placed: np.ndarray,
    bounds: np.ndarray,
    origins: np.ndarray,
) -> int:
    for entry in range(len(column)):
        bounds[column[entry] + uint64(2)] += 1
    for state in range(len(order)):
        bounds[state + 2] += bounds[state + 1]
    for state in range(len(order)):
        for entry in range(first[state], first[state + 1]):
            origins[bounds[column[entry] + uint64(1)]] = state
            bounds[column[entry] + uint64(1)] += 1
    done = 0
    while done < placed:
        for entry in range(bounds[order[done]], bounds[order[done] + uint64(1)]):
            if not is_placed[origins[entry]]:
                order[placed], is_placed[origins[entry]] = origins[entry], True
                placed += 1
        done += 1
    return placed


@kernel
def _reorder(
    rows: Rows, first_pair: np.ndarray, order: np.ndarray, place_of: np.ndarray, model: Reordered
) -> None:
    new, row, kept = model.rows, 0, uint64(0)
    for place in range(len(order)):
        place_of[order[place]] = place
    for place in range(len(order)):
        state = order[place]
        for pair in range(first_pair[state], first_pair[state + uint64(1)]):
            start, staying = kept, 0.0
            for entry in rows.entries(pair):
                if rows.column[entry] == state:
                    staying += rows.gamma * rows.weight[entry]
                else:
                    new.column[kept], new.weight[kept] = (
                        place_of[rows.column[entry]],
                        rows.weight[entry],
                    )
                    kept += uint64(1)
            scale = 1.0 / (1.0 - staying) if staying < 1.0 - 1e-15 else 0.0
            for slot in range(start, kept):
                new.weight[slot] *= rows.gamma * scale
            new.reward[row] = rows.reward[pair] * scale if scale else -np.inf
            new.last[row] = kept
            row += 1
        model.first_pair[place + 1] = row
    new.last[row] = kept


def _improve(
    model: Reordered, backward: bool, negligible: float, least_gain: float
) -> tuple[float, int, int]:
    """The largest change, and the span of states whose change was not negligible."""
    rows, first_pair, values, choices = model
    largest, first, last = 0.0, len(values), 0
    for turn in range(len(values)):
        state = len(values) - 1 - turn if backward else turn
        old, own = values[uint64(state)], first_pair[uint64(state)]
        best, chosen = old + least_gain, STOP
        for pair in range(own, first_pair[uint64(state + 1)]):
            q = rows.back_up(pair, values)
            chosen = pair if q > best else chosen
            best = q if q > best else best
        if chosen != STOP:
            values[uint64(state)], choices[uint64(state)] = best, chosen - own
            largest = max(largest, best - old)
            if best - old > negligible:
                first, last = min(first, state), max(last, state + 1)
    return largest, first, last


def _follow(model: Reordered, policy: Rows, first: int, last: int, sweeps: int) -> float:
    """Sweep the present policy over a span. Returns the share of its moves that lead inward."""
    rows, first_pair, values, choices = model
    inward = total = 1e-9
    for state in range(first, last):
        if choices[state] != STOP:
            policy.copy_row(state, rows, first_pair[state] + choices[state])
        for entry in policy.entries(state):
            inward += policy.weight[entry] * (policy.column[entry] < state)
            total += policy.weight[entry]
    for sweep in range(sweeps):
        backward = inward < _MOSTLY * total and sweep % 2 == 1
        for turn in range(first, last):
            state = first + last - 1 - turn if backward else turn
            values[uint64(state)] = policy.back_up(state, values)
    return inward / total
