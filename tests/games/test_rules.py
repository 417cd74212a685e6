import random

import numpy as np
import pytest
from support import games as naive

import thorndike as td
from thorndike.engine.random import seeded
from thorndike.games.alpha_beta import WIN, new_alpha_beta
from thorndike.games.catalog import GAMES


def positions_of_a_game(game, seed):
    dice, draw, position = seeded(seed, "dice"), random.Random(seed), game.start()
    while game.points(position) is None:
        yield (position := game.roll(position, dice))
        position = draw.choice(list(game.moves(position).values()))
    yield position


@pytest.mark.parametrize(
    "source", [*GAMES, naive.Sticks(), naive.CompiledSticks()], ids=[*GAMES, "plain", "part"]
)
def test_every_game_keeps_the_contract(source):
    game = td.game(source)
    *going, end = positions_of_a_game(game, 0)
    assert [*going, end] == list(positions_of_a_game(game, 0))
    assert len(going) <= game.longest and game.mover(going[0]) == 0
    for position in going:
        moves = game.moves(position)
        assert game.mover(position) in (0, 1) and game.show(position)
        assert (
            len(set(moves.values())) == game.rules.count_moves(game.inner(position)) <= game.widest
        )
        assert game.after(position, next(iter(moves))) == next(iter(moves.values()))
    assert abs(game.points(end)) <= game.most_points and not game.moves(end)
    with pytest.raises(td.InputError, match="not a legal move"):
        game.after(going[0], 99)
    with pytest.raises(td.InputError, match="game is over"):
        game.after(end, 1)
    with pytest.raises(td.InputError, match="start"):
        game.moves("nowhere")


def test_the_counts_of_tic_tac_toe():
    game = td.game("tic-tac-toe")
    graph = game.graph

    def counts(kept):
        over, points = graph.counts[kept] == 0, graph.points[kept]
        ends = [int((over & (points == result)).sum()) for result in (1, -1, 0)]
        return len(kept), ends, (~over).sum(), (~over & (graph.movers[kept] == 0)).sum()

    assert counts(np.arange(len(graph.counts))) == (5478, [626, 316, 16], 4520, 2423)
    assert counts(np.unique(game.representatives)) == (765, [91, 44, 3], 627, 338)
    games = []
    for number in range(5478):
        games.append(sum(games[after] for after in graph.after[graph.span(number)]) or 1)
    assert games[-1] == 255_168


def test_connect_four_and_its_search_agree_with_plain_boards():
    game, draw, search = td.game("connect-four"), random.Random(0), new_alpha_beta(3).search
    for number in range(25):
        position, board = game.start(), {}
        while game.points(position) is None:
            seat, moves = len(board) % 2, game.moves(position)
            assert list(moves) == [c + 1 for c in range(7) if (c, 5) not in board]
            if len(board) == number:
                assert search(*position[:2], 3, 2 * WIN) == naive.negamax(board, seat, 3)
            column = draw.choice(list(moves))
            position, board = moves[column], naive.dropped(board, column - 1, seat)
            has_won = 4 in naive.open_lines(board, seat)
            assert game.points(position) == (
                1 - 2 * seat if has_won else 0 if len(board) == 42 else None
            )


def test_backgammon_moves_agree_with_trying_every_order():
    game = td.game("backgammon")
    for seed in range(8):
        for position in list(positions_of_a_game(game, seed))[:-1]:
            found = [tuple(map(tuple, game.sides(a)[::-1])) for a in game.moves(position).values()]
            assert sorted(found) == sorted(
                naive.backgammon_results(*game.sides(position), game.dice(position))
            )


def side(points):
    return [15 - sum(points.values())] + [points.get(point, 0) for point in range(1, 26)]


@pytest.mark.parametrize(
    ("mine", "theirs", "dice", "moves"),
    [
        ({24: 1}, {12: 2}, (6, 5), ["24/18"]),  # Either die but not both: the higher.
        ({25: 1, 6: 2}, {6: 2, 5: 2}, (6, 5), ["pass"]),
        ({25: 2, 6: 2}, {6: 2, 5: 1}, (6, 5), ["bar/20*"]),
        ({4: 1, 2: 2}, {1: 2}, (6, 5), ["4/off 2/off"]),
        ({13: 1}, {1: 2}, (2, 2), ["13/11 11/9 9/7 7/5"]),
    ],
)
def test_forced_plays_of_backgammon(mine, theirs, dice, moves):
    game = td.game("backgammon")
    assert list(game.moves(game.position(side(mine), side(theirs), dice))) == moves


@pytest.mark.parametrize(
    ("theirs", "points"),
    [({6: 14}, 1), ({6: 14, 18: 1}, 2), ({6: 14, 19: 1}, 3), ({6: 14, 25: 1}, 3)],
)
def test_gammons(theirs, points):
    game = td.game("backgammon")
    for seat, sign in ((0, 1), (1, -1)):
        position = game.position(side({1: 1}), side(theirs), (2, 1), seat)
        assert [game.points(after) for after in game.moves(position).values()] == [sign * points]


def test_the_opening_roll_is_no_double_and_the_inputs_are_tesauros():
    game, dice = td.game("backgammon"), seeded(0, "dice")
    assert len({game.dice(game.roll(game.start(), dice)) for _ in range(300)}) == 15
    inputs = game.rules.state(game.position(side({2: 2, 25: 1}), side({1: 6})), 1)
    expected = {
        0: 1,
        1: 1,
        2: 1,
        3: 1.5,
        100: 1,
        101: 1,
        193: 0.5,
        194: 9 / 15,
        195: 12 / 15,
        197: 1,
    }
    assert len(inputs) == 198 and {n: inputs[n] for n in np.flatnonzero(inputs)} == expected
