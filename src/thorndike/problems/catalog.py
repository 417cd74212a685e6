"""The built-in problems, by name."""

from collections.abc import Callable

from thorndike.engine.settings import flag
from thorndike.problems import bandits, classic_grids, classic_models, control, t_maze, walks
from thorndike.problems.blackjack import Blackjack
from thorndike.problems.problem import Problem


def blackjack(sab: bool = True, natural: bool = False) -> Problem:
    """Blackjack with an endless deck (Sutton and Barto, example 5.1)."""
    return Blackjack(sab=flag("sab", sab), natural=flag("natural", natural))


_MAKERS: list[Callable[..., Problem]] = [
    *classic_grids.BUILT_INS,
    *classic_models.BUILT_INS,
    blackjack,
    *walks.BUILT_INS,
    *bandits.BUILT_INS,
    *control.BUILT_INS,
    *t_maze.BUILT_INS,
]
PROBLEMS = {maker.__name__.replace("_", "-"): maker for maker in _MAKERS}
