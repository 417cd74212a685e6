"""Certainty equivalence: estimate a model, solve it, and act on the solution."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from thorndike.agents.agent import PlanningAgent, Setup
from thorndike.agents.best_guess import BestGuess, new_best_guess, solve_estimates
from thorndike.agents.count_model import CountModel, new_count_model
from thorndike.agents.exploration import Chooser
from thorndike.agents.learned_model import estimates
from thorndike.engine.contracts import Learner, Step
from thorndike.engine.parts import part
from thorndike.engine.random import Random
from thorndike.engine.settings import number, one_of, option, whole
from thorndike.engine.spaces import MaskedActions
from thorndike.mdp.answer import AUTO, METHODS
from thorndike.values.table import Table, new_table


@part
class SolvingRule(NamedTuple):
    model: CountModel
    plan: Table  # As of the last solve.
    guess: BestGuess
    chooser: Chooser
    due: np.ndarray  # The step of the next solve.
    gamma: float
    initial: float
    method: int  # A place in `METHODS`.
    interval: int
    growth: float

    @property
    def values(self) -> Table:
        return self.guess.of(self.model, METHODS[self.method])

    def act(self, state: int, random: Random) -> int:
        return self.chooser.choose(self.plan.at(state), random)

    def learn(self, step: Step, random: Random) -> None:
        self.model.record(step, step.discount(self.gamma))

    def needs_service(self) -> bool:
        return bool(self.model.sizes[0]["steps"] >= self.due[0])

    def service(self) -> SolvingRule:
        found, untried = estimates(self.model), self.model.pair_of < 0
        if isinstance(self.plan.actions, MaskedActions):
            untried &= self.plan.actions.mask
        values = solve_estimates(found, self.initial, METHODS[self.method], untried.sum(axis=1) > 0)
        self.plan.table()[found.state, found.action] = values
        self.due[0] += max(self.interval, int(self.growth * self.due[0]))
        return self


@dataclass(frozen=True, kw_only=True)
class ModelBased(PlanningAgent):
    """Estimate transitions and rewards, and solve them from time to time."""

    name = "model-based"

    method: str = option(AUTO, "The solver, as in `solve`.", one_of(*METHODS))
    interval: int = option(100, "The fewest steps between solves.", whole(1, 10**15))
    growth: float = option(
        0.1, "Between solves, also wait this share of the steps so far.", number(0, 100)
    )

    def build(self, setup: Setup) -> Learner:
        return SolvingRule(
            model=new_count_model(setup.spaces),
            plan=new_table(setup.spaces, self.initial, setup.generator),
            guess=new_best_guess(setup.spaces),
            chooser=self.build_chooser(setup),
            due=np.array([self.interval]),
            gamma=self.gamma,
            initial=self.initial,
            method=METHODS.index(self.method),
            interval=self.interval,
            growth=self.growth,
        )
