"""How well the players of the three games play.

`python -m benchmarks.game_strength tic-tac-toe|connect-four|backgammon|legal-moves [PLAYER]` runs
one part at full size, for a saved player if one is given. `main` runs the parts that are quick.
"""

import sys
import time

import numpy as np

import thorndike as td
from benchmarks.peers import gnu_backgammon
from benchmarks.timing import header, row
from thorndike.api.games import load_player, ready_player
from thorndike.engine.random import seeded
from thorndike.games.matches import worths_in


def tic_tac_toe(seeds=10):
    header("Tic-tac-toe", "Target", f"Seeds of {seeds} that meet it", "Widest gap")
    for seat, margin in (("first", 0.006), ("second", 0.01)):
        players = [
            td.train_game("tic-tac-toe", opponent="random", seat=seat, seed=s) for s in range(seeds)
        ]
        gaps = np.array([player.best.win - player.win for player in players])
        row(
            f"{seat} against random",
            f"within {margin}",
            (gaps <= margin).sum(),
            f"{gaps.max():.4f}",
        )
    players = [td.train_game("tic-tac-toe", seed=seed) for seed in range(seeds)]
    row("self-play", "cannot be beaten", sum(not player.can_lose() for player in players), "-")


def connect_four(path=None, games=3_000_000):
    """That many games take under ten minutes."""
    began = time.process_time()
    player = load_player(path) if path else td.train_game("connect-four", episodes=games)
    spent = "-" if path else f"{time.process_time() - began:.0f}"
    header("Connect Four against", "Training games", "CPU seconds", "Win", "Draw", "Loss", "Share")
    for name in ("random", "alpha-beta"):
        score = player.against(name, games=1000)
        shares = (f"{share:.1%}" for share in (score.win, score.draw, score.loss, score.share))
        row(name, f"{player.episodes:,}", spent, *shares)


def backgammon(path=None, games=2000, judged=800):
    """Takes about ten minutes, mostly asleep: gnubg polls for each of its answers."""
    player = ready_player("backgammon", path)
    with gnu_backgammon.running() as gnubg:
        points, choices = _match(player, gnubg, games)
        picks = np.random.default_rng(0).choice(len(choices), judged, replace=False)
        positions, ours = zip(*(choices[pick] for pick in picks), strict=True)
        best = np.array(gnubg.equities(gnubg.play(positions, 2), 2))
        losses = [
            np.maximum(best - gnubg.equities(made, 2), 0) for made in (ours, gnubg.play(positions))
        ]
    header(
        "Training games",
        "Games against gnubg 0-ply",
        "Wins",
        "Points a game",
        "Equity lost a move",
        "The same for gnubg 0-ply",
    )
    row(
        f"{player.episodes:,}",
        games,
        _mean(100 * (points > 0), 1) + "%",
        _mean(points, 3),
        *(_mean(loss, 4) for loss in losses),
    )


def _match(player, gnubg, games):
    """The player's points in each game, and its unforced choices. The games run side by side."""
    game, (rules, learner), random = player.game, player.built(), seeded(0, "gnubg")
    going, points, choices = dict.fromkeys(range(games), game.start()), np.zeros(games), []
    while going:
        going = {number: game.roll(position, random) for number, position in going.items()}
        theirs = [
            number for number, position in going.items() if game.mover(position) != number % 2
        ]
        moved = dict(zip(theirs, gnubg.play([going[number] for number in theirs]), strict=True))
        for number in sorted(going.keys() - moved.keys()):
            worths = worths_in(rules, learner, going[number])
            moved[number] = game.inner(rules.after(going[number], int(worths.argmax())))
            choices += [(going[number], moved[number])] * (len(worths) > 1)
        going = {number: after for number, after in moved.items() if not rules.is_over(after)}
        for number in moved.keys() - going.keys():
            points[number] = game.points(moved[number]) * (1 - 2 * (number % 2))
    return points, choices


def _mean(sample, digits):
    """With its standard error."""
    return f"{sample.mean():.{digits}f} ± {sample.std() / len(sample) ** 0.5:.{digits}f}"


def legal_moves(positions=10_000):
    from benchmarks.peers.spiel_backgammon import disagreements

    header("Backgammon positions", "With other legal moves than OpenSpiel's")
    row(positions, disagreements(positions))


def main():
    tic_tac_toe()
    if gnu_backgammon.PROGRAM:
        backgammon(games=80, judged=40)


if __name__ == "__main__":
    parts = {
        part.__name__.replace("_", "-"): part
        for part in (tic_tac_toe, connect_four, backgammon, legal_moves)
    }
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(f"Choose from: {', '.join(parts)}")
    parts[sys.argv[1]](*sys.argv[2:])
