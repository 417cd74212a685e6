"""The library's games, by name. Importing this file is quick."""

import functools
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from thorndike.games.game import Game

GAMES = "tic-tac-toe", "connect-four", "backgammon"


def game_name(text: object) -> str | None:
    """The game that `text` names, whatever its case, hyphens and spaces."""
    squeezed = str.maketrans("", "", "-_ ")
    names = {name.translate(squeezed): name for name in GAMES} | {"connect4": "connect-four"}
    return names.get(text.translate(squeezed).lower()) if isinstance(text, str) else None


@functools.cache
def built_in(name: str) -> Game:
    from thorndike.games import backgammon, connect_four, listed, tic_tac_toe

    if name == "tic-tac-toe":
        return listed.ListedGame(tic_tac_toe.TicTacToe(), name)
    return connect_four.ConnectFour() if name == "connect-four" else backgammon.Backgammon()
