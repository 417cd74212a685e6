"""A model as a problem to learn."""

from functools import cached_property

import numpy as np

from thorndike.engine.memory import frozen
from thorndike.engine.spaces import MaskedActions, Spaces, every_action
from thorndike.mdp.model import Model
from thorndike.problems.model_world import ModelWorld, model_world
from thorndike.problems.problem import Panel, Problem, digest


class ModelProblem(Problem):
    def __init__(self, model: Model, name: str = "model", panels: tuple[Panel, ...] = ()) -> None:
        self.name, self.panels, self.costs = name, panels, model.costs
        self.model: Model = model
        # Restarts free a learner from a state that it cannot leave, and give it returns to plot.
        self.time_limit = max(1000, 2 * len(model.states))

    @cached_property
    def spaces(self) -> Spaces:
        model = self.model
        is_full = np.isin(np.diff(model.first_pair), [0, len(model.actions)]).all()
        legal = (
            every_action(len(model.actions)) if is_full else MaskedActions(frozen(model.legal()))
        )
        return Spaces(model.states, model.actions, legal, has_actions=model.has_actions)

    def fresh(self) -> tuple[ModelWorld, Spaces]:
        return self._world, self.spaces

    @cached_property
    def _world(self) -> ModelWorld:
        return model_world(self.model)

    @property
    def can_end(self) -> bool:
        return bool(self.model.terminated.any())

    def fingerprint(self) -> str:
        model = self.model
        outcomes = model.first_outcome, model.next_state, model.probability, model.reward
        return digest(model.first_pair, model.action, *outcomes, model.terminated, model.start)
