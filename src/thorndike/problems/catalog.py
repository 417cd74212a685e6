"""The built-in problems, by name."""

from collections.abc import Callable

from thorndike.engine.settings import flag
from thorndike.problems import classic_grids, classic_models
from thorndike.problems.blackjack import Blackjack
from thorndike.problems.problem import Problem


def blackjack(sab: bool = True, natural: bool = False) -> Problem:
    """Blackjack with an endless deck (Sutton and Barto, example 5.1)."""
    return Blackjack(sab=flag("sab", sab), natural=flag("natural", natural))


_MAKERS: list[Callable[..., Problem]] = [
    classic_grids.warehouse,
    classic_grids.swamp,
    classic_grids.four_rooms,
    classic_grids.cliff,
    classic_grids.windy,
    classic_grids.dyna_maze,
    classic_grids.lake,
    classic_models.gridworld_5x5,
    classic_models.gridworld_4x4,
    classic_models.car_rental,
    classic_models.gambler,
    classic_models.river_swim,
    classic_models.machine_replacement,
    blackjack,
]
PROBLEMS = {maker.__name__.replace("_", "-"): maker for maker in _MAKERS}
