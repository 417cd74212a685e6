"""A model whose states learners see only in part."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from thorndike.engine.contracts import World
from thorndike.engine.memory import frozen, zeros
from thorndike.engine.names import Names
from thorndike.engine.parts import part
from thorndike.engine.random import Random
from thorndike.engine.spaces import MaskedActions, Spaces, every_action
from thorndike.mdp.model import Model
from thorndike.problems.model_problem import ModelProblem
from thorndike.problems.problem import Problem, digest


@part
class HiddenWorld(NamedTuple):
    """A world whose learners see only `seen[state]`."""

    inner: World
    seen: np.ndarray
    state: np.ndarray

    def reset(self, random: Random) -> int:
        self.state[0] = self.inner.reset(random)
        return int(self.seen[self.state[0]])

    def step(self, state: int, action: int, random: Random) -> tuple[int, float, bool]:
        self.state[0], reward, terminated = self.inner.step(self.state[0], action, random)
        return int(self.seen[self.state[0]]), reward, terminated


class HiddenProblem(Problem):
    """`looks` is what is seen in each state. States that look alike must offer the same actions."""

    def __init__(
        self, model: Model, looks: Sequence[Hashable], name: str, observations: Names | None = None
    ) -> None:
        self.name, self.costs, self._whole = name, model.costs, ModelProblem(model)
        self.model: Model = model
        self.observations = observations or Names(dict.fromkeys(looks))
        self._seen = frozen([self.observations.number(look) for look in looks], np.int64)

    def starting_at(self, start: Any) -> HiddenProblem:
        """This problem from another of the model's states, a list of them, or {state: chance}."""
        looks = [self.observations[seen] for seen in self._seen.tolist()]
        return HiddenProblem(self.model.starting_at(start), looks, self.name, self.observations)

    @cached_property
    def _mask(self) -> np.ndarray:
        mask = zeros((len(self.observations), len(self.model.actions)), np.bool_)
        mask[self._seen[self.model.pair_state], self.model.action] = True
        return frozen(mask)

    @cached_property
    def spaces(self) -> Spaces:
        actions, is_full = self.model.actions, self._mask[self.has_actions].all()
        legal = every_action(len(actions)) if is_full else MaskedActions(self._mask)
        return Spaces(self.observations, actions, legal, has_actions=self.has_actions)

    def fresh(self) -> tuple[HiddenWorld, Spaces]:
        return HiddenWorld(self._whole.fresh()[0], self._seen, np.zeros(1, np.int64)), self.spaces

    @cached_property
    def has_actions(self) -> np.ndarray:
        return np.asarray(self._mask.any(axis=1))

    @property
    def can_end(self) -> bool:
        return self._whole.can_end

    def in_model(self, policy: np.ndarray) -> np.ndarray:
        return np.asarray(policy[self._seen])

    def fingerprint(self) -> str:
        return digest(self._whole.fingerprint(), self._seen)
