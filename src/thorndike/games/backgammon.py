"""Backgammon as TD-Gammon played it: Tesauro's inputs, one hidden layer, and self-play."""

from collections.abc import Hashable, Sequence
from pathlib import Path

import numpy as np

from thorndike.agents.afterstate import Afterstate
from thorndike.agents.schedules import Decay
from thorndike.engine.spaces import Box
from thorndike.errors import InputError
from thorndike.games.backgammon_rules import (
    BAR,
    CHECKERS,
    INPUTS,
    MOST_PLAYS,
    OFF,
    OPENING,
    UNROLLED,
    BackgammonRules,
    Board,
    count_on,
    new_rules,
)
from thorndike.games.compiled import CompiledGame
from thorndike.values.network import Network


class Backgammon(CompiledGame):
    """Moves are written like "24/18 13/11", with the mover's own numbers for the points."""

    name, marks = "backgammon", ("X", "O")
    most_points, widest = 3, MOST_PLAYS
    games = 50_000
    shipped = Path(__file__).with_name("backgammon.player")  # docs/games.md says how to remake it.
    agent = Afterstate(
        alpha=Decay(0.05, 0.999993, 0.002, "episode"),
        epsilon=0.0,
        lambda_=0.5,
        draw=0.5,
        values=Network(hidden=80),
    )
    rules: BackgammonRules

    def __init__(self) -> None:
        super().__init__(new_rules(), Box(np.zeros(INPUTS), np.full(INPUTS, CHECKERS / 2)))

    def position(
        self, mine: Sequence[int], theirs: Sequence[int], dice: Sequence[int] = (), seat: int = 0
    ) -> Board:
        """From each side's 26 counts: off, the points 1 to 24 as it numbers them, and the bar."""
        for side in (mine, theirs):
            if len(side) != BAR + 1 or min(side) < 0 or sum(side) != CHECKERS:
                raise InputError(f"A side needs 26 counts that add up to 15, not {side!r:.120}.")
        if any(mine[point] and theirs[BAR - point] for point in range(1, BAR)):
            raise InputError("Both sides have checkers on one point. Each numbers from its home.")
        if len(dice) not in (0, 2) or not set(dice) <= set(range(1, 7)) or seat not in (0, 1):
            raise InputError("Give two dice from 1 to 6 or none, and a seat of 0 or 1.")
        rolled = int(8 * max(dice) + min(dice)) if len(dice) else UNROLLED
        return *_words(mine), *_words(theirs), seat, rolled

    def sides(self, position: Board) -> tuple[list[int], list[int]]:
        """The 26 counts of the player to move, and the other's."""
        mine, theirs = (
            [count_on(position[word], position[word + 1], point) for point in range(BAR + 1)]
            for word in (0, 2)
        )
        return mine, theirs

    def dice(self, position: Board) -> tuple[int, ...]:
        return divmod(position[5], 8) if position[5] > OPENING else ()

    def moves(self, position: Board) -> dict[Hashable, Board]:
        if self.points(position) is None and not self.dice(position):
            raise InputError("The dice are not rolled yet. Call game.roll(position) first.")
        return super().moves(position)

    def name_of(self, position: Board, move: int) -> str:
        play, names = self.rules.play(move), {OFF: "off", BAR: "bar"}
        steps, hits, written = int(play["steps"]), int(play["hits"]), []
        for shift in (30, 20, 10, 0):
            source, target = divmod(steps >> shift & 1023, 32)
            if source:
                star, hits = "*" * (hits >> target & 1), hits & ~(1 << target)
                written.append(f"{names.get(source, source)}/{names.get(target, target)}{star}")
        return " ".join(written) or "pass"

    def show(self, position: Board) -> str:
        """The board as the player to move numbers it."""
        (mine, theirs), seat = self.sides(position), self.mover(position)
        me, them = self.marks[seat], self.marks[1 - seat]
        stacks = [me * mine[point] + them * theirs[BAR - point] for point in range(BAR)]

        def half(points: range) -> list[str]:
            rows = [[str(point) for point in points]]
            for height in range(5):
                rows.append([_checker(stacks[point], height) for point in points])
            cells = [[f"{cell:>3}" for cell in row] for row in rows]
            return ["".join([*row[:6], "  |", *row[6:]]).rstrip() for row in cells]

        notes = [
            f"{mark}: {side[BAR]} on the bar, {side[OFF]} off, "
            f"{sum(point * n for point, n in enumerate(side))} pips"
            for mark, side in ((me, mine), (them, theirs))
        ]
        if dice := self.dice(position):
            notes.append(f"{me} rolls {dice[0]}-{dice[1]}")
        return "\n".join([*half(range(13, 25)), "", *half(range(12, 0, -1))[::-1], "", *notes])


def _words(side: Sequence[int]) -> tuple[int, int]:
    high, low = divmod(sum(int(n) << 4 * point for point, n in enumerate(side)), 16**13)
    return low, high


def _checker(stack: str, height: int) -> str:
    if height == 4 and len(stack) > 5:
        return str(len(stack))
    return stack[height : height + 1] or ("" if height else ".")
