"""Beliefs about an arm's mean reward, given their own mean and the pulls that they rest on."""

import math
from typing import NamedTuple, NoReturn, Protocol

import numpy as np

from thorndike.engine.parts import part
from thorndike.engine.random import Random
from thorndike.engine.variates import beta, normal
from thorndike.errors import InputError


class Posterior(Protocol):
    def draw(self, mean: float, pulls: float, random: Random) -> float: ...

    def admits(self, reward: float) -> bool: ...


@part
class NormalPosterior(NamedTuple):
    noise: float

    def draw(self, mean: float, pulls: float, random: Random) -> float:
        if pulls == 0.0:
            return np.inf
        return mean + self.noise / math.sqrt(pulls) * normal(random)

    def admits(self, reward: float) -> bool:
        return True


@part
class BetaPosterior(NamedTuple):
    """A reward between 0 and 1 counts as that share of a success."""

    refused: np.ndarray  # A reward to complain of, or 0.

    def draw(self, mean: float, pulls: float, random: Random) -> float:
        return beta(random, mean * pulls, (1.0 - mean) * pulls)

    def admits(self, reward: float) -> bool:
        if not 0.0 <= reward <= 1.0:
            self.refused[0] = reward
        return 0.0 <= reward <= 1.0

    def needs_service(self) -> bool:
        return bool(self.refused[0] != 0.0)

    def service(self) -> NoReturn:
        reward, self.refused[0] = self.refused[0], 0.0
        raise InputError(
            f"Thompson's 'bernoulli' rewards lie from 0 to 1, but one was {reward:g}. "
            "Use rewards='gaussian', or scale them."
        )
