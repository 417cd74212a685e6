"""`game` and `train_game`."""

from typing import Any

from thorndike.agents.afterstate import Afterstate
from thorndike.agents.agent import Agent
from thorndike.agents.catalog import parse
from thorndike.api.agents import agent_named
from thorndike.api.progress import progress_bar
from thorndike.engine.parts import Part
from thorndike.engine.settings import whole
from thorndike.errors import InputError, suggestion
from thorndike.files.atomic import PathLike
from thorndike.games.as_problem import train_without_look_ahead
from thorndike.games.catalog import GAMES, built_in, game_name
from thorndike.games.compiled import OwnGame
from thorndike.games.game import Game
from thorndike.games.lesson import Lesson
from thorndike.games.listed import ListedGame
from thorndike.games.player import Player
from thorndike.games.training import GameTraining


def game(source: Any) -> Game:
    """A built-in game by name, or your own rules: a plain object, or a part if they are large."""
    if isinstance(source, Game):
        return source
    if isinstance(source, str):
        if name := game_name(source):
            return built_in(name)
        raise InputError(
            f"There is no game {source!r}.{suggestion(source, GAMES)} Choose from "
            f"{', '.join(GAMES)}."
        )
    if isinstance(source, type):
        raise InputError(f"{source.__name__} is a class. Give an instance: {source.__name__}(...).")
    return OwnGame(source) if isinstance(source, Part) else ListedGame(source)


def train_game(
    source: Any,
    agent: Afterstate | Agent | str | None = None,
    *,
    opponent: Any = None,
    seat: str | None = None,
    episodes: int | None = None,
    seed: int | None = None,
    resume: Player | PathLike | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Player:
    """Learn a game from `episodes` games against `opponent`, which by default is the player itself.

    `options` are those of `Afterstate`, of the opponent (`error_rate`, `side`, `depth`), and
    `symmetries`, `pretraining` and `planning`. `resume` goes on with an earlier player, whose games
    count toward `episodes`. Ctrl-C raises `Interrupted`, whose `player` holds the work so far.
    """
    found = game(source)
    earlier = resume if resume is None or isinstance(resume, Player) else Player.load(resume, found)
    base = earlier.lesson if earlier else Lesson(found, found.agent)
    given = {"who": opponent, "seat": seat, "seed": seed}
    options |= {name: value for name, value in given.items() if value is not None}
    lesson = Lesson(found, _agent(agent, base), base.opponent, base.practice).changed(**options)
    games = found.games if episodes is None else whole(1)("episodes", episodes)
    with progress_bar("Training", progress) as show:
        if isinstance(lesson.agent, Afterstate):
            return GameTraining(lesson, earlier).run(games, show)
        if earlier:
            raise InputError("Only the afterstate learner can resume a game. Train a new player.")
        return train_without_look_ahead(lesson, games, show)


def _agent(agent: Any, base: Lesson) -> Afterstate | Agent:
    if agent is None or agent == "afterstate":
        return base.agent
    if isinstance(agent, str):
        agent = written if isinstance(written := parse(agent), Afterstate) else agent_named(agent)
    if not isinstance(agent, Afterstate | Agent):
        raise InputError(f"{agent!r:.60} is not an agent. Give one such as td.Afterstate().")
    return agent if isinstance(agent, Afterstate) else agent.with_gamma(1.0)


def load_player(path: PathLike, source: Any = None) -> Player:
    """A saved player. For a game of your own, give that game too."""
    return Player.load(path, None if source is None else game(source))


def ready_player(name: str, path: PathLike | None = None) -> Player:
    """The player saved at `path`, or else the one that ships, or else one trained on the spot."""
    found = game(name)
    if saved := path or found.shipped:
        return Player.load(saved, found)
    return train_game(found, episodes=found.quick_games)
