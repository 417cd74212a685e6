"""A maze that cannot be solved without memory."""

from typing import Any

from thorndike.engine.settings import whole
from thorndike.mdp.model import Model
from thorndike.problems.hidden import HiddenProblem
from thorndike.problems.memory import MOST_REMEMBERED, remembering
from thorndike.problems.problem import Problem

_SIDES = "left", "right"


def t_maze(length: int = 3, memory: int = 0) -> Problem:
    """A sign at the start says which way to turn `length` steps later. It takes that much memory.

    The right turn earns 1, and the wrong one -1.
    """
    length = whole(1, 1000)("length", length)
    memory = whole(0, MOST_REMEMBERED)("memory", memory)

    def outcomes(state: tuple[str, int]) -> dict[str, Any]:
        goal, place = state
        if place < length:  # A choice here could carry the sign along in the latest action.
            return {"forward": [(1, (goal, place + 1), 0)]}
        return {side: [(1, state, 1 if side == goal else -1, True)] for side in _SIDES}

    def look(goal: str, place: int) -> str:
        return f"sign: {goal}" if place == 0 else "corridor" if place < length else "junction"

    model = Model.from_function(outcomes, [(side, 0) for side in _SIDES])
    maze = HiddenProblem(model, [look(*state) for state in model.states], "t-maze")
    return remembering(maze, memory)


BUILT_INS: list[Any] = [t_maze]
