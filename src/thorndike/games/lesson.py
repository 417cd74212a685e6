"""All that decides how a player is trained."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from thorndike.agents.afterstate import EVEN, Afterstate, AfterstateRule, Rules
from thorndike.agents.agent import Agent, Setup
from thorndike.engine.settings import Settings, flag, one_of, option, optional, whole
from thorndike.errors import InputError, suggestion
from thorndike.games.game import SEATS, Game
from thorndike.games.listed import ListedGame
from thorndike.games.loop import IN_TURN
from thorndike.games.opponents import Opponent

check_seat = one_of(*SEATS, "both")


def seats_of(seat: str) -> tuple[int, ...]:
    return (0, 1) if check_seat("seat", seat) == "both" else (SEATS.index(seat),)


def seating_of(seat: str) -> int:
    return IN_TURN if len(seats := seats_of(seat)) == 2 else seats[0]


@dataclass(frozen=True)
class Practice(Settings):
    is_internal = True

    seat: str | None = option(None, "The learner's seat.", optional(check_seat))
    symmetries: bool = option(False, "Symmetric positions share a value.", flag)
    pretraining: int = option(0, "Games of self-play, before those that count.", whole())
    planning: int = option(0, "Games against a learned model, after each real one.", whole(0, 1000))
    seed: int = option(0, "The same seed gives the same player.", whole())


@dataclass(frozen=True)
class Lesson:
    game: Game
    agent: Afterstate | Agent
    opponent: Opponent = Opponent()
    practice: Practice = Practice()

    def __post_init__(self) -> None:
        self.opponent.check(self.game)
        self.opponent.require_seats(seats_of(self.seat))
        if self.practice.planning and (self.is_self_play or not self.is_listed):
            raise InputError(
                "planning learns a model of an opponent, in a game small enough to list. "
                "Give an opponent other than self, or leave planning out."
            )

    def changed(self, **options: Any) -> Lesson:
        """With options of the agent, the opponent or the practice, by their own names."""
        groups = {"agent": self.agent, "opponent": self.opponent, "practice": self.practice}
        owners = {f.name: key for key, of in groups.items() for f in dataclasses.fields(of)}
        for name in options.keys() - owners.keys():
            known = [name for name in owners if name != "who"]
            raise InputError(
                f"Games have no option {name!r}.{suggestion(name, known)} "
                f"Their options are: {', '.join(known)}."
            )
        changed: dict[str, Any] = {
            key: dataclasses.replace(of, **{n: v for n, v in options.items() if owners[n] == key})
            for key, of in groups.items()
        }
        return Lesson(self.game, **changed)

    @property
    def is_listed(self) -> bool:
        return isinstance(self.game, ListedGame)

    @property
    def is_self_play(self) -> bool:
        return bool(self.opponent.who == "self")

    @property
    def seat(self) -> str:
        return self.practice.seat or (
            "both" if self.is_self_play or not self.is_listed else "first"
        )

    @property
    def learned_seats(self) -> tuple[int, ...]:
        """Values of the moves of any other seat are only the first guesses."""
        return (0, 1) if self.is_self_play else seats_of(self.seat)

    @property
    def draw(self) -> float:
        """Where no win can be forced, a draw worth 0 would leave no reason to avoid a loss."""
        given = getattr(self.agent, "draw", None)
        if given is not None:
            return float(given)
        return EVEN if self.opponent.who in ("self", "perfect") else 0.0

    @property
    def measure(self) -> Opponent:
        """Whom progress is measured against."""
        if self.is_self_play:
            return dataclasses.replace(self.opponent, who=self.game.yardstick)
        return self.opponent

    def build(self) -> tuple[Rules, AfterstateRule]:
        """Rules, and a learner that has seen nothing."""
        assert isinstance(self.agent, Afterstate)
        game, agent = self.game, dataclasses.replace(self.agent, draw=self.draw)
        rules, spaces = game.build(agent.values is not None, self.practice.symmetries)
        setup = Setup(spaces, self.practice.seed)
        return rules, agent.build(setup, game.most_points, game.longest, game.widest)

    def describe(self) -> dict[str, Any]:
        """As plain data. Two lessons with the same description are the same."""
        return {
            "game": self.game.name,
            "rules": self.game.fingerprint(),
            "agent": repr(self.agent),
            "opponent": self.opponent.name,
            **vars(self.practice),
            "seat": self.seat,
        }
