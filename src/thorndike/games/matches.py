"""A learner's values, and sampled matches for games that cannot be scored exactly."""

import numpy as np

from thorndike.agents.afterstate import AfterstateRule, Position, Rules
from thorndike.engine.compile import kernel
from thorndike.engine.random import seeded
from thorndike.engine.tree import borrow
from thorndike.games.exact import Score
from thorndike.games.game import Game
from thorndike.games.listed import ListedRules
from thorndike.games.loop import Match, Rival

_GAMES_AT_ONCE = 20  # Ctrl-C waits for them.


@kernel
def worths_in(rules: Rules, learner: AfterstateRule, position: Position) -> np.ndarray:
    """The worth of each move of one position."""
    rules, learner = borrow(rules), borrow(learner)
    choices = learner.look_ahead(rules, position, rules.count_moves(position))
    worths = np.empty(choices.size())
    for move in range(choices.size()):
        worths[move] = choices.value(move)
    return worths


@kernel
def every_worth(rules: ListedRules, learner: AfterstateRule) -> np.ndarray:
    """The worth of each move of a listed game."""
    rules, learner = borrow(rules), borrow(learner)
    worths = np.empty(len(rules.leads_to))
    for position in range(len(rules.movers)):
        if not rules.is_over(position):
            choices = learner.look_ahead(rules, position, rules.count_moves(position))
            for move in range(choices.size()):
                worths[rules.first[position] + move] = choices.value(move)
    return worths


def sampled_score(
    game: Game,
    built: tuple[Rules, AfterstateRule],
    rival: Rival,
    seating: int,
    games: int,
    seed: int,
) -> Score:
    """The learner neither explores nor learns."""
    tally, random = np.zeros(2 * game.most_points + 1, np.int64), seeded(seed, "match")
    match = Match(
        *built, rival, rival, random, seating, False, 0, game.opening, game.longest, tally
    )
    for first in range(0, games, _GAMES_AT_ONCE):
        match.play(first, min(_GAMES_AT_ONCE, games - first))
    points = np.arange(-game.most_points, game.most_points + 1)
    win, draw, loss = (
        int(tally[kind].sum()) / games for kind in (points > 0, points == 0, points < 0)
    )
    return Score(win, draw, loss, int(tally @ points) / games, games)
