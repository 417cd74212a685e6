"""The result of training on a game."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from thorndike.agents.afterstate import AfterstateRule, Rules
from thorndike.engine.settings import whole, with_options
from thorndike.errors import InputError
from thorndike.files.atomic import PathLike
from thorndike.games import exact
from thorndike.games.exact import Score
from thorndike.games.game import Game
from thorndike.games.lesson import Lesson, seating_of, seats_of
from thorndike.games.listed import ListedGame
from thorndike.games.matches import sampled_score, worths_in
from thorndike.games.opponents import Opponent
from thorndike.games.player_file import copy_into, read_player, write_player

MATCH_GAMES = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Player:
    """What was learned, and how well it plays. It is scored without exploring."""

    lesson: Lesson
    played: int
    """Games so far. It counts up from below 0 while pre-training."""
    arrays: Mapping[str, np.ndarray]
    """`cells` are the learned numbers, and `worths` each move's worth if the game is listed."""
    curve: Mapping[int, Score]
    """Scores against `lesson.measure`, by the games played."""

    @property
    def game(self) -> Game:
        return self.lesson.game

    @property
    def episodes(self) -> int:
        return max(self.played, 0)

    @property
    def opponent(self) -> Opponent:
        """Whom `score` is against. Sampling games against itself would say nothing."""
        return self.lesson.opponent if self.lesson.is_listed else self.lesson.measure

    @cached_property
    def score(self) -> Score:
        """Exact if the game is listed, and otherwise from 1,000 games."""
        return self._score(self.opponent, self.lesson.seat, MATCH_GAMES, self.lesson.practice.seed)

    @cached_property
    def best(self) -> Score | None:
        """The best possible score against the same opponent, if the game is listed."""
        if not isinstance(self.game, ListedGame):
            return None
        graph, seats = self.game.graph, seats_of(self.lesson.seat)
        theirs = self._facing(self.opponent).policy(self.game, seats)
        worths = [exact.best_worths(graph, theirs, seat, self.lesson.draw) for seat in (0, 1)]
        return exact.score(
            graph, exact.greedy(graph, np.choose(graph.move_seats, worths)), theirs, seats
        )

    @property
    def win(self) -> float:
        return self.score.win

    @property
    def draw(self) -> float:
        return self.score.draw

    @property
    def loss(self) -> float:
        return self.score.loss

    def against(
        self,
        opponent: Any,
        seat: str | None = None,
        *,
        games: int = MATCH_GAMES,
        seed: int = 0,
        **options: Any,
    ) -> Score:
        """The score against any opponent. `games` and `seed` matter only where it is sampled."""
        chosen = with_options(Opponent, opponent, **options)
        chosen.check(self.game)
        counts = whole(1)("games", games), whole()("seed", seed)
        return self._score(chosen, seat or self.lesson.seat, *counts)

    def can_lose(self, seat: str | None = None) -> bool:
        """Whether any sequence of moves beats this player, however its ties fall."""
        graph, seats = self._listed.graph, seats_of(seat or self.lesson.seat)
        return any(exact.can_lose(graph, self.policy, each) for each in seats)

    def values(self, position: Any) -> dict[Hashable, float]:
        """The worth of each legal move: 1 is a win and 0 a loss. With gammons, expected points."""
        game, most = self.game, self.game.most_points
        if not (moves := game.moves(position)):
            return {}
        if isinstance(game, ListedGame):
            worths = self.arrays["worths"][game.graph.span(game.inner(position))]
        else:
            worths = worths_in(*self._built, game.inner(position))
        shown = worths if most == 1 else most * (2 * worths - 1)
        return dict(zip(moves, shown.tolist(), strict=True))

    def move(self, position: Any) -> Hashable:
        """The first of the best moves."""
        if not (values := self.values(position)):
            raise InputError("The game is over, so there is no move to make.")
        return max(values, key=values.__getitem__)

    @cached_property
    def policy(self) -> np.ndarray:
        """The chance of each move of a listed game's graph. Ties share evenly."""
        return exact.greedy(self._listed.graph, self.arrays["worths"])

    def built(self) -> tuple[Rules, AfterstateRule]:
        """Fresh rules, and a learner with a copy of what this player knows."""
        rules, learner = self.lesson.build()
        copy_into({"cells": learner.chances.cells}, self.arrays)
        return rules, learner

    @cached_property
    def _built(self) -> tuple[Rules, AfterstateRule]:
        return self.built()

    @property
    def _listed(self) -> ListedGame:
        if not isinstance(self.game, ListedGame):
            raise InputError(f"{self.game.name} is too large to search. Use player.against.")
        return self.game

    def _facing(self, opponent: Opponent) -> Opponent:
        return Opponent(self) if opponent.who == "self" else opponent

    def _score(self, opponent: Opponent, seat: str, games: int, seed: int) -> Score:
        game, opponent = self.game, self._facing(opponent)
        opponent.require_seats(seats_of(seat))
        if isinstance(game, ListedGame):
            seats = seats_of(seat)
            return exact.score(game.graph, self.policy, opponent.policy(game, seats), seats)
        return sampled_score(game, self._built, opponent.rival(game), seating_of(seat), games, seed)

    def save(self, path: PathLike) -> None:
        """Write the player, atomically. It can be played against, or trained further."""
        write_player(self, path)

    @classmethod
    def load(cls, path: PathLike, game: Game | None = None) -> Player:
        """A game of your own is not in the file, so give it again."""
        fields, scores = read_player(path, game)
        player = cls(*fields)
        vars(player).update(scores)
        return player

    def __repr__(self) -> str:
        return (
            f"Player({self.game.name}, {self.episodes:,} games; against {self.opponent.name} it "
            f"wins {self.win:.2%}, draws {self.draw:.2%}, loses {self.loss:.2%})"
        )
