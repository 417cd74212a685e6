"""Temporal-difference learning of afterstates, for two-player games.

Sutton and Barto (2018), section 1.5, and with `lambda_` above 0 Tesauro's TD-Gammon (section 16.1).
An afterstate is the position that a move leaves, valued for the player who made the move.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy import uint64

from thorndike.agents.agent import Setup, step_size
from thorndike.agents.exploration import Chooser, EpsilonGreedy, epsilon_rate
from thorndike.agents.schedules import Decay, Rate, Schedule
from thorndike.engine.contracts import State, StateSlots, Step
from thorndike.engine.memory import zeros
from thorndike.engine.parts import part
from thorndike.engine.random import Random
from thorndike.engine.settings import Settings, flag, fraction, instance, option, optional
from thorndike.engine.spaces import Box, ManyActions
from thorndike.engine.tree import notify
from thorndike.errors import InputError
from thorndike.values.chances import Chances, LogOdds, NetworkChances, PlainChance
from thorndike.values.choices import Choices, choices_from
from thorndike.values.contract import Representation
from thorndike.values.network import Network
from thorndike.values.perceptron import new_perceptron
from thorndike.values.table import new_table

EVEN = 0.5
Position = Any
"""A whole number, or a tuple of them."""


class Rules(Protocol):
    """A game for seats 0 and 1, in which one gains what the other loses."""

    def start(self) -> Position: ...

    def roll(self, position: Position, random: Random) -> Position:
        """`position` after whatever chance decides before a move."""

    def mover(self, position: Position) -> int: ...

    def count_moves(self, position: Position) -> int:
        """At least 1, unless the game is over."""

    def after(self, position: Position, move: int) -> Position:
        """Where a move leads. Moves are numbered from 0, and `count_moves` has just been called."""

    def is_over(self, position: Position) -> bool: ...

    def points(self, position: Position) -> int:
        """What seat 0 has won in a finished game. 0 is a draw."""

    def state(self, position: Position, seat: int) -> State:
        """What values see of a position that `seat` has just left."""


@part
class Record(NamedTuple):
    """The afterstates of the game in hand."""

    states: StateSlots
    estimates: np.ndarray  # The chances that each had when it was chosen.
    seats: np.ndarray
    is_cut: np.ndarray  # Whether the move that it would learn from was exploratory.
    length: np.ndarray
    target: np.ndarray
    worths: np.ndarray  # Of the moves on offer.


@part
class AfterstateRule(NamedTuple):
    chances: Chances
    chooser: Chooser
    alpha: Rate
    lambda_: float
    draw: float
    learns_from_exploring: bool
    record: Record

    def look_ahead(self, rules: Rules, position: Position, count: int) -> Choices:
        """The worth of each of the `count` moves to the player who makes it, from 0 to 1."""
        seat, worths = rules.mover(position), self.record.worths
        for move in range(count):
            after = rules.after(position, move)
            if rules.is_over(after):
                worths[uint64(move)] = self._worth_of(rules.points(after) * (1 - 2 * seat))
            else:
                worths[uint64(move)] = self.chances.worth(rules.state(after, seat))
        return choices_from(worths, 0, ManyActions(count), 0)

    def choose(self, rules: Rules, position: Position, count: int, random: Random) -> int:
        """A best move. With this method a learner can be another's opponent."""
        return self.look_ahead(rules, position, count).greedy(random.bits())

    def play(
        self, rules: Rules, position: Position, count: int, learns: bool, random: Random
    ) -> Position:
        """Make a move. One that `learns` may explore, and is kept for the end of the game."""
        choices = self.look_ahead(rules, position, count)
        move = self.chooser.choose(choices, random) if learns else choices.greedy(random.bits())
        after, seat = rules.after(position, move), rules.mover(position)
        if learns and not (choices.is_best(move) or self.learns_from_exploring):
            self._cut(seat)
        if learns and not rules.is_over(after):
            self._keep(rules.state(after, seat), seat)
        return after

    def learn(self, points: int) -> None:
        """The game has ended with `points` for seat 0. Move each afterstate toward its λ-return.

        V(s) <- V(s) + alpha (G - V(s)), where G = (1 - λ) V(s') + λ G'. Going backward once does
        the work of eligibility traces, without a pass over every weight at every move.
        """
        record, target = self.record, self.record.target
        for side in range(1 if self._is_zero_sum() else 2):
            seat = side
            self._aim_at(points * (1 - 2 * seat))
            for turn in range(record.length[0] - 1, -1, -1):
                if record.seats[turn] != seat:
                    if not self._is_zero_sum():
                        continue
                    seat = 1 - seat
                    self._change_sides()
                state = record.states.held(turn)
                lambda_ = 0.0 if record.is_cut[turn] else self.lambda_
                if not record.is_cut[turn]:
                    self.chances.move_toward(state, target, self.alpha.at(state, 0))
                for k in range(self.chances.size()):
                    target[k] = (1.0 - lambda_) * record.estimates[turn, k] + lambda_ * target[k]
                step = Step(state, 0, 0.0, state, turn == 0, False, 1.0)
                notify((self.alpha, self.chooser), "tick", (step,))
        record.length[0] = 0

    def _is_zero_sum(self) -> bool:
        """If so, an afterstate learns from the very next one, else from its own seat's next."""
        return self.draw == EVEN

    def _keep(self, state: State, seat: int) -> None:
        record, turn = self.record, self.record.length[0]
        record.states.hold(turn, state)
        self.chances.predict(state, record.estimates[turn])
        record.seats[turn], record.is_cut[turn], record.length[0] = seat, False, turn + 1

    def _cut(self, seat: int) -> None:
        for turn in range(self.record.length[0] - 1, -1, -1):
            if self._is_zero_sum() or self.record.seats[turn] == seat:
                self.record.is_cut[turn] = True
                return

    def _worth_of(self, points: int) -> float:
        return EVEN + (points if points else 2.0 * self.draw - 1.0) / (self.chances.size() + 1)

    def _aim_at(self, points: int) -> None:
        middle = self.chances.size() // 2
        for k in range(self.chances.size()):
            self.record.target[k] = points > k - middle if k >= middle else points >= k - middle
        if points == 0:
            self.record.target[middle] = self.draw

    def _change_sides(self) -> None:
        target, last = self.record.target, self.chances.size() - 1
        for k in range(last // 2 + 1):
            target[k], target[last - k] = 1.0 - target[last - k], 1.0 - target[k]


def _scheduled(rate: float | Schedule) -> Schedule:
    """A constant as a decay by 1, so that both share one compiled loop."""
    return rate if isinstance(rate, Schedule) else Decay(rate, 1.0, per="episode")


@dataclass(frozen=True, kw_only=True)
class Afterstate(Settings):
    """For games: look one move ahead, and move each position's chances toward the next one's."""

    alpha: float | Schedule = option(0.1, "The step size.", step_size)
    epsilon: float | Schedule = option(0.1, "The chance of a random move.", epsilon_rate)
    lambda_: float = option(
        0.0, "0 learns from the next position, and 1 from the result.", fraction
    )
    draw: float | None = option(
        None,
        "A draw's worth, if a win's is 1. None: 0.5 against self or perfect, else 0.",
        optional(fraction),
    )
    learn_from_exploring: bool = option(False, "Learn after exploratory moves too.", flag)
    values: Representation | None = option(
        None,
        "What holds the chances. None: a table.",
        optional(instance(Representation, "Network()")),
    )

    def build(self, setup: Setup, most_points: int, longest: int, widest: int) -> AfterstateRule:
        """For games of at most `longest` moves, with at most `widest` on offer at a time."""
        spaces, chances = setup.spaces, self._build_chances(setup, 2 * most_points - 1)
        turns = zeros((longest, chances.size())), np.zeros(longest, int), np.zeros(longest, bool)
        scratch = np.zeros(1, int), np.zeros(chances.size()), np.zeros(widest)
        return AfterstateRule(
            chances,
            EpsilonGreedy(_scheduled(self.epsilon)).build(spaces),
            _scheduled(self.alpha).build(spaces),
            self.lambda_,
            EVEN if self.draw is None else self.draw,
            self.learn_from_exploring,
            Record(spaces.slots(longest), *turns, *scratch),
        )

    def _build_chances(self, setup: Setup, size: int) -> Chances:
        states = setup.spaces.states
        if isinstance(self.values, Network) and not self.values.inputs and isinstance(states, Box):
            shape = len(states.low), self.values.hidden, size
            return NetworkChances(new_perceptron(*shape, setup.generator), np.zeros(size))
        if size > 1:
            raise InputError("Some wins of this game count double. Give values=Network(hidden=80).")
        if self.values:
            values = self.values.build(setup.spaces, 0.0, setup.generator)
            return LogOdds(values, zeros(values.cells.shape))
        if isinstance(states, Box):
            raise InputError(
                "This game has too many positions for a table. Give values, such as Network(), or "
                "leave the agent out and change only options such as epsilon."
            )
        return PlainChance(new_table(setup.spaces, EVEN, setup.generator))
