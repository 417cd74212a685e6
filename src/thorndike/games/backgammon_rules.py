"""Backgammon without the cube. A gammon counts 2 points and a backgammon 3.

Each side numbers the points from its own home: 0 is borne off, 1 to 24 the board, 25 the bar. Its
26 counts take four bits each, in two words. A position is (the two words of the player to move,
the other's two, the seat to move, the dice).
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.parts import inline, part
from thorndike.engine.random import Random

OFF, HOME, BAR, CHECKERS = 0, 6, 25, 15
UNROLLED, OPENING = 0, 1
"""Dice that are still to be rolled. Rolled ones are 8 * the higher + the lower."""
INPUTS = 198
_IN_A_WORD = 13
_IN_ORDER = -1
_LAYOUT = {24: 2, 13: 5, 8: 3, 6: 5}
_START = divmod(sum(n << 4 * point for point, n in _LAYOUT.items()), 16**_IN_A_WORD)[::-1]
_UNITS = np.array([[n >= 1, n >= 2, n >= 3, max(n - 3, 0) / 2] for n in range(16)])
PLAY = np.dtype([(name, np.int64) for name in ("low", "high", "hits", "steps")])
"""The mover's words after some steps, a bit for each point hit, and ten bits for each step."""
MOST_PLAYS = 4096  # Four steps from 15 points can be chosen in 3,060 ways, and fewer in 816.
Board = tuple[int, int, int, int, int, int]


@inline
def count_on(low: int, high: int, point: int) -> int:
    return (low >> 4 * point if point < _IN_A_WORD else high >> 4 * (point - _IN_A_WORD)) & 15


@inline
def shifted(low: int, high: int, source: int, target: int) -> tuple[int, int]:
    """The words after one checker moves."""
    for point, change in ((source, -1), (target, 1)):
        if point < _IN_A_WORD:
            low += change << 4 * point
        else:
            high += change << 4 * (point - _IN_A_WORD)
    return low, high


@inline
def rearmost(low: int, high: int) -> int:
    point = BAR if high else _IN_A_WORD - 1
    while point > OFF and not count_on(low, high, point):
        point -= 1
    return point


@part
class BackgammonRules(NamedTuple):
    plays: np.ndarray  # Scratch: `count_moves` lists the plays, level by level, for `after`.
    first_legal: np.ndarray
    inputs: np.ndarray

    def start(self) -> Board:
        return _START[0], _START[1], _START[0], _START[1], 0, OPENING

    def roll(self, position: Board, random: Random) -> Board:
        low, high, their_low, their_high, seat, dice = position
        while dice <= OPENING:
            one, other = 1 + random.below(6), 1 + random.below(6)
            if one != other or dice != OPENING:
                dice = 8 * max(one, other) + min(one, other)
        return low, high, their_low, their_high, seat, dice

    def mover(self, position: Board) -> int:
        return position[4]

    def count_moves(self, position: Board) -> int:
        """As many dice as possible must be played. If only one of two can be, the higher."""
        root, higher, lower = self.plays[0], position[5] // 8, position[5] % 8
        root["low"], root["high"], root["hits"], root["steps"] = position[0], position[1], 0, 0
        points, begin, end = self._their_points(position), 0, 1
        if higher == lower:
            for _ in range(4):
                longer = self._extend(begin, end, higher, points, _IN_ORDER, end)
                begin, end = end if longer > end else begin, longer
        else:
            highs = self._extend(0, 1, higher, points, 1, 1)
            lows = self._extend(0, 1, lower, points, highs, highs)
            both = self._extend(1, highs, lower, points, lows, lows)
            both = self._extend(highs, lows, higher, points, lows, both)
            if both > lows:
                begin, end = lows, both
            elif lows > 1:
                begin, end = 1, highs if highs > 1 else lows
        self.first_legal[0] = begin
        return end - begin

    def after(self, position: Board, move: int) -> Board:
        play, their_low, their_high = self.play(move), position[2], position[3]
        if play["hits"]:
            for point in range(1, BAR):
                if play["hits"] >> point & 1:
                    their_low, their_high = shifted(their_low, their_high, BAR - point, BAR)
        return their_low, their_high, play["low"], play["high"], 1 - position[4], UNROLLED

    def play(self, move: int) -> np.void:
        play: np.void = self.plays[uint64(self.first_legal[0] + move)]
        return play

    def is_over(self, position: Board) -> bool:
        return count_on(position[2], position[3], OFF) == CHECKERS

    def points(self, position: Board) -> int:
        is_gammon = count_on(position[0], position[1], OFF) == 0
        is_backgammon = is_gammon and rearmost(position[0], position[1]) >= BAR - HOME
        return (1 + is_gammon + is_backgammon) * (2 * position[4] - 1)

    def state(self, position: Board, seat: int) -> np.ndarray:
        """Tesauro's 198 inputs. `seat` always comes first, so the two for the turn are constant."""
        self._encode(0, position[2], position[3])
        self._encode(1, position[0], position[1])
        self.inputs[196], self.inputs[197] = 0.0, 1.0
        return self.inputs

    def _encode(self, side: int, low: int, high: int) -> None:
        for point in range(1, BAR):
            count, first = uint64(count_on(low, high, point)), 96 * side + 4 * (point - 1)
            for unit in range(4):
                self.inputs[uint64(first + unit)] = _UNITS[count, unit]
        self.inputs[192 + side] = count_on(low, high, BAR) / 2
        self.inputs[194 + side] = count_on(low, high, OFF) / CHECKERS

    def _their_points(self, position: Board) -> tuple[int, int]:
        """A bit for each point, as the mover numbers them, with one checker and with more."""
        blots = blocks = 0
        for point in range(1, BAR):
            count = count_on(position[2], position[3], BAR - point)
            blots |= (count == 1) << point
            blocks |= (count > 1) << point
        return blots, blocks

    def _extend(
        self, first: int, last: int, die: int, points: tuple[int, int], rivals: int, end: int
    ) -> int:
        """Append at `end` each play from `first` to `last` with a step more. Returns the new end.

        A result is dropped if a play from `rivals` on has it. A double needs no such search: its
        steps go in order, from the rear forward, which reaches each result once.
        """
        (blots, blocks), in_order = points, rivals == _IN_ORDER
        for parent in range(first, last):
            old = self.plays[uint64(parent)]
            low, high, steps = old["low"], old["high"], old["steps"]
            rear = rearmost(low, high)
            top = min(rear, steps >> 5 & 31) if in_order and steps else rear
            for source in range(top, BAR - 1 if rear == BAR else OFF, -1):
                target = max(source - die, OFF)
                may_bear_off = rear <= HOME and source == min(die, rear)
                is_open = may_bear_off if target == OFF else not blocks >> target & 1
                if is_open and count_on(low, high, source):
                    new = self.plays[uint64(end)]
                    new["low"], new["high"] = shifted(low, high, source, target)
                    new["hits"] = old["hits"] | (blots & 1 << target)
                    new["steps"] = steps << 10 | source << 5 | target
                    end += in_order or not self._repeats(rivals, end)
        return end

    def _repeats(self, begin: int, end: int) -> bool:
        new, found = self.plays[uint64(end)], False
        for index in range(begin, end):
            old = self.plays[uint64(index)]
            found |= (
                (old["low"] == new["low"])
                & (old["high"] == new["high"])
                & (old["hits"] == new["hits"])
            )
        return found


def new_rules() -> BackgammonRules:
    return BackgammonRules(np.zeros(MOST_PLAYS, PLAY), np.zeros(1, np.int64), np.zeros(INPUTS))
