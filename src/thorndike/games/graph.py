"""Every position of a small game, and the moves between them."""

from array import array
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from thorndike.engine.memory import frozen
from thorndike.errors import InputError

MOST_POSITIONS = 1_000_000
MOST_MOVES = 20_000_000
_UNFINISHED = -1


@dataclass(frozen=True, eq=False)
class Graph:
    """Positions are numbered so that every move leads to a lower number. The start comes last."""

    numbers: dict[Hashable, int]
    first: np.ndarray
    """Where each position's moves begin in `names` and `after`, and then their total."""
    names: list[Hashable]
    after: np.ndarray
    movers: np.ndarray
    points: np.ndarray
    longest: int

    @cached_property
    def positions(self) -> list[Hashable]:
        return sorted(self.numbers, key=self.numbers.__getitem__)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.diff(self.first)

    @cached_property
    def before(self) -> np.ndarray:
        """The position in which each move is made."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @cached_property
    def move_seats(self) -> np.ndarray:
        seats: np.ndarray = self.movers[self.before]
        return seats

    def span(self, number: int) -> slice:
        """The moves of a position."""
        return slice(self.first[number], self.first[number + 1])


def explore(rules: Any, name: str) -> Graph:
    """Walk the game depth first, asking `rules` about each position once."""
    numbers: dict[Hashable, int] = {}
    names: list[Hashable] = []
    first, after, depths = array("q", [0]), array("i"), array("i")
    movers, points = array("b"), array("b")
    path: list[Any] = [(None, {}, iter([rules.start()]))]
    offered = 0
    while True:
        position, moves, unseen = path[-1]
        for child in unseen:
            if _is_new(child, numbers, name):
                numbers[child], replies = _UNFINISHED, _moves(rules, child, name)
                path.append((child, replies, iter(replies.values())))
                offered += len(replies)
                _require_small(len(numbers), offered, name)
                break
        else:
            path.pop()
            if not path:
                break
            children = [numbers[child] for child in moves.values()]
            numbers[position] = len(movers)
            names += moves
            after.extend(children)
            first.append(len(after))
            depths.append(1 + max(map(depths.__getitem__, children), default=-1))
            movers.append(_seat(rules, "mover", position, name) if moves else 0)
            points.append(0 if moves else (1, -1, 0)[_seat(rules, "winner", position, name)])
    if not names:
        raise InputError(f"{name} has no move in its start position. Check start and moves.")
    arrays = [frozen(np.array(numbered)) for numbered in (first, after, movers, points)]
    return Graph(numbers, arrays[0], names, arrays[1], arrays[2], arrays[3], depths[-1])


def _is_new(position: Any, numbers: dict[Hashable, int], name: str) -> bool:
    try:
        number = numbers.get(position)
    except TypeError:
        raise InputError(
            f"{name} has the position {position!r:.80}, which is not hashable. "
            "Use a tuple or a str."
        ) from None
    if number == _UNFINISHED:
        raise InputError(
            f"{name} can come back to the position {position!r:.80}, so it may never end. "
            "Count the moves in the position, and call a draw at some count."
        )
    return number is None


def _moves(rules: Any, position: Hashable, name: str) -> Mapping[Hashable, Any]:
    moves = rules.moves(position)
    if not isinstance(moves, Mapping):
        raise InputError(
            f"{name}.moves({position!r:.80}) returns {moves!r:.60}. "
            "It must return {move: next position}, which is empty once the game is over."
        )
    return moves


def _seat(rules: Any, method: str, position: Hashable, name: str) -> int:
    """0 or 1, or 2 for no winner."""
    seat, allowed = getattr(rules, method)(position), (0, 1, None) if method == "winner" else (0, 1)
    if seat not in allowed:
        raise InputError(
            f"{name}.{method}({position!r:.80}) returns {seat!r:.60}. "
            f"It must return {' or '.join(map(str, allowed))}."
        )
    return allowed.index(seat)


def _require_small(positions: int, moves: int, name: str) -> None:
    if positions > MOST_POSITIONS or moves > MOST_MOVES:
        raise InputError(
            f"{name} has over {MOST_POSITIONS:,} positions or {MOST_MOVES:,} moves, too many to "
            "list. Write its rules as a @td.part, as docs/games.md shows."
        )
