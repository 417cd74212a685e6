"""The one loop in which games are played, for training and for matches."""

from typing import NamedTuple, Protocol

import numpy as np

from thorndike.agents.afterstate import AfterstateRule, Position, Rules
from thorndike.engine.compile import compiled
from thorndike.engine.constants import require_unchanged
from thorndike.engine.parts import inline, part
from thorndike.engine.random import Random
from thorndike.engine.tree import borrow

IN_TURN, SELF_PLAY = 2, 3
"""Seatings, besides 0 and 1 for the learner's seat."""


class Rival(Protocol):
    def choose(self, rules: Rules, position: Position, count: int, random: Random) -> int:
        """One of the `count` moves that the rules have just counted."""


@part
class RandomRival(NamedTuple):
    def choose(self, rules: Rules, position: Position, count: int, random: Random) -> int:
        return random.below(count)


@part
class Match(NamedTuple):
    rules: Rules
    learner: AfterstateRule
    rival: Rival
    model: Rival  # The rival in imagined games. It has the same type.
    random: Random
    seating: int
    learns: bool
    planning: int  # Imagined games after each real one.
    opening: int
    longest: int
    tally: np.ndarray  # Real games by the learner's points, from the lowest up.

    def play(self, first_game: int, games: int) -> None:
        """From Python: play these games. Their numbers decide the seats."""
        require_unchanged(self)
        compiled(_play_games, self, 0, 0)(self, int(first_game), int(games))


def _play_games(match: Match, first_game: int, games: int) -> None:
    match = borrow(match)
    for game in range(first_game, first_game + games):
        seat = game % 2 if match.seating >= IN_TURN else match.seating
        # In training the random opening varies in length, so that the first moves are learned too.
        opening = game % (2 * match.opening + 1) if match.learns else match.opening
        for rehearsal in range(1 + match.planning):
            points = _play_game(match, match.model if rehearsal else match.rival, seat, opening)
            match.learner.learn(points)
            match.tally[len(match.tally) // 2 + points * (1 - 2 * seat)] += rehearsal == 0


@inline
def _play_game(match: Match, rival: Rival, seat: int, opening: int) -> int:
    rules, random = match.rules, match.random
    position = rules.start()
    for turn in range(match.longest):
        position = rules.roll(position, random)
        count = rules.count_moves(position)
        if turn < opening:
            position = rules.after(position, random.below(count))
        elif match.seating == SELF_PLAY or rules.mover(position) == seat:
            position = match.learner.play(rules, position, count, match.learns, random)
        else:
            position = rules.after(position, rival.choose(rules, position, count, random))
        if rules.is_over(position):
            return rules.points(position)
    return 0
