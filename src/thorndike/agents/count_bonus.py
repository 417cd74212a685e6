"""Exploration by upper confidence bounds (Auer, Cesa-Bianchi and Fischer, 2002)."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.agents.exploration import Chooser, Exploration
from thorndike.agents.schedules import Rate, Schedule, build_rate, rate
from thorndike.engine.contracts import Step
from thorndike.engine.memory import zeros
from thorndike.engine.parts import part
from thorndike.engine.random import Random
from thorndike.engine.settings import number, option
from thorndike.engine.spaces import Spaces
from thorndike.values.choices import Choices, choices_from


@part
class BonusChooser(NamedTuple):
    weight: Rate
    visits: np.ndarray  # By state.
    counts: np.ndarray  # By state and action.
    widths: np.ndarray  # 1 / sqrt(count), so that choosing takes one root; 0 while untried.
    bounds: np.ndarray

    def choose(self, choices: Choices, random: Random) -> int:
        return self._with_bonus(choices).greedy(random.bits())

    def probabilities(self, choices: Choices, out: np.ndarray) -> None:
        bounds = self._with_bonus(choices)
        share = 1.0 / bounds.count_best()
        for action in range(choices.size()):
            out[action] = share * bounds.is_best(action)

    def tick(self, step: Step) -> None:
        state, action = uint64(step.state), uint64(step.action)
        self.visits[state] += 1.0
        self.counts[state, action] += 1.0
        self.widths[state, action] = 1.0 / math.sqrt(self.counts[state, action])

    def _with_bonus(self, choices: Choices) -> Choices:
        state = uint64(choices.state)
        scale = self.weight.at(choices.state, 0) * math.sqrt(math.log(self.visits[state] + 1.0))
        for action in range(choices.size()):
            width = self.widths[state, uint64(action)]
            bound = choices.value(action) + scale * width
            self.bounds[uint64(action)] = bound if width > 0.0 else np.inf
        return choices_from(self.bounds, 0, choices.actions, choices.state)


bonus_weight = rate(number(0), by_visits=False)


@dataclass(frozen=True)
class CountBonus(Exploration):
    """Try each action once, then take the best by value + weight sqrt(ln t / n).

    This is visit t to the state, and the action has been taken there n times.
    """

    weight: float | Schedule = option(1.0, "The size of the bonus, in reward.", bonus_weight)

    def build(self, spaces: Spaces) -> Chooser:
        states, actions = spaces.num_states, spaces.num_actions
        return BonusChooser(
            weight=build_rate(self.weight, spaces),
            visits=zeros((states,)),
            counts=zeros((states, actions)),
            widths=zeros((states, actions)),
            bounds=np.zeros(actions),
        )
