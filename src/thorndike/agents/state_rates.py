"""Step sizes for state values, which are the values of a single action."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from thorndike.agents.schedules import Rate, Schedule, VisitRate, build_rate
from thorndike.engine.contracts import Step
from thorndike.engine.names import Names
from thorndike.engine.parts import part
from thorndike.engine.spaces import Spaces


@part
class StateVisitRate(NamedTuple):
    """A `VisitRate` that counts a visit to the state whatever the action."""

    cells: np.ndarray
    start: float
    power: float
    floor: float

    def at(self, state: int, action: int) -> float:
        return self._rate().at(state, 0)

    def tick(self, step: Step) -> None:
        self._rate().tick(Step(step.state, 0, 0.0, step.state, False, False, 1.0))

    def _rate(self) -> VisitRate:
        return VisitRate(self.cells, self.start, self.power, self.floor)


def one_action(spaces: Spaces) -> Spaces:
    return replace(spaces, actions=Names(range(1)))


def build_state_rate(value: float | Schedule, spaces: Spaces) -> Rate:
    rate = build_rate(value, one_action(spaces))
    return StateVisitRate(*rate) if isinstance(rate, VisitRate) else rate
