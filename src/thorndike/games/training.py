"""Training on a game, in short chunks whose size never changes the result."""

from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

from thorndike.agents.afterstate import EVEN
from thorndike.engine.random import seeded
from thorndike.engine.tree import arrays_of
from thorndike.errors import DivergenceError, InputError
from thorndike.experiments.interrupts import Pace, deferred_interrupt
from thorndike.experiments.run import Interrupted
from thorndike.games import exact
from thorndike.games.exact import Score
from thorndike.games.lesson import Lesson, seating_of, seats_of
from thorndike.games.listed import ListedGame
from thorndike.games.loop import SELF_PLAY, Match, Rival
from thorndike.games.matches import every_worth, sampled_score
from thorndike.games.opponents import rival_and_model
from thorndike.games.player import Player
from thorndike.games.player_file import copy_into
from thorndike.values.chances import LogOdds

Progress = Callable[[float], None]
_CURVE_GAMES = 200


class GameInterrupted(Interrupted):
    """Ctrl-C stopped training. `player` holds the work so far, and can be saved or resumed."""

    def __init__(self, player: Player) -> None:
        KeyboardInterrupt.__init__(self, f"stopped after {player.episodes:,} games; see `player`")
        self.run = self.player = player  # type: ignore[assignment]


def milestones(games: int) -> Iterator[int]:
    """0, 10, 20, 50, 100, ... up to `games`. They do not depend on where a run was paused."""
    yield 0
    for power in count(1):
        yield from (mark for step in (1, 2, 5) if (mark := step * 10**power) <= games)
        if 10**power > games:
            return


class GameTraining:
    def __init__(self, lesson: Lesson, earlier: Player | None = None) -> None:
        self.lesson, game, practice = lesson, lesson.game, lesson.practice
        self.played, self.curve = -practice.pretraining, dict[int, Score]()
        rules, learner = lesson.build()
        random = seeded(practice.seed, "games")
        self._kept = {"cells": learner.chances.cells, "random": random.state}
        self._kept |= arrays_of((learner.alpha, learner.chooser))
        if isinstance(learner.chances, LogOdds):
            self._kept["squared_errors"] = learner.chances.squared_errors
        rivals: tuple[Rival, Rival]
        if isinstance(game, ListedGame):
            self._measure = lesson.measure.policy(game, seats_of(lesson.seat))
            rivals = rival_and_model(self._measure)  # type: ignore[assignment]
            self._kept["replies"] = rivals[0].seen  # type: ignore[attr-defined]
        else:
            rivals = (lesson.measure.rival(game),) * 2
        seating = SELF_PLAY if lesson.is_self_play else seating_of(lesson.seat)
        tally = np.zeros(2 * game.most_points + 1, np.int64)
        self._match = Match(
            rules,
            learner,
            *rivals,
            random,
            seating,
            True,
            practice.planning,
            game.opening,
            game.longest,
            tally,
        )
        if earlier:
            self._restore(earlier)

    def run(self, games: int, progress: Progress | None = None) -> Player:
        """Train up to `games` in all. Ctrl-C raises `GameInterrupted`."""
        if self.played > games:
            raise InputError(
                f"The saved player already has {self.played:,} games. "
                "Give the total that you want, counting these."
            )
        began, pace = self.played, Pace()
        marks = [mark for mark in milestones(games) if mark not in self.curve]
        with deferred_interrupt() as pressed:
            for mark in [*marks, games]:
                while self.played < mark and not pressed.is_set():
                    self._advance(chunk := min(pace.steps, mark - self.played))
                    pace.took(chunk)
                    if progress:
                        progress((self.played - began) / (games - began))
                if self.played == mark and mark in marks:
                    self.curve[mark] = self._measured()
            arrays = {name: array.copy() for name, array in self._kept.items()}
            if self.lesson.is_listed:
                arrays["worths"] = self._worths()
            self._require_finite()
            player = Player(self.lesson, self.played, arrays, dict(self.curve))
        if pressed.is_set():
            raise GameInterrupted(player)
        return player

    def _advance(self, games: int) -> None:
        match = self._match
        if self.played < 0:
            learner = match.learner._replace(draw=EVEN)
            match = match._replace(learner=learner, seating=SELF_PLAY, planning=0)
        match.play(self.played, games)
        self.played += games

    def _worths(self) -> np.ndarray:
        return every_worth(self._match.rules, self._match.learner)  # type: ignore[arg-type]

    def _measured(self) -> Score:
        lesson, game, match = self.lesson, self.lesson.game, self._match
        self._require_finite()
        if isinstance(game, ListedGame):
            policy = exact.greedy(game.graph, self._worths())
            return exact.score(game.graph, policy, self._measure, seats_of(lesson.seat))
        built, seating = (match.rules, match.learner), seating_of(lesson.seat)
        return sampled_score(game, built, match.rival, seating, _CURVE_GAMES, lesson.practice.seed)

    def _require_finite(self) -> None:
        if not np.isfinite(self._kept["cells"]).all():
            raise DivergenceError(
                "The values stopped being finite. Lower alpha, or scale the inputs."
            )

    def _restore(self, earlier: Player) -> None:
        before, now = earlier.lesson.describe(), self.lesson.describe()
        for name in (name for name in now if before[name] != now[name]):
            raise InputError(
                f"The saved player's {name} is {before[name]}, not {now[name]}. "
                "Leave that out, or train a new player."
            )
        copy_into(self._kept, earlier.arrays)
        self.played, self.curve = earlier.played, dict(earlier.curve)
