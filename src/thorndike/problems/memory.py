"""Any finite problem, with its last k observations and actions added to the state."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from thorndike.engine.contracts import World, outcome
from thorndike.engine.memory import frozen
from thorndike.engine.names import Names
from thorndike.engine.parts import Part, part
from thorndike.engine.random import Random
from thorndike.engine.spaces import Box, MaskedActions, Spaces
from thorndike.errors import InputError
from thorndike.problems.histories import Histories, history_names, new_histories
from thorndike.problems.history_model import modelled_histories
from thorndike.problems.problem import Problem, digest

MOST_REMEMBERED = 100
_MOST_PAIRS = 50_000_000


def remembering(inner: Problem, k: int) -> Problem:
    if k == 0:
        return inner
    if isinstance(inner.spaces.states, Box):
        raise InputError(
            f"The observations of {inner.name} are vectors of numbers, and memory needs a finite "
            "set. Bin them, for instance with gymnasium.wrappers.DiscretizeObservation."
        )
    name, is_compiled = f"{inner.name} with memory {k}", isinstance(inner.fresh()[0], Part)
    # A model can stand in for a world, unless Python steps that, or it measures or changes.
    is_plain = is_compiled and not inner.measure_names and inner.for_trials() is inner
    if is_plain and (modelled := modelled_histories(inner, k, name)):
        return modelled
    _require_room(name, inner.spaces, k)
    histories, names = new_histories(inner.spaces, k), history_names(inner.spaces, k)
    if is_compiled:
        return MemoryProblem(inner, histories, names, name)
    from thorndike.problems.gym_memory import SteppedMemory  # Slow: imports Gymnasium.

    return SteppedMemory(inner, histories, names, name)


def _require_room(name: str, spaces: Spaces, k: int) -> None:
    def fits(steps: int) -> bool:
        return new_histories(spaces, steps).size() * spaces.num_actions <= _MOST_PAIRS

    if not fits(k):
        most = max(filter(fits, range(k)), default=0)
        remedy = f"Remember less ({most} would fit), or use" if most else "Use"
        raise InputError(
            f"{name} needs a table of over {_MOST_PAIRS:,} values, for {spaces.num_states:,} "
            f"observations and {spaces.num_actions:,} actions. {remedy} fewer observations."
        )


@part
class MemoryWorld(NamedTuple):
    """An observation that does not exist must not pass for another history, so it becomes -1."""

    inner: World
    histories: Histories
    measures: np.ndarray  # The inner world's own.

    def reset(self, random: Random) -> int:
        seen = int(np.int64(self.inner.reset(random)))
        return seen if seen < self.histories.observations else -1

    def step(self, state: int, action: int, random: Random) -> tuple[int, float, bool, bool, float]:
        reached, reward, terminated, truncated, duration = outcome(
            *self.inner.step(self.histories.present(state), action, random)
        )
        seen = int(np.int64(reached))
        exists = 0 <= seen < self.histories.observations
        history = self.histories.after(state, action, seen) if exists else -1
        return history, reward, terminated, truncated, duration


class MemoryProblem(Problem):
    """Every history has a number, whether or not it can happen."""

    def __init__(self, inner: Problem, histories: Histories, names: Names, name: str) -> None:
        self._inner, self._histories, self._names, self.name = inner, histories, names, name
        self.time_limit, self.costs = inner.time_limit, inner.costs
        self.measure_names = inner.measure_names

    @cached_property
    def spaces(self) -> Spaces:
        legal: Any = self._inner.spaces.legal
        if isinstance(legal, MaskedActions):
            legal = MaskedActions(frozen(np.tile(legal.mask, (self._histories.pasts, 1))))
        return Spaces(self._names, self._inner.spaces.actions, legal)

    def fresh(self) -> tuple[MemoryWorld, Spaces]:
        world = self._inner.fresh()[0]
        measures = world.measures if self.measure_names else np.zeros(0)
        return MemoryWorld(world, self._histories, measures), self.spaces

    @cached_property
    def has_actions(self) -> np.ndarray | None:
        inner = self._inner.has_actions
        return None if inner is None else np.tile(inner, self._histories.pasts)

    @property
    def can_end(self) -> bool | None:
        return self._inner.can_end

    def for_trials(self) -> Problem:
        return MemoryProblem(self._inner.for_trials(), self._histories, self._names, self.name)

    def fingerprint(self) -> str:
        return digest(self._inner.fingerprint(), tuple(self._histories))
