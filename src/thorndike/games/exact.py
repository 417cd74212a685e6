"""Exact results of listed games, by backward induction.

A policy is an array with the chance of each move of the graph, given its position.
"""

from dataclasses import dataclass

import numpy as np

from thorndike.engine.compile import kernel
from thorndike.games.graph import Graph

_TIE_BREAK = 1e-9  # Of two policies that are worth the same, the better one loses less.


@dataclass(frozen=True)
class Score:
    """How a player fares against an opponent."""

    win: float
    draw: float
    loss: float
    points: float
    """The mean result of a game: 1 for a win, -1 for a loss, and more for gammons."""
    games: int | None = None
    """The games that were sampled. None if the score is exact."""

    @property
    def share(self) -> float:
        """The share of the points, with half for a draw."""
        return self.win + self.draw / 2


@kernel
def _back_up(
    first: np.ndarray, after: np.ndarray, policy: np.ndarray, aims: np.ndarray, values: np.ndarray
) -> None:
    for position in range(len(values)):
        if first[position] < first[position + 1]:
            aim, expected, best = aims[position], 0.0, values[after[first[position]]]
            for move in range(first[position], first[position + 1]):
                value = values[after[move]]
                expected += policy[move] * value
                best = max(best, value) if aim > 0.0 else min(best, value)
            values[position] = abs(aim) * best + (1.0 - abs(aim)) * expected


def values_of(
    graph: Graph, final: np.ndarray, policy: np.ndarray, aims: tuple[float, float] = (0.0, 0.0)
) -> np.ndarray:
    """The expected `final` value from each position.

    A seat with aim 1 maximises, with -1 minimises, and with 0 follows `policy`. An aim between
    them is the chance of the best move, and `policy` has the rest.
    """
    values = final.astype(float)
    _back_up(graph.first, graph.after, policy, np.array(aims, float)[graph.movers], values)
    return values


def uniform(graph: Graph) -> np.ndarray:
    policy: np.ndarray = 1.0 / graph.counts[graph.before]
    return policy


def among(graph: Graph, chosen: np.ndarray) -> np.ndarray:
    """Even chances for the `chosen` moves of each position, or for all if none is chosen."""
    counts = np.bincount(graph.before, chosen, len(graph.counts))[graph.before]
    return np.where(counts > 0, chosen / np.maximum(counts, 1), uniform(graph))


def greedy(graph: Graph, worths: np.ndarray) -> np.ndarray:
    """Even chances for the moves of each position that are worth most."""
    best = np.full(len(graph.counts), -np.inf)
    np.maximum.at(best, graph.before, worths)
    return among(graph, worths == best[graph.before])


def perfect(graph: Graph) -> np.ndarray:
    """Even chances for the minimax moves."""
    values = values_of(graph, graph.points, uniform(graph), (1, -1))
    return greedy(graph, values[graph.after] * (1 - 2 * graph.move_seats))


def best_worths(
    graph: Graph, opponent: np.ndarray, seat: int, draw: float, epsilon: float = 0.0
) -> np.ndarray:
    """The worth of each move to a player in `seat` who plays best, but explores with `epsilon`."""
    points = graph.points * (1 - 2 * seat)
    final = (points > 0) + draw * (points == 0) - _TIE_BREAK * (points < 0)
    aims = (0.0, 1 - epsilon) if seat else (1 - epsilon, 0.0)
    values = values_of(graph, final, _facing(graph, uniform(graph), opponent, seat), aims)
    worths: np.ndarray = values[graph.after]
    return worths


def score(graph: Graph, policy: np.ndarray, opponent: np.ndarray, seats: tuple[int, ...]) -> Score:
    """The score of `policy`, which takes each of `seats` equally often."""
    chances = [
        [
            values_of(graph, graph.points == points, _facing(graph, policy, opponent, seat))[-1]
            for points in (1 - 2 * seat, 0, 2 * seat - 1)
        ]
        for seat in seats
    ]
    win, draw, loss = np.mean(chances, axis=0).round(14).tolist()  # So that certainty is 1.
    return Score(win, draw, loss, win - loss)


def can_lose(graph: Graph, policy: np.ndarray, seat: int) -> bool:
    """Whether any sequence of moves beats `policy`, however its ties fall."""
    lost, aims = graph.points == 2 * seat - 1, (1, 0) if seat else (0, 1)
    return bool(values_of(graph, lost, policy, aims)[-1] > 0.0)


def _facing(graph: Graph, policy: np.ndarray, opponent: np.ndarray, seat: int) -> np.ndarray:
    return np.where(graph.move_seats == seat, policy, opponent)
