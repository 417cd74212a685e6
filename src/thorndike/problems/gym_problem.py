"""Gymnasium environments as problems: compiled where the true model is known, else stepped."""

import json
from functools import cached_property
from typing import Any, Self

import gymnasium as gym
import numpy as np
from gymnasium import spaces as gym_spaces
from gymnasium.envs.classic_control import CartPoleEnv, MountainCarEnv
from gymnasium.envs.toy_text import BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, RecordEpisodeStatistics, TimeLimit

from thorndike.engine.names import Names, ProductNames
from thorndike.engine.spaces import Box, Spaces, every_action
from thorndike.errors import InputError
from thorndike.mdp.model import Model
from thorndike.problems.blackjack import Blackjack
from thorndike.problems.control import CartPole, ControlProblem, MountainCar
from thorndike.problems.gym_face import ProblemEnv
from thorndike.problems.gym_world import Codec, GymWorld
from thorndike.problems.model_problem import ModelProblem
from thorndike.problems.problem import Panel, Problem, digest

_SILENT_WRAPPERS = OrderEnforcing, PassiveEnvChecker, TimeLimit


def gym_problem(env: gym.Env[Any, Any]) -> Problem:
    if isinstance(env, ProblemEnv):
        return env.problem
    *wrappers, core = layers = layers_of(env)
    name = env.spec.id if env.spec else type(core).__name__
    known = _known_problem(core, name) if _leave_dynamics_alone(layers) else None
    if (
        known
        and all(type(wrapper) in _SILENT_WRAPPERS for wrapper in wrappers)
        and core.render_mode != "human"
    ):
        problem = known
    else:
        # Taxi's mask is advice, and a wrapper may have renumbered the actions that a mask names.
        renumbered = any(isinstance(wrapper, gym.ActionWrapper) for wrapper in wrappers)
        problem = SteppedProblem(env, name, known, not (renumbered or isinstance(core, TaxiEnv)))
    problem.time_limit, problem.stops_itself = _time_limit(env), problem is not known
    return problem


def layers_of(env: Any) -> list[Any]:
    """The wrappers, outermost first, and then the environment itself."""
    return [env, *layers_of(env.env)] if isinstance(env, gym.Wrapper) else [env]


def _time_limit(env: gym.Env[Any, Any]) -> int | None:
    limits = [layer._max_episode_steps for layer in layers_of(env) if isinstance(layer, TimeLimit)]
    return min(limits, default=None)


def _leave_dynamics_alone(layers: list[Any]) -> bool:
    patched = any({"step", "reset"} & vars(layer).keys() for layer in layers)
    return not patched and all(
        type(w) in (*_SILENT_WRAPPERS, RecordEpisodeStatistics) for w in layers[:-1]
    )


def _runs_as(core: Any, original: type[Any]) -> bool:
    return all(
        getattr(type(core), m, None) is getattr(original, m, None)
        for m in ("step", "reset", "_get_obs")
    )


def _known_problem(core: Any, name: str) -> Problem | None:
    """Any environment may have a `P`, but only its code can tell whether `step` obeys it."""
    if _runs_as(core, BlackjackEnv) and core.action_space == gym_spaces.Discrete(2):
        return Blackjack(name=name, sab=core.sab, natural=core.natural, actions=range(2))
    if _runs_as(core, MountainCarEnv):
        return _control_problem(MountainCar, 3, core, name)
    if _runs_as(core, CartPoleEnv) and core.kinematics_integrator == "euler":
        return _control_problem(CartPole, 2, core, name)
    if _runs_as(core, FrozenLakeEnv):
        marks = np.char.replace(core.desc.astype(str), "F", ".")
        panels = _map(marks, arrows=((0, -1), (1, 0), (0, 1), (-1, 0)))
    elif _runs_as(core, CliffWalkingEnv):
        marks = np.where(core._cliff, "C", ".")
        marks[-1, 0], marks[-1, -1] = "S", "G"
        panels = _map(marks, arrows=((-1, 0), (0, 1), (1, 0), (0, -1)))
    elif _runs_as(core, TaxiEnv) and not core.fickle_passenger:
        panels = ()
    else:
        return None
    if core.action_space != gym_spaces.Discrete(len(core.P[0])):
        return None
    return ModelProblem(
        Model.from_table(core.P, dict(enumerate(core.initial_state_distrib))), name, panels
    )


def _control_problem(world: Any, actions: int, core: Any, name: str) -> Problem | None:
    """`world` with the environment's parameters, unless its spaces have been changed in kind."""
    given = {key.removeprefix("_"): value for key, value in vars(core).items()}
    fields = {key: type(usual)(given[key]) for key, usual in world._field_defaults.items()}
    states = _codec(core.observation_space).names
    if core.action_space != gym_spaces.Discrete(actions) or not isinstance(states, Box):
        return None
    return ControlProblem(world(**fields), name, states, Names(range(actions)))


def _map(marks: np.ndarray, arrows: tuple[tuple[int, int], ...]) -> tuple[Panel, ...]:
    return (Panel(np.arange(marks.size).reshape(marks.shape), marks=marks, arrows=arrows),)


class SteppedProblem(Problem):
    """Python steps the real environment. `known` is the same problem, if its model is known."""

    def __init__(
        self, env: gym.Env[Any, Any], name: str, known: Problem | None, uses_mask: bool
    ) -> None:
        self.env, self.name, self._known, self._uses_mask = env, name, known, uses_mask
        self._states, self._actions = _codec(env.observation_space), _codec(env.action_space)
        if isinstance(self._actions.names, Box):
            raise InputError(
                f"{name} has continuous actions, and these learners choose among a finite set. "
                "Wrap it in gymnasium.wrappers.DiscretizeAction."
            )
        self.action_names: Names = self._actions.names
        if known:
            self.model, self.panels = known.model, known.panels

    @cached_property
    def spaces(self) -> Spaces:
        return Spaces(self._states.names, self.action_names, every_action(len(self.action_names)))

    def fresh(self) -> tuple[GymWorld, Spaces]:
        return GymWorld(
            self.env, self._states, self._actions, self._uses_mask
        ), self.spaces.announced()

    def with_time_limit(self, steps: int) -> Self:
        if self.time_limit and steps > self.time_limit:
            raise InputError(
                f"{self.name} stops itself after {self.time_limit:,} steps. "
                f"Make it with max_episode_steps={steps}."
            )
        return super().with_time_limit(steps)

    def for_trials(self) -> Problem:
        inner = core.problem if isinstance(core := self.env.unwrapped, ProblemEnv) else None
        if inner and inner.for_trials().fingerprint() != inner.fingerprint():
            raise InputError(
                f"{inner.name} changes during a run, and new episodes under a wrapper would "
                "start before the change. Judge the run by its last returns."
            )
        return self

    def limited_env(self) -> gym.Env[Any, Any]:
        """The environment, which also stops at a limit that was set on this problem."""
        is_new = self.time_limit and self.time_limit != _time_limit(self.env)
        return TimeLimit(self.env, self.time_limit) if is_new else self.env  # type: ignore[arg-type]

    def in_model(self, policy: np.ndarray) -> np.ndarray:
        return self._known.in_model(policy) if self._known else policy

    def fingerprint(self) -> str:
        env, spec = self.env, self.env.unwrapped.spec
        made_with = {**(spec.kwargs if spec else {}), "render_mode": None}
        # Objects go by their class, as an address would stop a later process from resuming.
        options = json.dumps(sorted(made_with.items()), skipkeys=True, default=_plain)
        return digest(self.name, str(env), env.observation_space, env.action_space, options)


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else type(value).__name__


def _codec(space: gym.Space[Any]) -> Codec:
    if isinstance(space, gym_spaces.Box) and not _is_countable(space):
        return Codec(Box(space.low.astype(float).ravel(), space.high.astype(float).ravel()), space)
    return Codec(_names(space), space)


def _is_countable(box: gym_spaces.Box) -> bool:
    return box.dtype.kind in "iub" and np.log2(box.high - box.low.astype(float) + 1).sum() <= 24


def _names(space: gym.Space[Any]) -> Names:
    match space:
        case gym_spaces.Discrete():
            return Names(range(int(space.start), int(space.start) + int(space.n)))
        case gym_spaces.Tuple():
            return ProductNames(map(_names, space.spaces))
        case gym_spaces.Dict():
            return ProductNames(map(_names, space.spaces.values()))
        case gym_spaces.MultiDiscrete():
            return _counting(space.start, space.start + space.nvec - 1)
        case gym_spaces.MultiBinary():
            return _counting(np.zeros(space.shape, int), np.ones(space.shape, int))
        case gym_spaces.Box() if _is_countable(space):
            return _counting(space.low, space.high)
    raise InputError(
        f"The space {space} is neither finite nor one Box. Wrap the environment to make it so, "
        "for instance in gymnasium.wrappers.FlattenObservation."
    )


def _counting(low: np.ndarray, high: np.ndarray) -> Names:
    return ProductNames(
        Names(range(int(a), int(b) + 1)) for a, b in zip(low.flat, high.flat, strict=True)
    )
