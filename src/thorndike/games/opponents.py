"""Opponents: as policies where the game is listed, and as parts that move in the loop."""

import math
import numbers
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy import uint64

from thorndike.engine.parts import part
from thorndike.engine.random import Random
from thorndike.engine.settings import Settings, fraction, option, whole
from thorndike.errors import InputError, suggestion
from thorndike.games import exact
from thorndike.games.alpha_beta import DEEPEST, new_alpha_beta
from thorndike.games.connect_four import ConnectFour
from thorndike.games.game import Game
from thorndike.games.listed import ListedGame, ListedRules
from thorndike.games.loop import RandomRival, Rival

_UNSEEN = 1e-6  # A model's count of a reply that it has not met.


@part
class ListedRival(NamedTuple):
    """Draws each move in proportion to its weight, and counts it."""

    weights: np.ndarray
    seen: np.ndarray

    def choose(self, rules: ListedRules, position: int, count: int, random: Random) -> int:
        first, total = rules.first[uint64(position)], 0.0
        for move in range(count):
            total += self.weights[uint64(first + move)]
        mark, passed, chosen = total * random.uniform(), 0.0, 0
        for move in range(count - 1):
            passed += self.weights[uint64(first + move)]
            chosen += passed <= mark
        self.seen[uint64(first + chosen)] += 1.0
        return chosen


def rival_and_model(policy: np.ndarray) -> tuple[ListedRival, ListedRival]:
    """A rival that follows `policy`, and a model that replies as the rival has so far."""
    seen = np.full(len(policy), _UNSEEN)
    return ListedRival(policy, seen), ListedRival(seen, np.zeros(len(policy)))


class Absent:
    """Stands for the function or the player that a saved player was trained against."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __call__(self, position: Any = None) -> NoReturn:
        raise InputError(f"A file cannot hold the opponent {self.__name__}. Give it again.")


@dataclass(frozen=True)
class Opponent(Settings):
    is_internal = True

    who: Any = "self"
    """A name, a function of the position, or a trained player."""
    error_rate: float = option(0.2, "How often an imperfect or biased one strays.", fraction)
    side: str = "left"
    """Where a biased one plays when it strays."""
    depth: int = option(4, "How many moves alpha-beta looks ahead.", whole(1, DEEPEST))

    @property
    def name(self) -> str:
        if not isinstance(self.who, str):
            return str(getattr(self.who, "__name__", "another player"))
        details = {
            "imperfect": f" (error rate {self.error_rate:g})",
            "biased": f" ({self.side}, error rate {self.error_rate:g})",
            "alpha-beta": f" (depth {self.depth})",
        }
        return self.who + details.get(self.who, "")

    def check(self, game: Game) -> None:
        known = ["self", "random"]
        if isinstance(game, ListedGame):
            known += ["perfect", "imperfect", *["biased"] * bool(game.sides)]
        known += ["alpha-beta"] * isinstance(game, ConnectFour)
        if isinstance(self.who, Absent):
            return
        users = {
            "error_rate": ("imperfect", "biased"),
            "side": ("biased",),
            "depth": ("alpha-beta",),
        }
        for name, who in users.items():
            if getattr(self, name) != getattr(Opponent, name) and self.who not in who:
                raise InputError(
                    f"{name} is an option of the opponent {' or '.join(who)}. Leave it out."
                )
        if self._is_player:
            if (self.who.game.name, self.who.game.fingerprint()) != (game.name, game.fingerprint()):
                raise InputError(f"That player plays {self.who.game.name}, not this {game.name}.")
        elif callable(self.who) and not isinstance(game, ListedGame):
            raise InputError(
                f"{game.name} is too large to ask a function about every position. "
                "Play the games in Python, with game.moves and player.move."
            )
        elif not callable(self.who) and self.who not in known:
            raise InputError(
                f"{game.name} has no opponent {self.who!r:.60}.{suggestion(self.who, known)} "
                f"Choose from {', '.join(known)}."
            )

    def require_seats(self, against: tuple[int, ...]) -> None:
        """In a seat that it has not learned, a player would move at random."""
        if self._is_player and {1 - seat for seat in against} - {*self.who.lesson.learned_seats}:
            raise InputError(
                f"The opponent has learned only to go {self.who.lesson.seat}. Take the other seat, "
                "or train it with seat='both'."
            )

    @property
    def _is_player(self) -> bool:
        return hasattr(self.who, "game") and not callable(self.who)

    def policy(self, game: ListedGame, against: tuple[int, ...]) -> np.ndarray:
        """The chance of each move, when it faces a learner in any of the seats `against`."""
        graph = game.graph
        if self._is_player:
            return np.array(self.who.policy)
        if callable(self.who):
            return _tabulated(game, self.who, against)
        strays = exact.uniform(graph)
        if self.who in ("random", "self"):
            return strays
        if self.who == "biased":
            if self.side not in list(game.sides):
                raise InputError(f"side must be {' or '.join(game.sides)}, not {self.side!r}.")
            on_side = [name in game.sides[self.side] for name in graph.names]
            strays = exact.among(graph, np.array(on_side))
        error_rate = 0.0 if self.who == "perfect" else self.error_rate
        return np.asarray((1 - error_rate) * exact.perfect(graph) + error_rate * strays)

    def rival(self, game: Game) -> Rival:
        """For a game that is not listed."""
        if isinstance(self.who, Absent):
            self.who()
        if self._is_player:
            rival: Rival = self.who.built()[1]
            return rival
        if isinstance(game, ConnectFour):  # At depth 0 it is random, and needs no second loop.
            return new_alpha_beta(self.depth if self.who == "alpha-beta" else 0)
        return RandomRival()


def _tabulated(game: ListedGame, ask: Callable[[Any], Any], against: tuple[int, ...]) -> np.ndarray:
    """Ask about each position that can arise with the opponent to move."""
    graph, policy = game.graph, exact.uniform(game.graph)
    for seat in against:
        arises = np.zeros(len(graph.counts), bool)
        arises[-1] = True
        for number in np.flatnonzero(graph.counts)[::-1]:
            if arises[number]:
                span, is_theirs = graph.span(number), graph.movers[number] != seat
                if is_theirs:
                    policy[span] = _chances(ask, graph.positions[number], graph.names[span])
                arises[graph.after[span][(policy[span] > 0) | ~is_theirs]] = True
    return policy


def _chances(ask: Callable[[Any], Any], position: Hashable, legal: list[Hashable]) -> list[float]:
    answer = ask(position)
    said = f"In {position!r:.80} the opponent answers {answer!r:.80}"
    if any(ask(position) != answer for _ in range(3)):
        raise InputError(f"{said}, but not every time. For random play, return {{move: chance}}.")
    pairs = list(answer.items()) if isinstance(answer, Mapping) else [(answer, 1.0)]
    chances = [0.0] * len(legal)
    for move, chance in pairs:
        if move not in legal:
            raise InputError(f"{said}, and the legal moves are {legal!r:.200}.")
        chances[legal.index(move)] = float(chance) if isinstance(chance, numbers.Real) else -1.0
    if min(chances) < 0 or not math.isclose(sum(chances), 1, abs_tol=1e-6):
        raise InputError(f"{said}. The chances must be at least 0, and add up to 1.")
    return [chance / sum(chances) for chance in chances]
