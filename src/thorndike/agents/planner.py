"""What planners that explore at random have in common."""

from dataclasses import dataclass

from thorndike.agents.agent import ExploringAgent
from thorndike.engine.settings import number, option


@dataclass(frozen=True, kw_only=True)
class Planner(ExploringAgent):
    """Its updates are exact, so it has no step size."""

    initial: float = option(0.0, "The value of an action that has not been tried.", number())
