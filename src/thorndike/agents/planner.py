"""What planners that explore at random have in common."""

from dataclasses import dataclass

from thorndike.agents.agent import Agent, Setup
from thorndike.agents.exploration import Chooser, Exploration, epsilon_rate
from thorndike.agents.q_learning import QLearning
from thorndike.agents.schedules import Schedule
from thorndike.engine.settings import Unset, instance, number, option, optional


@dataclass(frozen=True, kw_only=True)
class Planner(Agent):
    """An agent that explores as Q-learning does. Its updates are exact, so it has no step size."""

    initial: float = option(0.0, "The value of an action that has not been tried.", number())
    epsilon: float | Schedule = option(Unset(0.1), "The chance of a random action.", epsilon_rate)
    exploration: Exploration | None = option(
        None,
        "An exploration rule, in place of epsilon.",
        optional(instance(Exploration, "Softmax(0.5)")),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self._explorer()

    def build_chooser(self, setup: Setup) -> Chooser:
        return self._explorer().build_chooser(setup)

    def _explorer(self) -> QLearning:
        return QLearning(epsilon=self.epsilon, exploration=self.exploration)
