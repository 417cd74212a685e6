"""Training games a second, on one core, with each game's default settings."""

from functools import partial

import thorndike as td
from benchmarks.timing import fastest, header, row
from thorndike.games.training import GameTraining

CASES = (
    # A name, its opponent, games played first, and games timed.
    ("tic-tac-toe", "self", 1000, 2_000_000),
    ("tic-tac-toe", "random", 1000, 2_000_000),
    ("connect-four", "self", 20_000, 9000),
    ("backgammon", "self", 5000, 1500),  # An untrained network plays far longer games.
)


def _go_on(player, games):
    GameTraining(player.lesson, player).run(player.episodes + games)


def main(scale=1.0):
    header("Game", "Opponent", "Training games a second")
    for name, opponent, first, games in CASES:
        player = td.train_game(name, opponent=opponent, episodes=int(first * scale))
        (seconds,) = fastest(partial(_go_on, player, int(games * scale)))
        row(name, opponent, f"{games * scale / seconds:,.0f}")
