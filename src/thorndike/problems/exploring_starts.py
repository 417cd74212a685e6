"""A problem that starts anywhere."""

from typing import Any, NamedTuple

import numpy as np

from thorndike.engine.contracts import State, World
from thorndike.engine.memory import frozen
from thorndike.engine.parts import Part, part
from thorndike.engine.random import Random
from thorndike.engine.spaces import Box
from thorndike.engine.tree import arrays_of, rebuilt
from thorndike.errors import InputError
from thorndike.problems.model_world import ModelWorld
from thorndike.problems.problem import Problem


@part
class AnyStart(NamedTuple):
    inner: World
    starts: np.ndarray

    def reset(self, random: Random) -> int:
        return int(self.starts[random.below(len(self.starts))])

    def step(self, state: State, action: int, random: Random) -> Any:
        return self.inner.step(state, action, random)


def starting_anywhere(world: Any, problem: Problem) -> Any:
    """`world`, with episodes that start in any state that has actions."""
    is_finite = isinstance(world, Part) and not isinstance(problem.spaces.states, Box)
    if is_finite and not arrays_of(world):  # Its state is all that it knows.
        deciding = (
            np.ones(problem.spaces.num_states)
            if problem.has_actions is None
            else problem.has_actions
        )
        return AnyStart(world, frozen(np.flatnonzero(deciding)))
    if is_finite and (model := problem.model):
        starts = frozen(np.flatnonzero(model.has_actions))
        anywhere = rebuilt(
            world, lambda _, p: AnyStart(p, starts) if isinstance(p, ModelWorld) else p
        )
        if type(getattr(anywhere, "inner", None)) is AnyStart:
            return anywhere
    raise InputError(
        f"{problem.name} cannot be started in a chosen state. Turn exploring starts off."
    )
