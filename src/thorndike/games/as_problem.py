"""A listed game against a fixed opponent as an ordinary problem, for agents with no look-ahead."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

import numpy as np

from thorndike.agents.agent import Agent
from thorndike.engine.names import Names
from thorndike.errors import InputError
from thorndike.experiments.budget import Budget
from thorndike.experiments.run import Interrupted, Run
from thorndike.experiments.training import Training
from thorndike.games import exact
from thorndike.games.graph import Graph
from thorndike.games.lesson import Lesson, Practice, seats_of
from thorndike.games.listed import ListedGame
from thorndike.games.player import Player
from thorndike.games.training import GameInterrupted, Progress, milestones
from thorndike.mdp.model import Model
from thorndike.problems.model_problem import ModelProblem


def model_against(graph: Graph, opponent: np.ndarray, seat: int, draw: float) -> Model:
    """States are the numbers of positions, and a step is a move with the opponent's reply."""
    after, chances, points = graph.after.tolist(), opponent.tolist(), graph.points * (1 - 2 * seat)
    rewards = np.where(graph.counts > 0, 0.0, (points > 0) + draw * (points == 0)).tolist()
    moves = [range(*ends) for ends in zip(graph.first[:-1], graph.first[1:], strict=True)]
    arrivals: list[Any] = []  # From each position: where the learner next moves, or the game ends.
    for number, mover in enumerate(graph.movers.tolist()):
        waits = moves[number] and mover != seat
        arrivals.append(Counter() if waits else {number: 1.0})
        for move in moves[number] if waits else ():
            for place, chance in arrivals[after[move]].items() if chances[move] else ():
                arrivals[number][place] += chances[move] * chance

    def outcomes(number: Any) -> dict[Hashable, list[tuple[float, int, float]]]:
        return {
            action: [
                (chance, place, rewards[place]) for place, chance in arrivals[after[move]].items()
            ]
            for action, move in enumerate(moves[number])
        }

    starts = {place: chance for place, chance in arrivals[-1].items() if moves[place]}
    if not (total := sum(starts.values())):
        raise InputError("This opponent ends every game before the learner moves. Change seats.")
    return Model.from_function(outcomes, {place: starts[place] / total for place in starts})


def train_without_look_ahead(lesson: Lesson, games: int, progress: Progress | None) -> Player:
    game, agent = lesson.game, lesson.agent
    seats, seed = seats_of(lesson.seat), lesson.practice.seed
    assert isinstance(agent, Agent)
    is_plain = lesson.practice == Practice(lesson.practice.seat, seed=seed)
    if not isinstance(game, ListedGame) or lesson.is_self_play or len(seats) > 1 or not is_plain:
        raise InputError(
            f"{type(agent).__name__} needs a game small enough to list, one seat, an opponent "
            "other than self, and no symmetries, pretraining or planning. Or leave the agent out."
        )
    graph, theirs = game.graph, lesson.opponent.policy(game, seats)
    problem = ModelProblem(model_against(graph, theirs, seats[0], lesson.draw), game.name)
    run, curve, marks = None, {}, list(milestones(games))[1:]
    try:
        for mark in sorted({*marks, games}):
            run = Training(problem, agent.with_gamma(1.0), Budget(episodes=mark), seed, run).run()
            worths = _worths(graph, run)
            if mark in marks:
                curve[mark] = exact.score(graph, exact.greedy(graph, worths), theirs, seats)
            if progress:
                progress(mark / games)
    except Interrupted as stop:
        so_far = Player(lesson, stop.run.episodes, {"worths": _worths(graph, stop.run)}, curve)
        raise GameInterrupted(so_far) from None
    return Player(lesson, games, {"worths": worths}, curve)


def _worths(graph: Graph, run: Run) -> np.ndarray:
    """Action values, laid out by the graph's moves. Positions that never arise have all 0."""
    assert run.q is not None and isinstance(run.states, Names)
    rows = np.full(len(graph.counts), -1)
    rows[list(run.states)] = range(len(run.q))
    columns = np.argsort(list(run.actions))
    moves = np.flatnonzero(rows[graph.before] >= 0)
    worths, before = np.zeros(len(graph.after)), graph.before[moves]
    worths[moves] = run.q[rows[before], columns[moves - graph.first[before]]]
    return worths
