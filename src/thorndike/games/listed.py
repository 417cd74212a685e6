"""Games that are small enough to list, and so can be scored exactly."""

from collections.abc import Collection, Hashable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from thorndike.agents.afterstate import Afterstate, Rules
from thorndike.agents.schedules import Decay
from thorndike.engine.contracts import State
from thorndike.engine.memory import frozen
from thorndike.engine.names import Names
from thorndike.engine.parts import part
from thorndike.engine.random import Random
from thorndike.engine.spaces import Box, Spaces
from thorndike.errors import InputError
from thorndike.games.game import SEATS, Game, state_spaces
from thorndike.games.graph import explore
from thorndike.problems.problem import digest


@part
class ListedRules(NamedTuple):
    """Positions are their numbers in a `Graph`."""

    first: np.ndarray
    leads_to: np.ndarray
    movers: np.ndarray
    results: np.ndarray
    finished: np.ndarray
    states: np.ndarray  # By position and seat: a number, or a vector.

    def start(self) -> int:
        return len(self.movers) - 1

    def roll(self, position: int, random: Random) -> int:
        return position

    def mover(self, position: int) -> int:
        return int(self.movers[uint64(position)])

    def count_moves(self, position: int) -> int:
        return int(self.first[uint64(position + 1)] - self.first[uint64(position)])

    def after(self, position: int, move: int) -> int:
        return int(np.int64(self.leads_to[uint64(self.first[uint64(position)] + move)]))

    def is_over(self, position: int) -> bool:
        return bool(self.finished[uint64(position)])

    def points(self, position: int) -> int:
        return int(self.results[uint64(position)])

    def state(self, position: int, seat: int) -> State:
        return self.states[uint64(2 * position + seat)]


class ListedGame(Game):
    """Plain Python rules: `start()`, `mover(position)`, `moves(position)` and `winner(position)`.

    `show(position)`, `canonical(position)`, `inputs(position, seat)` and `sides` are optional.
    """

    games = 2_000_000
    # At a steady 0.1 the values never settle, and moves a hundredth apart keep changing places.
    agent = Afterstate(alpha=Decay(0.1, 0.999998, 0.005, "episode"))

    def __init__(self, source: Any, name: str | None = None) -> None:
        self.source, self.name = source, name or type(source).__name__
        for method in ("start", "mover", "moves", "winner"):
            if not callable(getattr(source, method, None)):
                raise InputError(
                    f"{self.name} has no method {method}. A game needs start(), mover(position), "
                    "moves(position) and winner(position)."
                )
        self.graph = explore(source, self.name)
        self.longest, self.widest = self.graph.longest, int(self.graph.counts.max())
        self.marks = getattr(source, "marks", SEATS)
        self.sides: Mapping[str, Collection[Hashable]] = getattr(source, "sides", {})

    def build(self, wants_vectors: bool, symmetries: bool) -> tuple[Rules, Spaces]:
        graph = self.graph
        seen = self.representatives if symmetries else np.arange(len(graph.movers))
        states: Any = (2 * seen[:, None] + [0, 1]).ravel()
        space: Names | Box = Names(range(len(states)))
        if wants_vectors:
            states = np.take(self._inputs, states, axis=0)
            space = Box(states.min(axis=0), states.max(axis=0))
        tables = graph.first, graph.after, graph.movers, graph.points, graph.counts == 0, states
        return ListedRules(*map(frozen, tables)), state_spaces(space)

    @cached_property
    def representatives(self) -> np.ndarray:
        """For each position, the first that is the same up to symmetry."""
        canonical = self._optional("canonical", "(position), which is equal for symmetric ones")
        firsts: dict[Hashable, int] = {}
        numbered = enumerate(self.graph.positions)
        return np.array([firsts.setdefault(canonical(position), n) for n, position in numbered])

    @cached_property
    def _inputs(self) -> np.ndarray:
        inputs = self._optional("inputs", "(position, seat), which returns a list of numbers")
        rows = [inputs(position, seat) for position in self.graph.positions for seat in (0, 1)]
        try:
            vectors = np.array(rows, float)
        except TypeError, ValueError:
            vectors = np.zeros(0)
        if vectors.ndim != 2 or not vectors.size or not np.isfinite(vectors).all():
            raise InputError(f"{self.name}.inputs must always return as many finite numbers.")
        return vectors

    def _optional(self, method: str, what: str) -> Any:
        if not hasattr(self.source, method):
            raise InputError(f"For this option, give {self.name} a method {method}{what}.")
        return getattr(self.source, method)

    def fingerprint(self) -> str:
        graph = self.graph
        return digest(graph.first, graph.after, graph.movers, graph.points)

    def start(self) -> Hashable:
        return self.graph.positions[-1]

    def moves(self, position: Hashable) -> dict[Hashable, Hashable]:
        graph = self.graph
        span = graph.span(self.inner(position))
        following = [graph.positions[number] for number in graph.after[span]]
        return dict(zip(graph.names[span], following, strict=True))

    def inner(self, position: Hashable) -> int:
        try:
            return self.graph.numbers[position]
        except KeyError, TypeError:
            raise InputError(
                f"No game of {self.name} reaches {position!r:.80}. "
                f"Positions look like the start, {self.start()!r:.80}."
            ) from None

    def show(self, position: Hashable) -> str:
        return str(getattr(self.source, "show", str)(position))
