"""Slow and plain versions of the games' rules, and two games that a user might write."""

from functools import cache
from typing import NamedTuple

import thorndike as td

BAR = 25


def backgammon_results(mine, theirs, dice):
    """Every pair of sides that a roll can leave, found by trying all steps in all orders."""
    orders = [dice * 2] if dice[0] == dice[1] else [dice, dice[::-1]]
    ends = {end for order in orders for end in _plays(tuple(mine), tuple(theirs), order)}
    most = max((len(used), sum(used)) for used, _ in ends)
    return {sides for used, sides in ends if (len(used), sum(used)) == most}


@cache
def _plays(mine, theirs, dice):
    steps = [
        step for source in range(1, 26) if dice and (step := _step(mine, theirs, source, dice[0]))
    ]
    longer = {((dice[0], *used), end) for step in steps for used, end in _plays(*step, dice[1:])}
    return longer or {((), (mine, theirs))}


def _step(mine, theirs, source, die):
    target, mine, theirs = source - die, list(mine), list(theirs)
    if not mine[source] or (mine[BAR] and source != BAR):
        return None
    if target <= 0 and (any(mine[7:]) or (target < 0 and any(mine[source + 1 :]))):
        return None
    if target > 0 and theirs[BAR - target] > 1:
        return None
    if target > 0 and theirs[BAR - target]:
        theirs[BAR - target], theirs[BAR] = 0, theirs[BAR] + 1
    mine[source] -= 1
    mine[max(target, 0)] += 1
    return tuple(mine), tuple(theirs)


FOURS = [
    [(column + n * across, row + n * up) for n in range(4)]
    for column in range(7)
    for row in range(6)
    for across, up in ((1, 0), (0, 1), (1, 1), (1, -1))
    if column + 3 * across < 7 and 0 <= row + 3 * up < 6
]


def dropped(board, column, seat):
    """A Connect Four board is {(column, row): seat}."""
    return board | {(column, sum(c == column for c, _ in board)): seat}


def open_lines(board, seat):
    """How many stones `seat` has in each line that the other has not blocked."""
    lines = [[board.get(square) for square in line] for line in FOURS]
    return [line.count(seat) for line in lines if 1 - seat not in line]


def negamax(board, seat, depth):
    mine, theirs = open_lines(board, seat), open_lines(board, 1 - seat)
    if 4 in theirs:
        return -10_000 - depth
    if depth == 0 or len(board) == 42:
        return mine.count(2) - theirs.count(2) + 5 * (mine.count(3) - theirs.count(3))
    free = [column for column in range(7) if (column, 5) not in board]
    return max(-negamax(dropped(board, column, seat), 1 - seat, depth - 1) for column in free)


class Sticks:
    """Take one to three sticks. Whoever takes the last wins, so leave a multiple of four."""

    def __init__(self, sticks=10):
        self.sticks = sticks

    def start(self):
        return self.sticks, 0

    def mover(self, position):
        return position[1]

    def moves(self, position):
        sticks, seat = position
        return {take: (sticks - take, 1 - seat) for take in (1, 2, 3) if take <= sticks}

    def winner(self, position):
        return 1 - position[1]


@td.part
class CompiledSticks(NamedTuple):
    sticks: int = 10
    num_states: int = 11

    def start(self):
        return self.sticks, 0

    def roll(self, position, random):
        return position

    def mover(self, position):
        return position[1]

    def count_moves(self, position):
        return min(position[0], 3)

    def after(self, position, move):
        return position[0] - move - 1, 1 - position[1]

    def is_over(self, position):
        return position[0] == 0

    def points(self, position):
        return 2 * position[1] - 1

    def state(self, position, seat):
        return position[0]
