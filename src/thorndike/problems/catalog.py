"""The built-in problems, by name."""

import importlib.util
from collections.abc import Callable

from thorndike.engine.settings import flag
from thorndike.problems import classic_grids, classic_models
from thorndike.problems.blackjack import Blackjack
from thorndike.problems.problem import Problem


def blackjack(sab: bool = True, natural: bool = False) -> Problem:
    """Blackjack with an endless deck (Sutton and Barto, example 5.1)."""
    return Blackjack(sab=flag("sab", sab), natural=flag("natural", natural))


_MAKERS: list[Callable[..., Problem]] = [
    *classic_grids.BUILT_INS,
    *classic_models.BUILT_INS,
    blackjack,
]
for _name in ("walks", "bandits", "control", "t_maze"):
    if importlib.util.find_spec(f"thorndike.problems.{_name}"):
        _MAKERS += importlib.import_module(f"thorndike.problems.{_name}").BUILT_INS
PROBLEMS = {maker.__name__.replace("_", "-"): maker for maker in _MAKERS}
