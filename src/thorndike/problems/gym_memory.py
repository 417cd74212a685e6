"""Memory for an environment that Python steps. As a wrapper, it is resumed like any other."""

from functools import cached_property
from typing import Any

import gymnasium as gym

from thorndike.engine.names import Names
from thorndike.engine.spaces import Spaces, every_action
from thorndike.problems.gym_problem import SteppedProblem
from thorndike.problems.histories import Histories


class Remembering(gym.Wrapper[int, int, Any, Any]):
    """Observations are the numbers of histories, and actions are numbers from 0."""

    def __init__(self, problem: SteppedProblem, histories: Histories) -> None:
        super().__init__(problem.env)
        self._encode, self._decode = problem._states.encode, problem._actions.decode
        self._histories, self._history = histories, 0
        self.observation_space = gym.spaces.Discrete(histories.size())  # type: ignore[assignment]
        self.action_space = gym.spaces.Discrete(histories.actions)  # type: ignore[assignment]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._history = self._encode(observation)
        return self._history, info

    def step(self, action: int) -> tuple[int, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(self._decode(action))
        self._history = self._histories.after(self._history, int(action), self._encode(observation))
        return self._history, reward, terminated, truncated, info


class SteppedMemory(SteppedProblem):
    def __init__(self, inner: Any, histories: Histories, names: Names, name: str) -> None:
        super().__init__(Remembering(inner, histories), name, None, inner._uses_mask)
        self._names, self.action_names = names, inner.action_names
        self.time_limit, self.stops_itself = inner.time_limit, inner.stops_itself

    @cached_property
    def spaces(self) -> Spaces:
        return Spaces(self._names, self.action_names, every_action(len(self.action_names)))
