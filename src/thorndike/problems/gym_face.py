"""Any problem as a Gymnasium environment."""

from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium import spaces as gym_spaces

from thorndike.engine.compile import brief, compiled
from thorndike.engine.constants import require_unchanged
from thorndike.engine.contracts import Actions, State, StateSlots, World, outcome
from thorndike.engine.parts import part
from thorndike.engine.random import Random
from thorndike.engine.spaces import Box, FewActions, ManyActions
from thorndike.engine.tree import borrow
from thorndike.errors import InputError
from thorndike.problems.problem import Problem


@part
class Stage(NamedTuple):
    """A world with no learner. It keeps the present state, and which actions are legal there."""

    world: World
    random: Random
    states: StateSlots
    actions: Actions
    mask: np.ndarray  # Empty where all are always legal.

    def arrive(self, state: State) -> bool:
        """False for a state outside the problem's."""
        if not self.states.admits(state):
            return False
        self.states.hold(0, state)
        for action in range(len(self.mask)):
            self.mask[action] = self.actions.allows(self.states.held(0), action)
        return True


@brief
def _reset(stage: Stage) -> bool:
    stage = borrow(stage)
    return stage.arrive(stage.world.reset(stage.random))


@brief
def _step(stage: Stage, action: int) -> tuple[bool, float, bool, bool, float]:
    stage = borrow(stage)
    reached, reward, terminated, truncated, duration = outcome(
        *stage.world.step(stage.states.held(0), action, stage.random)
    )
    return stage.arrive(reached), reward, terminated, truncated, duration


class LegalActions(gym_spaces.Discrete):
    """Samples among the actions that are legal now, as an illegal one is an error."""

    mask: np.ndarray | None = None
    at_any_start: np.ndarray | None = None

    def seed(self, seed: int | None = None) -> Any:
        if seed is not None:  # Gymnasium's checker seeds, samples, and only then resets.
            self.mask = self.at_any_start
        return super().seed(seed)

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return super().sample(
            self.mask if mask is None and probability is None else mask, probability
        )


class ProblemEnv(gym.Env[Any, Any]):
    """States and actions are numbers: positions in `problem.spaces.states` and `.actions`."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self._age = problem, -1
        states = problem.spaces.states
        self.observation_space = (
            gym_spaces.Box(states.low, states.high, dtype=np.float64)
            if isinstance(states, Box)
            else gym_spaces.Discrete(len(states))
        )
        self.action_space = self._actions = LegalActions(problem.spaces.num_actions)
        self._renew()
        if len(self._stage.mask):  # Sampling may come before a reset.
            self._observe(self._reset(self._stage))
            self._actions.at_any_start = self._actions.mask
            if model := problem.model:
                legal = model.legal()[model.start > 0].all(axis=0)
                self._actions.at_any_start = np.array(legal, np.int8)
            self._renew()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._renew()
        self._stage.random.state[0], self._age = self.np_random.integers(2**63), 0
        return self._observe(self._reset(self._stage))

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._age < 0:
            raise gym.error.ResetNeeded(
                "Call reset() before step(), and again after an episode ends."
            )
        is_state, reward, terminated, truncated, duration = self._step(
            self._stage, self._number_of(action)
        )
        is_late = self._age + 1 >= (self.problem.time_limit or np.inf)  # It may go on, as usual.
        self._age = -1 if terminated or truncated else self._age + 1
        observation, info = self._observe(is_state)
        return observation, reward, terminated, truncated or is_late, info | {"duration": duration}

    def _renew(self) -> None:
        self._world, spaces = self.problem.fresh()
        is_free = isinstance(spaces.legal, FewActions | ManyActions)
        mask = np.zeros(0 if is_free else spaces.num_actions, np.int8)
        random = Random(np.zeros(1, np.uint64))
        self._stage = Stage(self._world, random, spaces.slots(1), spaces.legal, mask)
        self._bind()

    def _bind(self) -> None:
        require_unchanged(self._stage)
        self._reset, self._step = compiled(_reset, self._stage), compiled(_step, self._stage, 0)

    def _number_of(self, action: Any) -> int:
        names, mask = self.problem.spaces.actions, self._stage.mask
        is_name = isinstance(action, str) and action in names
        number = names.number(action) if is_name else action
        if number not in self._actions or (len(mask) and not mask[int(number)]):
            remedy = " that info['action_mask'] allows" if len(mask) else ""
            raise InputError(
                f"{action!r} is not a legal action in state {self._stage.states.held(0)}. "
                f"Give a whole number below {len(names)}{remedy}."
            )
        return int(number)

    def _observe(self, is_state: bool) -> tuple[Any, dict[str, Any]]:
        if not is_state:
            self._age = -1
            raise InputError(
                f"{self.problem.name} reached a state outside {self.observation_space}."
            )
        state, mask = self._stage.states.held(0), self._stage.mask
        observation = state.copy() if isinstance(state, np.ndarray) else state
        if not len(mask):
            return observation, {}
        self._actions.mask = mask.copy()
        return observation, {"action_mask": mask.copy()}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_reset": None, "_step": None}  # Entry points cannot be pickled.

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._bind()
