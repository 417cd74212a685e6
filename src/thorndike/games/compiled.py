"""Games whose rules are a part, and which may be too large to list."""

import secrets
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from thorndike.agents.afterstate import Afterstate, Position, Rules
from thorndike.engine.contracts import State, StateSlots
from thorndike.engine.names import Names
from thorndike.engine.parts import part
from thorndike.engine.random import Random, seeded
from thorndike.engine.settings import whole
from thorndike.engine.spaces import Box, Spaces
from thorndike.engine.tree import arrays_of, coerced, restored
from thorndike.errors import InputError
from thorndike.games.game import Game, state_spaces
from thorndike.values.network import Network

_METHODS = "start", "roll", "mover", "count_moves", "after", "is_over", "points", "state"


class CompiledGame(Game):
    def __init__(self, rules: Rules, states: Names | Box) -> None:
        self._template, self._states = rules, states

    def build(self, wants_vectors: bool, symmetries: bool) -> tuple[Rules, Spaces]:
        if symmetries:
            raise InputError(
                f"symmetries is for games small enough to list, and {self.name} is not. "
                "NTuples(mirrored=True) shares what a board and its mirror image learn."
            )
        return restored(self._template, arrays_of(self._template)), state_spaces(self._states)

    def start(self) -> Position:
        return self.rules.start()

    def roll(self, position: Position, random: Random | None = None) -> Position:
        random = random or seeded(secrets.randbits(64), "dice")
        with np.errstate(over="ignore"):
            return self.rules.roll(self.inner(position), random)

    def moves(self, position: Position) -> dict[Hashable, Position]:
        if self.rules.is_over(position := self.inner(position)):
            return {}
        return {
            self.name_of(position, move): self.inner(self.rules.after(position, move))
            for move in range(self.rules.count_moves(position))
        }

    def name_of(self, position: Position, move: int) -> Hashable:
        return move

    def inner(self, position: Any) -> Position:
        start = self.start()
        numbers = position if isinstance(position, tuple) else (position,)
        are_whole = all(isinstance(n, int | np.integer) and abs(int(n)) < 2**63 for n in numbers)
        if not are_whole or np.shape(position) != np.shape(start):
            raise InputError(
                f"{position!r:.80} is not a position of {self.name}. "
                "Take one from game.start() or game.after(position, move)."
            )
        return tuple(map(int, numbers)) if isinstance(start, tuple) else int(position)


@part
class CheckedRules(NamedTuple):
    """A user's rules, whose answers would otherwise be trusted as indices."""

    rules: Rules
    slots: StateSlots
    widest: int

    def start(self) -> Position:
        return self.rules.start()

    def roll(self, position: Position, random: Random) -> Position:
        return self.rules.roll(position, random)

    def mover(self, position: Position) -> int:
        seat = self.rules.mover(position)
        if seat != 0 and seat != 1:
            raise InputError("The game's mover must return 0 or 1.")
        return int(seat)

    def count_moves(self, position: Position) -> int:
        count = self.rules.count_moves(position)
        if not 1 <= count <= self.widest:
            raise InputError("The game's count_moves must return 1 to 4,096 until it is over.")
        return int(count)

    def after(self, position: Position, move: int) -> Position:
        return self.rules.after(position, move)

    def is_over(self, position: Position) -> bool:
        return self.rules.is_over(position)

    def points(self, position: Position) -> int:
        points = self.rules.points(position)
        if points != 0 and abs(points) != 1:
            raise InputError("The game's points must return 1, 0 or -1.")
        return int(points)

    def state(self, position: Position, seat: int) -> State:
        state = self.rules.state(position, seat)
        if not self.slots.admits(state):
            raise InputError(
                "The game's state must return a whole number from 0 to num_states - 1, "
                "or as many finite numbers as low and high have."
            )
        return self.slots.carry(0, state)


class OwnGame(CompiledGame):
    """A user's part with the methods of `Rules`, and `num_states` or else `low` and `high`."""

    def __init__(self, rules: Any) -> None:
        self.name = type(rules).__name__
        bounds = ("low", "high") if hasattr(rules, "low") else ("num_states",)
        for member in (*_METHODS, *bounds):
            if not hasattr(rules, member):
                raise InputError(
                    f"{self.name} has no {member}. A game that is a part needs "
                    f"{', '.join(_METHODS)}, and num_states or else low and high."
                )
        if hasattr(rules, "low"):
            states: Names | Box = Box(np.array(rules.low, float), np.array(rules.high, float))
            self.agent = Afterstate(values=Network())
        else:
            states = Names(range(whole(1)("num_states", rules.num_states)))
        slots = state_spaces(states).slots(1)
        super().__init__(CheckedRules(coerced(rules), slots, self.widest), states)
