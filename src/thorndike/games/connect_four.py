"""Connect Four, on bitboards.

A position is (the stones of the player to move, the other's stones, the moves made). Bit
7 * column + row is a square. Row 6 stays empty, so that no line runs on into the next column.
"""

from typing import NamedTuple

import numpy as np

from thorndike.agents.afterstate import Afterstate
from thorndike.engine.parts import inline, part
from thorndike.engine.random import Random
from thorndike.engine.spaces import Box
from thorndike.games.compiled import CompiledGame
from thorndike.values.ntuples import NTuples

ROWS, COLUMNS = 6, 7
BOTTOM = sum(1 << 7 * column for column in range(COLUMNS))
BOARD = BOTTOM * ((1 << ROWS) - 1)
DIRECTIONS = 1, 6, 7, 8
Stones = tuple[int, int, int]


@inline
def count_bits(bits: int) -> int:
    count = 0
    while bits:  # LLVM makes this loop one instruction.
        bits &= bits - 1
        count += 1
    return count


@inline
def playable(mine: int, theirs: int) -> int:
    """The lowest free square of each column."""
    return ((mine | theirs) + BOTTOM) & BOARD


@inline
def has_four(stones: int) -> bool:
    fours = 0
    for step in DIRECTIONS:
        pairs = stones & (stones >> step)
        fours |= pairs & (pairs >> 2 * step)
    return fours != 0


@part
class ConnectFourRules(NamedTuple):
    squares: np.ndarray  # Scratch for `state`.

    def start(self) -> Stones:
        return 0, 0, 0

    def roll(self, position: Stones, random: Random) -> Stones:
        return position

    def mover(self, position: Stones) -> int:
        return position[2] % 2

    def count_moves(self, position: Stones) -> int:
        return count_bits(playable(position[0], position[1]))

    def after(self, position: Stones, move: int) -> Stones:
        mine, theirs, made = position
        free = playable(mine, theirs)
        for _ in range(move):
            free &= free - 1
        return theirs, mine | (free & -free), made + 1

    def is_over(self, position: Stones) -> bool:
        return has_four(position[1]) or position[2] == ROWS * COLUMNS

    def points(self, position: Stones) -> int:
        return (2 * self.mover(position) - 1) * has_four(position[1])

    def state(self, position: Stones, seat: int) -> np.ndarray:
        """By row: 0 out of reach, 1 the stones of `seat`, 2 the other's, 3 playable."""
        free = playable(position[0], position[1])
        ones, twos = position[1] | free, position[0] | free
        for row in range(ROWS):
            for column in range(COLUMNS):
                bit = 7 * column + row
                self.squares[row * COLUMNS + column] = (ones >> bit & 1) + 2 * (twos >> bit & 1)
        return self.squares


class ConnectFour(CompiledGame):
    """Moves are columns, from 1 to 7."""

    name, marks = "connect-four", ("X", "O")
    longest, widest = ROWS * COLUMNS, COLUMNS
    yardstick, opening = "alpha-beta", 4
    games, quick_games = 1_000_000, 30_000
    agent = Afterstate(
        alpha=0.2,
        epsilon=0.02,
        lambda_=0.6,
        draw=0.5,
        values=NTuples((ROWS, COLUMNS), mirrored=True),
    )

    def __init__(self) -> None:
        squares = np.zeros(ROWS * COLUMNS)
        super().__init__(ConnectFourRules(squares.copy()), Box(squares, squares + 3))

    def name_of(self, position: Stones, move: int) -> int:
        stone = self.rules.after(position, move)[1] ^ position[0]
        return (int(stone).bit_length() - 1) // 7 + 1

    def show(self, position: Stones) -> str:
        seat = self.mover(position)

        def mark(bit: int) -> str:
            if position[0] >> bit & 1:
                return self.marks[seat]
            return self.marks[1 - seat] if position[1] >> bit & 1 else "."

        rows = [[mark(7 * column + row) for column in range(COLUMNS)] for row in range(ROWS)]
        return "\n".join(" " + " ".join(row) for row in [*reversed(rows), list("1234567")])
