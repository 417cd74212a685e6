import numpy as np
import pytest
from support.games import CompiledSticks, Sticks

import thorndike as td
from thorndike.api.games import load_player, ready_player
from thorndike.files.archive import read_archive, write_archive
from thorndike.games import graph


def test_a_game_in_plain_python(tmp_path):
    player = td.train_game(Sticks(), episodes=20_000)
    assert [player.move((sticks, 0)) for sticks in (10, 7, 6, 5)] == [2, 3, 2, 1]
    assert player.against("perfect", "first").win == 1 and player.can_lose("second")
    player.save(tmp_path / "p")
    assert load_player(tmp_path / "p", Sticks()).values((10, 0)) == player.values((10, 0))
    with pytest.raises(td.InputError, match="game of your own"):
        load_player(tmp_path / "p")
    with pytest.raises(td.InputError, match="other rules"):
        load_player(tmp_path / "p", Sticks(11))


def test_a_seat_may_move_twice():
    class Again(Sticks):
        def moves(self, position):
            sticks, seat = position
            return {1: (sticks - 1, seat), 2: (max(sticks - 2, 0), 1 - seat)} if sticks else {}

    assert td.train_game(Again(9), episodes=20_000).against("perfect", "first").win == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"winner": None}, "no method winner"),
        ({"winner": lambda *_: "X"}, "must return 0 or 1 or None"),
        ({"mover": lambda *_: 2}, "must return 0 or 1"),
        ({"moves": lambda *_: [1, 2]}, "{move: next position}"),
        ({"moves": lambda *_: {}}, "no move in its start"),
        ({"moves": lambda _, position: {"wait": position}}, "may never end"),
        ({"moves": lambda _, position: {"on": (position[0] + 1, 0)}}, "too many to list"),
        ({"start": lambda _: [10, 0]}, "not hashable"),
    ],
)
def test_faulty_rules_are_named(change, message, monkeypatch):
    monkeypatch.setattr(graph, "MOST_POSITIONS", 1000)
    with pytest.raises(td.InputError, match=message):
        td.game(type("Faulty", (Sticks,), change)())


def test_a_game_that_is_a_part():
    assert td.train_game(CompiledSticks(), episodes=5000).against("random", "first").win == 1
    with pytest.raises(td.InputError, match="num_states - 1"):
        td.train_game(CompiledSticks(num_states=5))


def test_connect_four_learns():
    player = td.train_game("connect-four", episodes=4000)
    assert player.curve[0].share < 0.05 and player.against("random", games=400).win > 0.9
    shallow, deep = (player.against("alpha-beta", depth=depth, games=300) for depth in (1, 4))
    assert shallow.share > deep.share > 0.05 and deep.games == 300


def test_backgammon_learns_and_the_shipped_player_is_strong():
    player = td.train_game("backgammon", episodes=1900)
    assert player.against("random", games=100).points > 1 > player.curve[0].points
    shipped = ready_player("backgammon")
    game = shipped.game
    assert game.shipped.stat().st_size < 200_000 and shipped.lesson.agent == game.agent
    assert shipped.curve[200] == player.curve[200]  # The same command still remakes it.
    assert shipped.against("random", games=100).points > 2.2


@pytest.mark.parametrize("change", [{"cells": np.zeros(3)}, {"cells": np.full(16_325, np.nan)}])
def test_weights_that_do_not_fit_are_refused(change, tmp_path):
    record, arrays = read_archive(td.game("backgammon").shipped, "player")
    write_archive(tmp_path / "p", "player", record, arrays | change)
    with pytest.raises(td.InputError, match="do not fit"):
        load_player(tmp_path / "p").built()


def test_a_table_is_refused_for_a_large_game():
    with pytest.raises(td.InputError, match="too many positions for a table"):
        td.train_game("connect-four", td.Afterstate(), episodes=1)


def test_q_learning_copes_with_games_that_end_before_it_moves():
    class Pile:
        def start(self):
            return 3, 0

        def mover(self, position):
            return position[1]

        def moves(self, position):
            return {k: (position[0] - k, 1 - position[1]) for k in range(1, position[0] + 1)}

        def winner(self, position):
            return 1 - position[1]

    player = td.train_game(Pile(), td.QLearning(), opponent="random", seat="second", episodes=500)
    assert player.win == pytest.approx(2 / 3)
