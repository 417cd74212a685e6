"""Any problem as a Gymnasium environment."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces as gym_spaces

from thorndike.engine.contracts import State, outcome
from thorndike.engine.random import Random
from thorndike.engine.spaces import Box, FewActions, ManyActions
from thorndike.errors import InputError
from thorndike.problems.problem import Problem


class LegalActions(gym_spaces.Discrete):
    """Samples among the actions that are legal now, as an illegal one is an error."""

    mask: np.ndarray | None = None
    at_any_start: np.ndarray | None = None

    def seed(self, seed: int | None = None) -> Any:
        if seed is not None:
            self.mask = (
                self.at_any_start
            )  # Gymnasium's checker seeds, samples, and only then resets.
        return super().seed(seed)

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return super().sample(
            self.mask if mask is None and probability is None else mask, probability
        )


class ProblemEnv(gym.Env[Any, Any]):
    """States and actions are numbers: positions in `problem.spaces.states` and `.actions`."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._world, self._spaces = problem.fresh()
        states, self._slots = self._spaces.states, self._spaces.slots(1)
        self.observation_space = (
            gym_spaces.Box(states.low, states.high, dtype=np.float64)
            if isinstance(states, Box)
            else gym_spaces.Discrete(len(states))
        )
        self.action_space = self._actions = LegalActions(self._spaces.num_actions)
        self._random, self._age = Random(np.zeros(1, np.uint64)), -1
        with np.errstate(over="ignore"):
            self._arrive(self._world.reset(self._random))  # Sampling may come before a reset.
        self._actions.at_any_start = self._actions.mask
        if self._actions.mask is not None and (model := problem.model):
            self._actions.at_any_start = np.array(
                model.legal()[model.start > 0].all(axis=0), np.int8
            )
        self._world, self._spaces = problem.fresh()  # The probe must leave no trace.

    @np.errstate(over="ignore")
    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._world, self._spaces = self.problem.fresh()
        self._random.state[0], self._age = self.np_random.integers(2**63), 0
        return self._arrive(self._world.reset(self._random))

    @np.errstate(over="ignore")
    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._age < 0:
            raise gym.error.ResetNeeded(
                "Call reset() before step(), and again after an episode ends."
            )
        state = self._slots.held(0)
        if isinstance(action, str) and action in self._spaces.actions:
            action = self._spaces.actions.number(action)
        if not (self.action_space.contains(action) and self._spaces.legal.allows(state, action)):
            raise InputError(
                f"{action!r} is not a legal action in state {state}. See info['action_mask']."
            )
        reached, reward, terminated, truncated, _ = outcome(
            *self._world.step(state, int(action), self._random)
        )
        truncated |= self._age + 1 == self.problem.time_limit
        self._age = -1 if terminated else self._age + 1
        observation, info = self._arrive(reached)
        return observation, reward, terminated, truncated, info

    def _arrive(self, reached: State) -> tuple[Any, dict[str, Any]]:
        if not self._slots.admits(reached):
            raise InputError(
                f"{self.problem.name} reached {reached!r}, which is outside "
                f"{self.observation_space}."
            )
        self._slots.hold(0, reached)
        state, legal = self._slots.held(0), self._spaces.legal
        observation = state.copy() if isinstance(state, np.ndarray) else state
        if isinstance(legal, FewActions | ManyActions):
            return observation, {}
        mask = np.array([legal.allows(state, action) for action in range(legal.size())], np.int8)
        self._actions.mask = mask.copy()
        return observation, {"action_mask": mask}
