import random
import signal

import numpy as np
import pytest

import thorndike as td
from thorndike.api.games import load_player
from thorndike.games import exact
from thorndike.games.as_problem import model_against
from thorndike.games.opponents import Opponent
from thorndike.games.training import GameTraining

NAME = "tic-tac-toe"


def chances(score):
    return pytest.approx((score.win, score.draw, score.loss), abs=1e-12)


def first_free(board):
    return board.index(".") + 1


def test_exact_scores_are_the_known_fractions():
    graph = td.game(NAME).graph
    uniform, perfect = exact.uniform(graph), exact.perfect(graph)

    def best(seat, draw):
        policy = exact.greedy(graph, exact.best_worths(graph, uniform, seat, draw))
        return chances(exact.score(graph, policy, uniform, (seat,)))

    assert best(0, 0.0) == (191 / 192, 1 / 192, 0)
    assert best(1, 0.0) == (887 / 945, 43 / 945, 1 / 63)
    # As good as 883 wins and 9 losses in 945, and with fewer losses.
    assert best(1, 0.5) == (878 / 945, 63 / 945, 4 / 945)
    assert chances(exact.score(graph, uniform, uniform, (0,))) == (737 / 1260, 8 / 63, 121 / 420)
    wins = [exact.score(graph, perfect, uniform, (seat,)).win for seat in (0, 1)]
    assert wins == pytest.approx([0.967811, 0.777484], abs=1e-6)
    openings = exact.best_worths(graph, uniform, 0, 0.0)[-9:]
    assert openings[[0, 4, 1]] == pytest.approx([191 / 192, 95 / 96, 379 / 384])
    assert exact.can_lose(graph, uniform, 0) and not exact.can_lose(graph, perfect, 1)
    model = model_against(graph, uniform, 1, 0.0)
    assert td.solve(model, gamma=1).start_value == pytest.approx(887 / 945)


@pytest.mark.parametrize(
    ("seat", "best", "margin"), [("first", 191 / 192, 0.006), ("second", 887 / 945, 0.01)]
)
def test_it_nears_the_best_against_random(seat, best, margin):
    player = td.train_game(NAME, opponent="random", seat=seat)
    assert player.best.win == pytest.approx(best) and best - margin <= player.win <= best + 1e-12


def test_self_play_cannot_be_beaten():
    player = td.train_game(NAME)
    assert not player.can_lose("first") and not player.can_lose("second")
    assert player.move("XX.OO....") == 3 and player.values("XX.OO....")[3] == 1
    assert chances(player.against("perfect")) == (0, 1, 0)
    assert td.train_game(NAME, episodes=100).can_lose()


def test_the_loop_plays_as_often_as_the_exact_score_says():
    player = td.train_game(NAME, opponent="biased", error_rate=0.6, seat="both", episodes=500)
    match = GameTraining(player.lesson, player)._match._replace(learns=False)
    match.play(0, 100_000)
    assert match.tally / 100_000 == pytest.approx([player.loss, player.draw, player.win], abs=0.006)


def test_opponents():
    game = td.game(NAME)

    def first_moves(*who, **options):
        return Opponent(*who, **options).policy(game, (1,))[-9:]

    assert first_moves("biased", error_rate=1, side="top") == pytest.approx([1 / 3] * 3 + [0] * 6)
    assert first_moves(first_free) == pytest.approx([1] + [0] * 8)
    span = game.graph.span(game.inner("X........"))  # Only the centre holds the draw.
    replies = Opponent("imperfect", error_rate=0.4).policy(game, (0,))[span]
    assert replies == pytest.approx([0.05] * 3 + [0.65] + [0.05] * 4)
    assert td.train_game(NAME, opponent=first_free, seat="second", episodes=2000).win == 1


@pytest.mark.parametrize(
    "options",
    [
        {},
        {
            "opponent": "imperfect",
            "planning": 2,
            "pretraining": 50,
            "epsilon": td.Decay(0.5, 0.999),
        },
    ],
)
def test_a_resumed_player_is_the_same_as_an_unbroken_one(options, tmp_path):
    whole = td.train_game(NAME, episodes=3000, seed=5, **options)
    td.train_game(NAME, episodes=701, seed=5, **options).save(tmp_path / "p")
    resumed = td.train_game(NAME, episodes=3000, resume=tmp_path / "p")
    assert (
        np.array_equal(resumed.arrays["cells"], whole.arrays["cells"])
        and resumed.curve == whole.curve
    )
    other = td.train_game(NAME, episodes=3000, seed=6, **options)
    assert not np.array_equal(other.arrays["cells"], whole.arrays["cells"])
    with pytest.raises(td.InputError, match="seed is 5"):
        td.train_game(NAME, resume=whole, seed=6)
    with pytest.raises(td.InputError, match="already has 3,000"):
        td.train_game(NAME, resume=whole, episodes=10)


def test_ctrl_c_keeps_the_work():
    whole = td.train_game(NAME, episodes=5000)
    with pytest.raises(td.Interrupted) as stop:
        GameTraining(whole.lesson).run(
            5000, lambda share: share > 0.1 and signal.raise_signal(signal.SIGINT)
        )
    assert 500 < stop.value.player.episodes < 5000
    resumed = td.train_game(NAME, episodes=5000, resume=stop.value.player)
    assert np.array_equal(resumed.arrays["cells"], whole.arrays["cells"])


def test_a_player_trained_against_a_function_loads_with_its_score(tmp_path):
    player = td.train_game(NAME, opponent=first_free, episodes=100)
    player.save(tmp_path / "p")
    loaded = load_player(tmp_path / "p")
    assert (loaded.score, loaded.best) == (player.score, player.best)
    with pytest.raises(td.InputError, match="opponent first_free"):
        td.train_game(NAME, resume=loaded)
    assert td.train_game(NAME, opponent=first_free, resume=loaded, episodes=200).episodes == 200


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opponent": "perfct"}, "Did you mean 'perfect'"),
        ({"opponent": "alpha-beta"}, "no opponent"),
        ({"opponent": "biased", "side": "up"}, "left or right"),
        ({"opponent": lambda board: 1}, "legal moves are"),
        ({"opponent": lambda board: {first_free(board): 0.5}}, "add up to 1"),
        (
            {"opponent": lambda board: random.choice([n + 1 for n in range(9) if board[n] == "."])},
            "not every time",
        ),
        ({"seat": "third"}, "seat must be"),
        ({"episodes": 0}, "episodes must be"),
        ({"draw": 2}, "draw must be"),
        ({"symetries": True}, "Did you mean 'symmetries'"),
        ({"planning": 3}, "other than self"),
        ({"agent": "q-learning"}, "other than self"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(td.InputError, match=message):
        td.train_game(NAME, **options)


def test_a_callable_opponent_may_keep_its_game():
    class Bot:
        game = td.game(NAME)

        def __call__(self, position):
            return first_free(position)

    scores = (td.train_game(NAME, opponent=who, episodes=100).score for who in (Bot(), first_free))
    assert next(scores) == next(scores)


def test_a_player_is_no_opponent_in_a_seat_that_it_has_not_learned():
    opener = td.train_game(NAME, opponent="random", episodes=100)
    with pytest.raises(td.InputError, match="learned only to go first"):
        td.train_game(NAME, opponent=opener, episodes=100)
    assert td.train_game(NAME, opponent=opener, seat="second", episodes=100).episodes == 100
