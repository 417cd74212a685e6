"""Rates that change as a run goes on: step sizes and exploration rates."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy import uint64

from thorndike.engine.contracts import State, Step
from thorndike.engine.memory import zeros
from thorndike.engine.parts import part
from thorndike.engine.settings import Check, Settings, fraction, number, one_of, option, required
from thorndike.engine.spaces import Spaces
from thorndike.errors import InputError

_VANISHED = 1e-300  # Arithmetic slows down on the subnormal numbers below this.


class Rate(Protocol):
    def at(self, state: State, action: int) -> float: ...


@part
class ConstantRate(NamedTuple):
    value: float

    def at(self, state: State, action: int) -> float:
        return self.value


@part
class DecayingRate(NamedTuple):
    value: np.ndarray
    factor: float
    floor: float
    every_step: bool

    def at(self, state: State, action: int) -> float:
        return float(self.value[0])

    def tick(self, step: Step) -> None:
        if self.every_step or step.ends_episode():
            decayed = self.value[0] * self.factor
            self.value[0] = decayed if decayed > self.floor + _VANISHED else self.floor


@part
class VisitRate(NamedTuple):
    """The rate is kept beside the count, so that reading it takes no power."""

    cells: np.ndarray
    start: float
    power: float
    floor: float

    def at(self, state: int, action: int) -> float:
        return float(self.cells[uint64(state), uint64(action), 1])

    def tick(self, step: Step) -> None:
        cell = self.cells[uint64(step.state), uint64(step.action)]
        cell[0] += 1.0
        divisor = cell[0] + 1.0 if self.power == 1.0 else (cell[0] + 1.0) ** self.power
        cell[1] = max(self.start / divisor, self.floor)


@dataclass(frozen=True)
class Schedule(Settings, ABC):
    """A rate that begins at `start` and falls."""

    start: float = required("The first value.", number(0))

    @abstractmethod
    def build(self, spaces: Spaces) -> Rate: ...


@dataclass(frozen=True)
class Decay(Schedule):
    """Multiply the rate by `factor` after each real step, or after each episode."""

    factor: float = required("What the rate is multiplied by.", fraction)
    floor: float = option(0.0, "The least value.", number(0))
    per: str = option("step", "When the rate falls.", one_of("step", "episode"))

    def build(self, spaces: Spaces) -> Rate:
        return DecayingRate(np.array([self.start]), self.factor, self.floor, self.per == "step")


@dataclass(frozen=True)
class ByVisits(Schedule):
    """`start / n**power` on the nth real visit to a state and action."""

    start: float = option(1.0, "The first value.", number(0))
    power: float = option(0.7, "1 averages all targets; over 0.5 is enough to converge.", fraction)
    floor: float = option(0.0, "The least value.", number(0))

    def build(self, spaces: Spaces) -> Rate:
        cells = zeros((spaces.num_states, spaces.num_actions, 2))
        cells[:, :, 1] = self.start
        return VisitRate(cells, self.start, self.power, self.floor)


def rate(check: Check, *, by_visits: bool = True) -> Check:
    """A number that passes `check`, or a schedule that starts at one."""

    def check_rate(name: str, value: Any) -> Any:
        if not isinstance(value, Schedule):
            return check(name, value)
        if isinstance(value, ByVisits) and not by_visits:
            raise InputError(
                f"{name} is not tied to one action, so it cannot go by visits. Use Decay."
            )
        if getattr(value, "floor", 0.0) > check(name, value.start):
            raise InputError(f"The floor of {name} is above its start in {value}. Lower the floor.")
        return value

    return check_rate


def build_rate(value: float | Schedule, spaces: Spaces) -> Rate:
    return value.build(spaces) if isinstance(value, Schedule) else ConstantRate(float(value))
