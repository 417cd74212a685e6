"""Q-learning (Watkins, 1989)."""

from dataclasses import dataclass
from typing import NamedTuple

from thorndike.agents.agent import Setup, ValueAgent
from thorndike.agents.exploration import Chooser
from thorndike.agents.schedules import Rate
from thorndike.engine.contracts import Learner, State, Step
from thorndike.engine.parts import part
from thorndike.engine.random import Random
from thorndike.values.contract import Values


@part
class QRule(NamedTuple):
    values: Values
    chooser: Chooser
    alpha: Rate
    gamma: float

    def act(self, state: State, random: Random) -> int:
        return self.chooser.choose(self.values.at(state), random)

    def learn(self, step: Step, random: Random) -> None:
        self.back_up(
            step.state, step.action, step.reward, step.discount(self.gamma), step.next_state
        )

    def back_up(
        self, state: State, action: int, reward: float, discount: float, next_state: State
    ) -> None:
        target = reward + discount * self.values.at(next_state).best
        self.values.move_toward(state, action, target, self.alpha.at(state, action))


@dataclass(frozen=True, kw_only=True)
class QLearning(ValueAgent):
    """Move Q(s, a) toward r + gamma max Q(s', .) after each step."""

    name = "q-learning"

    def build(self, setup: Setup) -> Learner:
        return self.build_rule(setup)

    def build_rule(self, setup: Setup) -> QRule:
        values, chooser = self.build_values(setup), self.build_chooser(setup)
        return QRule(values, chooser, self.build_alpha(setup), self.gamma)
