"""A Gymnasium environment stepped from Python, in the numbers that learners use."""

from array import array
from dataclasses import dataclass
from functools import reduce
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces as gym_spaces

from thorndike.engine.contracts import State
from thorndike.engine.names import Names
from thorndike.engine.random import Random
from thorndike.engine.spaces import Box
from thorndike.errors import InputError
from thorndike.problems.gym_face import ProblemEnv

_MOST_REMEMBERED_ACTIONS = 10**6


@dataclass(frozen=True)
class Codec:
    """Between the members of a Gymnasium space and their numbers. Names are nested tuples."""

    names: Names | Box
    space: gym.Space[Any]

    def encode(self, member: Any) -> State:
        if isinstance(self.names, Box):
            return member
        try:
            return self.names.number(_name_of(member, self.space))
        except KeyError, TypeError, ValueError:
            raise InputError(
                f"The observation {member!r} is outside {self.space}. Correct one or the other."
            ) from None

    def decode(self, number: int) -> Any:
        assert isinstance(self.names, Names)
        return _member_named(self.names[number], self.space)


def _name_of(member: Any, space: gym.Space[Any]) -> Any:
    if type(member) is int or isinstance(space, gym_spaces.Discrete):
        return member
    if isinstance(space, gym_spaces.Tuple):
        return [_name_of(*pair) for pair in zip(member, space.spaces, strict=True)]
    if isinstance(space, gym_spaces.Dict):
        return [_name_of(member[key], inner) for key, inner in space.spaces.items()]
    return np.ravel(member).tolist()


def _member_named(name: Any, space: gym.Space[Any]) -> Any:
    if type(name) is int:
        return name
    if isinstance(space, gym_spaces.Tuple):
        return tuple(map(_member_named, name, space.spaces, strict=True))
    if isinstance(space, gym_spaces.Dict):
        members = map(_member_named, name, space.spaces.values(), strict=True)
        return dict(zip(space.spaces, members, strict=True))
    return np.array(name, space.dtype).reshape(space.shape or ())


def _flat_mask(mask: Any) -> Any:
    """Gymnasium masks each factor of a compound action apart. Learners need a flag an action."""
    if not isinstance(mask, tuple) or np.isscalar(mask[0]):
        return mask
    return np.ravel(reduce(np.multiply.outer, map(_flat_mask, mask)))


class GymWorld:
    """It remembers how to bring the environment back to this step, without pickling it."""

    def __init__(
        self, env: gym.Env[Any, Any], states: Codec, actions: Codec, uses_mask: bool
    ) -> None:
        self._env, self._states, self._actions, self._uses_mask = env, states, actions, uses_mask
        self._seed: int | None = None
        self._generator_at_reset: Any = None
        self._taken, self._total, self._is_over = array("i"), 0.0, False
        self.legal: Any = None
        """The mask of legal actions in the latest state, if the environment gives one."""
        self.duration = 1.0
        # In others' environments, info["duration"] could mean anything.
        self._has_durations = isinstance(env.unwrapped, ProblemEnv)

    def reset(self, random: Random) -> State:
        if self._seed is None:
            self._seed = int(random.state[0] >> np.uint64(33))
            try:
                self._env.reset(seed=self._seed)
            except gym.error.DependencyNotInstalled as error:  # As when it renders for a human.
                raise InputError(f"The environment cannot start: {error}") from error
        self._generator_at_reset, self._taken = self._env.np_random.bit_generator.state, array("i")
        self._total, self._is_over = 0.0, False
        return self._observe(*_unpacked(self._env.reset(), 2, "reset", "observation, info"))

    def step(self, action: int) -> tuple[State, Any, Any, Any]:
        if len(self._taken) < _MOST_REMEMBERED_ACTIONS:
            self._taken.append(action)
        stepped = self._env.step(self._actions.decode(action))
        observation, reward, terminated, truncated, info = _unpacked(
            stepped, 5, "step", "observation, reward, terminated, truncated, info"
        )
        if self._has_durations:
            self.duration = info.get("duration", 1.0)
        if isinstance(reward, int | float | np.number):  # The learner refuses any other.
            self._total += float(reward)
        self._is_over = bool(terminated or truncated)
        return self._observe(observation, info), reward, terminated, truncated

    def _observe(self, observation: Any, info: dict[str, Any]) -> State:
        self.legal = _flat_mask(info.get("action_mask")) if self._uses_mask else None
        return self._states.encode(observation)

    def bookmark(self) -> dict[str, Any]:
        return {
            "seed": self._seed,
            "generator": self._generator_at_reset,
            "taken": self._taken.tolist(),
            "total": self._total,
            "is_over": self._is_over,
        }

    def replay(self, bookmark: dict[str, Any], random: Random) -> State:
        """Repeat the latest episode. Returns the state that it reaches, or None if it differs."""
        if bookmark["seed"] is None:
            return None
        self._seed = bookmark["seed"]
        self._env.reset(seed=self._seed)
        self._env.np_random.bit_generator.state = bookmark["generator"]
        state = self.reset(random)
        for action in bookmark["taken"]:
            if self._is_over:
                return None
            state = self.step(action)[0]
        is_same = (self._total, self._is_over) == (bookmark["total"], bookmark["is_over"])
        return state if is_same else None


def _unpacked(returned: Any, count: int, method: str, wanted: str) -> Any:
    if type(returned) is not tuple or len(returned) != count:
        raise InputError(
            f"The environment's {method} returned {returned!r:.60}. Gymnasium wants ({wanted})."
        )
    return returned
