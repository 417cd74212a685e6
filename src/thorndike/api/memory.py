"""`with_memory`."""

from typing import Any

from thorndike.api import problems
from thorndike.engine.settings import whole
from thorndike.problems.memory import MOST_REMEMBERED, remembering
from thorndike.problems.problem import Problem


def with_memory(problem: Any, k: int) -> Problem:
    """`problem`, whose state is now its last `k` observations and actions, and what is seen now.

    A state's name is `k` (observation, action) pairs, oldest first, then the present observation.
    None stands for the steps before the episode began.
    """
    return remembering(problems.problem(problem), whole(0, MOST_REMEMBERED)("k", k))
