"""The built-in problem `elevators`, whose defaults are the paper's building."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from thorndike.engine.memory import frozen, zeros
from thorndike.engine.names import Names
from thorndike.engine.settings import fraction, number, whole
from thorndike.engine.spaces import Spaces, every_action
from thorndike.errors import InputError
from thorndike.problems.elevators.building import TURN, Building
from thorndike.problems.elevators.group import CAR, MEASURES, Group
from thorndike.problems.elevators.hall import CLOCK, QUEUE, Hall
from thorndike.problems.elevators.layout import Layout
from thorndike.problems.elevators.traffic import PERIOD, Traffic
from thorndike.problems.problem import Problem, digest

DOWN_PEAK = 1, 2, 4, 4, 18, 12, 8, 7, 18, 5, 3, 2
_MOST_PERIODS = 2016  # A week.


@dataclass(eq=False)
class Elevators(Problem):
    traffic: Traffic
    cars: int
    capacity: int
    times: tuple[float, float, float]

    name = "elevators"
    measure_names = MEASURES
    usual_agent = (
        "NStepSarsa(n=4, gamma=0.99, alpha=Decay(0.003, 0.9999966, floor=0.0001), "
        "exploration=Softmax(Decay(0.5, 0.9999972, floor=0.03)), "
        "values=Network(inputs=ElevatorInputs(), units='rectified', largest_error=5))"
    )

    @cached_property
    def spaces(self) -> Spaces:
        states = Layout(self.traffic.floors, self.cars).box()
        return Spaces(states, Names(["continue", "stop"]), every_action(2))

    def fresh(self) -> tuple[Any, Spaces]:
        floors, measures = self.traffic.floors, np.zeros(len(MEASURES))
        hall = Hall(self.traffic.new_people(), np.zeros(floors, QUEUE), np.zeros(1, CLOCK))
        cars, riders = np.zeros(self.cars, CAR), zeros((self.cars, floors), np.int64)
        group = Group(hall, cars, riders, measures, self.capacity, *self.times)
        layout = Layout(floors, self.cars)
        scratch = np.zeros(1, TURN), np.zeros_like(layout.box().low)
        return Building(self.traffic, group, layout, measures, *scratch), self.spaces

    @property
    def can_end(self) -> bool:
        return True

    def fingerprint(self) -> str:
        return digest(*self.traffic, self.cars, self.capacity, self.times)


def elevators(
    floors: int = 10,
    cars: int = 4,
    capacity: int = 20,
    arrivals: Sequence[float] = DOWN_PEAK,
    between_floors: float = 0.05,
    floor_time: float = 1.45,
    stop_time: float = 7.19,
    turn_time: float = 1.0,
    load_time: float = 1.0,
) -> Elevators:
    """Stop or go on, for each car of an office building at closing time (Crites and Barto)."""
    floors, between_floors = (
        whole(3, 200)("floors", floors),
        fraction("between_floors", between_floors),
    )
    rates = _profile(arrivals) * (floors - 1) * (1 + between_floors) / PERIOD
    share = between_floors / (1 + between_floors)
    traffic = Traffic(frozen(rates), floors, share, number(0, 60)("load_time", load_time))
    times = (
        number(0.1, 60)("floor_time", floor_time),
        number(0, 600)("stop_time", stop_time),
        number(0, 600)("turn_time", turn_time),
    )
    return Elevators(
        traffic, whole(1, 64)("cars", cars), whole(1, 1000)("capacity", capacity), times
    )


def _profile(arrivals: Any) -> np.ndarray:
    listed = np.atleast_1d(np.array(arrivals, object))
    if not 0 < len(listed) <= _MOST_PERIODS:
        raise InputError(
            f"arrivals must have 1 to {_MOST_PERIODS:,} numbers, one for each five minutes, "
            f"not {len(listed):,}."
        )
    return np.array([number(0, 1000)("Each of arrivals", people) for people in listed])


BUILT_INS: list[Any] = [elevators]
