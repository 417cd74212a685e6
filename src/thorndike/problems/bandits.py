"""Testbeds for bandit learners. Each pull is an episode."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.memory import frozen
from thorndike.engine.names import Names
from thorndike.engine.parts import part
from thorndike.engine.random import Random
from thorndike.engine.settings import fraction, number, one_of, whole
from thorndike.engine.spaces import Spaces, every_action
from thorndike.engine.variates import normal
from thorndike.errors import InputError
from thorndike.mdp.model import Model
from thorndike.problems.problem import Problem, digest

_MOST_ARMS = 10**6
_REGRET, _BEST_PULLS = range(2)
_level, _scale = number(-1e100, 1e100), number(0, 1e100)


@part
class Arms(NamedTuple):
    """How the means are drawn and move, and how rewards scatter around them."""

    spread: float
    noise: float
    drift: float
    is_bernoulli: bool

    def first_mean(self, centre: float, random: Random) -> float:
        offset = random.uniform() - 0.5 if self.is_bernoulli else normal(random)
        return centre + self.spread * offset

    def reward(self, mean: float, random: Random) -> float:
        if self.is_bernoulli:
            return 1.0 if random.uniform() < mean else 0.0
        return mean + self.noise * normal(random)


@part
class BanditWorld(NamedTuple):
    arms: Arms
    means: np.ndarray
    best: np.ndarray  # The highest mean, or -inf until the means are drawn.
    measures: np.ndarray

    def reset(self, random: Random) -> int:
        if self.best[0] == -np.inf:
            for arm in range(len(self.means)):
                self.means[arm] = self.arms.first_mean(self.means[arm], random)
                self.best[0] = max(self.best[0], self.means[arm])
        return 0

    def step(self, state: int, action: int, random: Random) -> tuple[int, float, bool]:
        mean = self.means[uint64(action)]
        self.measures[_REGRET] += self.best[0] - mean
        self.measures[_BEST_PULLS] += mean == self.best[0]
        if self.arms.drift:
            self._drift(random)
        return 0, self.arms.reward(mean, random), True

    def _drift(self, random: Random) -> None:
        best = -np.inf
        for arm in range(len(self.means)):
            self.means[arm] += self.arms.drift * normal(random)
            best = max(best, self.means[arm])
        self.best[0] = best


class Bandit(Problem):
    """Each run draws its own means around `centres`."""

    can_end = True
    measure_names = ("regret", "best_pulls")

    def __init__(self, name: str, centres: Any, arms: Arms) -> None:
        self.name, self._centres, self._arms = name, frozen(centres, np.float64), arms

    @cached_property
    def spaces(self) -> Spaces:
        count = len(self._centres)
        return Spaces(Names(range(1)), Names(range(count)), every_action(count))

    def fresh(self) -> tuple[BanditWorld, Spaces]:
        world = BanditWorld(self._arms, self._centres.copy(), np.array([-np.inf]), np.zeros(2))
        return world, self.spaces

    @cached_property
    def model(self) -> Model | None:
        if self._arms.spread or self._arms.drift:
            return None
        pulls = {arm: [(1.0, 0, mean, True)] for arm, mean in enumerate(self._centres.tolist())}
        return Model.from_function(lambda _: pulls, 0)

    def for_trials(self) -> Problem:
        if not self.model:
            raise InputError(
                f"Each run of {self.name} has its own arms, so its greedy policy cannot be played "
                "afresh. Judge it by its regret, or by its last returns."
            )
        return self

    def fingerprint(self) -> str:
        return digest(self._centres, tuple(self._arms))


def bandit(
    arms: int = 10,
    mean: float = 0.0,
    spread: float = 1.0,
    noise: float = 1.0,
    means: Iterable[float] | None = None,
    rewards: str = "gaussian",
) -> Bandit:
    """Arms whose means are given, or drawn for each seed (Sutton and Barto, section 2.3)."""
    arms, mean = whole(1, _MOST_ARMS)("arms", arms), _level("mean", mean)
    spread, noise = _scale("spread", spread), _scale("noise", noise)
    is_bernoulli = one_of("gaussian", "bernoulli")("rewards", rewards) == "bernoulli"
    if is_bernoulli and (mean, spread, noise) != (0.0, 1.0, 1.0):
        raise InputError(
            "mean, spread and noise are for Gaussian rewards. Give the chances of Bernoulli arms "
            "as means, or leave them to be drawn evenly from 0 to 1."
        )
    if means is None:
        centres = np.full(arms, 0.5 if is_bernoulli else mean)
        return Bandit("bandit", centres, Arms(spread, noise, 0.0, is_bernoulli))
    given = _checked_means(means, is_bernoulli)
    if (mean, spread) != (0.0, 1.0) or arms not in (10, len(given)):
        raise InputError("Give means, or else arms, mean and spread to draw them by, not both.")
    return Bandit("bandit", given, Arms(0.0, noise, 0.0, is_bernoulli))


def _checked_means(means: Any, are_chances: bool) -> list[float]:
    is_list = isinstance(means, Iterable) and not isinstance(means, str | dict | set)
    check = fraction if are_chances else _level
    if is_list and (given := [check(f"means[{arm}]", mean) for arm, mean in enumerate(means)]):
        return given
    raise InputError(f"means must list a number for each arm, like [0.2, 0.5], not {means!r:.60}.")


def drifting_bandit(
    arms: int = 10, mean: float = 0.0, spread: float = 0.0, noise: float = 1.0, drift: float = 0.01
) -> Bandit:
    """Every arm's mean takes a random step after each pull (Sutton and Barto, exercise 2.5)."""
    centres = np.full(whole(1, _MOST_ARMS)("arms", arms), _level("mean", mean))
    rules = Arms(_scale("spread", spread), _scale("noise", noise), _scale("drift", drift), False)
    return Bandit("drifting-bandit", centres, rules)


BUILT_INS: list[Any] = [bandit, drifting_bandit]
