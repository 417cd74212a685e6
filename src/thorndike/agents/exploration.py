"""How a learner picks actions from their values."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from thorndike.agents.schedules import Rate, Schedule, build_rate, rate
from thorndike.engine.parts import part
from thorndike.engine.random import Random, split
from thorndike.engine.settings import Settings, flag, fraction, number, option
from thorndike.engine.spaces import Spaces
from thorndike.values.choices import Choices


class Chooser(Protocol):
    def choose(self, choices: Choices, random: Random) -> int: ...

    def probabilities(self, choices: Choices, out: np.ndarray) -> None:
        """Write the chance that `choose` picks each action."""


@part
class EpsilonChooser(NamedTuple):
    epsilon: Rate

    def choose(self, choices: Choices, random: Random) -> int:
        explores, bits = random.chance(self.epsilon.at(choices.state, 0))
        return choices.any(bits) if explores else choices.greedy(bits)

    def probabilities(self, choices: Choices, out: np.ndarray) -> None:
        epsilon = self.epsilon.at(choices.state, 0)
        explored, exploited = epsilon / choices.count_legal(), (1 - epsilon) / choices.count_best()
        for action in range(choices.size()):
            chance = explored + exploited * choices.is_best(action)
            out[action] = chance if choices.allows(action) else 0.0


@part
class NonGreedyChooser(NamedTuple):
    """Explores among the actions that are not best, if there are any."""

    epsilon: Rate

    def choose(self, choices: Choices, random: Random) -> int:
        explores, bits = random.chance(self.epsilon.at(choices.state, 0))
        if explores:
            skip = split(bits, choices.count_legal() - choices.count_best())[0]
            for action in range(choices.size()):
                skip -= choices.allows(action) and not choices.is_best(action)
                if skip < 0:
                    return action
        return choices.greedy(bits)

    def probabilities(self, choices: Choices, out: np.ndarray) -> None:
        ties = choices.count_best()
        others = choices.count_legal() - ties
        epsilon = self.epsilon.at(choices.state, 0) if others else 0.0
        for action in range(choices.size()):
            chance = (1 - epsilon) / ties if choices.is_best(action) else epsilon / max(others, 1)
            out[action] = chance if choices.allows(action) else 0.0


@part
class SoftmaxChooser(NamedTuple):
    temperature: Rate
    chances: np.ndarray

    def choose(self, choices: Choices, random: Random) -> int:
        self.probabilities(choices, self.chances)
        return random.weighted(self.chances)

    def probabilities(self, choices: Choices, out: np.ndarray) -> None:
        temperature, total = self.temperature.at(choices.state, 0), 0.0
        for action in range(choices.size()):
            gap = choices.value(action) - choices.best
            weight = 1.0 if gap == 0.0 else math.exp(np.float64(gap) / temperature)
            out[action] = weight if choices.allows(action) else 0.0
            total += out[action]
        for action in range(choices.size()):
            out[action] /= total


@dataclass(frozen=True)
class Exploration(Settings, ABC):
    @abstractmethod
    def build(self, spaces: Spaces) -> Chooser: ...


epsilon_rate = rate(fraction, by_visits=False)


@dataclass(frozen=True)
class EpsilonGreedy(Exploration):
    """Take a best action, or with chance `epsilon` a random one."""

    epsilon: float | Schedule = option(0.1, "The chance of a random action.", epsilon_rate)
    non_greedy: bool = option(False, "Explore only among actions that are not best.", flag)

    def build(self, spaces: Spaces) -> Chooser:
        chooser = NonGreedyChooser if self.non_greedy else EpsilonChooser
        return chooser(build_rate(self.epsilon, spaces))


@dataclass(frozen=True)
class Softmax(Exploration):
    """Take each action in proportion to exp(value / temperature)."""

    temperature: float | Schedule = option(
        1.0, "Higher explores more.", rate(number(0, above=True), by_visits=False)
    )

    def build(self, spaces: Spaces) -> Chooser:
        return SoftmaxChooser(build_rate(self.temperature, spaces), np.zeros(spaces.num_actions))
