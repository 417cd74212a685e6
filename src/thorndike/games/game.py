"""What training, scoring and play need of any game."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from thorndike.agents.afterstate import Afterstate, Position, Rules
from thorndike.engine.names import Names
from thorndike.engine.random import Random
from thorndike.engine.spaces import Box, Spaces, every_action
from thorndike.errors import InputError

SEATS = "first", "second"


class Game(ABC):
    """A thin adapter over pure rules. Positions are values, and moves go by name."""

    name: str
    marks = SEATS
    """What the board calls each seat."""
    most_points = 1
    longest = 2000
    """A game that reaches this many moves is scored as a draw."""
    widest = 4096
    """The most moves on offer at a time."""
    agent = Afterstate()
    games = 100_000
    """With `agent`, the default training."""
    quick_games: int | None = None
    """Fewer, for a player who is wanted at once."""
    shipped: Path | None = None
    """A saved player, where even that would take too long."""
    yardstick = "random"
    """The opponent that measures the progress of self-play."""
    opening = 0
    """The random moves that begin each game of a match, to keep the games apart.

    Training games begin with none to twice as many.
    """

    @abstractmethod
    def build(self, wants_vectors: bool, symmetries: bool) -> tuple[Rules, Spaces]:
        """Rules with scratch space of their own, and what they show to values."""

    @abstractmethod
    def start(self) -> Any: ...

    @abstractmethod
    def moves(self, position: Any) -> Mapping[Hashable, Any]:
        """Where each legal move leads, in the order of the rules. Empty once the game is over."""

    @abstractmethod
    def inner(self, position: Any) -> Position:
        """`position` as the rules hold it."""

    @cached_property
    def rules(self) -> Rules:
        """For use from Python."""
        return self.build(False, False)[0]

    def roll(self, position: Any, random: Random | None = None) -> Any:
        """`position` after the dice, if the game has any. By default they are not seeded."""
        return position

    def dice(self, position: Any) -> tuple[int, ...]:
        return ()

    def mover(self, position: Any) -> int:
        return int(self.rules.mover(self.inner(position)))

    def points(self, position: Any) -> int | None:
        """What the first seat has won, or None while the game goes on."""
        inner = self.inner(position)
        return int(self.rules.points(inner)) if self.rules.is_over(inner) else None

    def after(self, position: Any, move: Hashable) -> Any:
        moves = self.moves(position)
        if move not in list(moves):
            legal = f"Choose from {', '.join(map(repr, moves))}." if moves else "The game is over."
            raise InputError(f"{move!r} is not a legal move here. {legal}")
        return moves[move]

    def fingerprint(self) -> str:
        """Tells a game from another of the same name."""
        return ""

    def show(self, position: Any) -> str:
        return str(position)

    def __repr__(self) -> str:
        return f"Game({self.name})"


def state_spaces(states: Names | Box) -> Spaces:
    """Spaces for state values, which are the values of a single action."""
    return Spaces(states, Names(range(1)), every_action(1))
