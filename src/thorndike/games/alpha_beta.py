"""A Connect Four opponent that searches a fixed depth, and counts open twos and threes."""

from typing import NamedTuple

import numpy as np

from thorndike.agents.afterstate import Rules
from thorndike.engine.parts import inline, part
from thorndike.engine.random import Random
from thorndike.games.connect_four import BOARD, DIRECTIONS, Stones, count_bits, has_four, playable

DEEPEST = 12
TWO, THREE, WIN = 1, 5, 10_000
_BEYOND = 2 * WIN
_LEVEL = np.dtype([(name, np.int64) for name in ("mine", "theirs", "untried", "alpha", "beta")])
_CENTRE_FIRST = tuple(63 << 7 * column for column in (3, 2, 4, 1, 5, 0, 6))


@inline
def promise(mine: int, theirs: int) -> int:
    """Points for each line of four that has two or three of `mine`, and none of `theirs`."""
    room, total = BOARD & ~theirs, 0
    for step in DIRECTIONS:
        lines = room & (room >> step) & (room >> 2 * step) & (room >> 3 * step)
        a, b, c, d = mine, mine >> step, mine >> 2 * step, mine >> 3 * step
        several, odd = lines & ((a & b) | (c & d) | ((a | b) & (c | d))), a ^ b ^ c ^ d
        total += TWO * count_bits(several & ~odd) + THREE * count_bits(several & odd)
    return total


@part
class AlphaBeta(NamedTuple):
    depth: int
    stack: np.ndarray  # Compiled methods cannot call themselves.

    def choose(self, rules: Rules, position: Stones, count: int, random: Random) -> int:
        """One of the best moves, drawn evenly. At depth 0 all are."""
        best, ties, chosen = -_BEYOND, 0, 0
        for move in range(count):
            mine, theirs, _ = rules.after(position, move)
            value = -self.search(mine, theirs, self.depth - 1, 1 - best) if self.depth else 0
            if value > best:
                best, ties = value, 0
            if value == best:
                ties += 1
                chosen = move if random.below(ties) == 0 else chosen
        return chosen

    def search(self, mine: int, theirs: int, depth: int, beta: int) -> int:
        """The negamax value for the player to move, or some value of at least `beta`."""
        level, alpha = 0, -_BEYOND
        while True:
            free = playable(mine, theirs)
            if has_four(theirs):
                value = level - depth - WIN  # A later loss is better.
            elif level == depth or not free:
                value = promise(mine, theirs) - promise(theirs, mine)
            else:
                node = self.stack[level]
                node["mine"], node["theirs"], node["untried"] = mine, theirs, free
                node["alpha"], node["beta"] = alpha, beta
                level, value = level + 1, _BEYOND + 1  # As if back from a move that is no good.
            while True:
                if level == 0:
                    return value
                node = self.stack[level - 1]
                node["alpha"] = max(node["alpha"], -value)
                if node["untried"] and node["alpha"] < node["beta"]:
                    break
                level, value = level - 1, node["alpha"]
            stone = 0
            for column in _CENTRE_FIRST:
                stone = stone if stone else node["untried"] & column
            node["untried"] ^= stone
            mine, theirs = node["theirs"], node["mine"] | stone
            alpha, beta = -node["beta"], -node["alpha"]


def new_alpha_beta(depth: int) -> AlphaBeta:
    return AlphaBeta(depth, np.zeros(DEEPEST, _LEVEL))
