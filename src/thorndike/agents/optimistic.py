"""An optimistic model-based planner: the default on finite problems.

Each action is imagined to have led, on a fraction of one visit, to a prize beyond anything seen.
That is the optimistic initial model of Szita and Lőrincz (2008), with a prize that is measured in
the rewards seen and that grows with experience.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.agents.agent import Agent, Setup
from thorndike.agents.best_guess import BestGuess, new_best_guess
from thorndike.agents.count_model import CountModel, new_count_model
from thorndike.engine.contracts import Learner, Step
from thorndike.engine.parts import part
from thorndike.engine.random import Random
from thorndike.engine.settings import number, option, whole
from thorndike.values.table import Table, new_table

_PRIZE = 4.0  # In units of the scale of rewards, while each pair has had one visit.
_MOST_DISCOUNT = 0.999  # Without a discount, circling for ever would be sure to win the prize.
_PAIR_WORK = 4  # Fetching a pair takes about as long as reading this many outcomes.
_PROGRESS = np.dtype(
    [
        ("scale", "f8"),  # The largest loss, or the worth of repeating the best reward.
        ("earned", "f8"),
        ("endings", "f8"),  # Episodes finished, counting discount as a chance of finishing.
        ("credit", "f8"),  # Outcomes that the sweep may still read.
        ("place", "i8"),  # Where the sweep is among the seen states.
    ]
)


@part
class OptimisticRule(NamedTuple):
    model: CountModel
    hopes: Table  # Optimistic values as shares of the prize, so an untried action has 1.
    best_hopes: np.ndarray  # By state.
    guess: BestGuess
    progress: np.ndarray
    gamma: float
    optimism: float
    planning: float

    @property
    def values(self) -> Table:
        return self.guess.of(self.model)

    def act(self, state: int, random: Random) -> int:
        return self.hopes.at(state).greedy(random.bits())

    def learn(self, step: Step, random: Random) -> None:
        discount, progress = step.discount(self.gamma), self.progress[0]
        self.model.record(step, discount)
        ending = 1.0 - min(discount, _MOST_DISCOUNT)
        progress["earned"] += step.reward
        progress["endings"] += ending
        progress["scale"] = max(progress["scale"], step.reward / ending, -step.reward)

        pair, dream = self.model.pair(step.state, step.action), self._dream()
        self._back_up(step.state, pair, dream)
        self.best_hopes[uint64(step.state)] = self.hopes.at(step.state).best
        progress["credit"] += self.planning / math.sqrt(pair["visits"])
        while progress["credit"] > 0.0:
            progress["credit"] -= self._sweep_next_state(dream)

    def _dream(self) -> tuple[float, float]:
        """The imagined visits to each pair, and 1 over the prize that they won."""
        sizes, progress = self.model.sizes[0], self.progress[0]
        scale = max(progress["scale"], -progress["earned"] / progress["endings"])
        prize = _PRIZE * scale * math.sqrt(sizes["steps"] / sizes["pairs"])
        # Bonuses add up along an episode, so the longer episodes are, the less each pair gets.
        imagined = self.optimism * progress["endings"] / sizes["steps"]
        return imagined, 1.0 / prize if prize > 1e-300 else 0.0

    def _back_up(self, state: int, pair: np.void, dream: tuple[float, float]) -> None:
        imagined, per_prize = dream
        rewards, discounts, onward = self.model.totals(pair, self.best_hopes)
        if discounts > _MOST_DISCOUNT * pair["visits"]:
            onward *= _MOST_DISCOUNT * pair["visits"] / discounts
        hope = (rewards * per_prize + onward + imagined) / (pair["visits"] + imagined)
        self.hopes.cells[uint64(state * self.hopes.actions.size() + pair["action"])] = hope

    def _sweep_next_state(self, dream: tuple[float, float]) -> int:
        """Go through the seen states, newest first. Returns the work done, in outcomes."""
        progress, work = self.progress[0], 0
        progress["place"] = (progress["place"] or self.model.sizes[0]["seen"]) - 1
        seen = self.model.seen[uint64(progress["place"])]
        for place in range(seen["first_pair"], seen["first_pair"] + seen["pairs"]):
            pair = self.model.pairs[uint64(place)]
            self._back_up(seen["state"], pair, dream)
            work += _PAIR_WORK + pair["outcomes"]
        self.best_hopes[uint64(seen["state"])] = self.hopes.at(seen["state"]).best
        return work


@dataclass(frozen=True, kw_only=True)
class OptimisticPlanner(Agent):
    """Plan on a learned model, hoping for the best from what has seldom been tried."""

    name = "optimistic-planner"

    optimism: float = option(0.5, "Higher explores for longer.", number(0, 1000, above=True))
    planning: int = option(
        500, "Outcomes swept after an action's first try; fewer after later ones.", whole(0, 10**7)
    )

    def build(self, setup: Setup) -> Learner:
        spaces = setup.spaces
        return OptimisticRule(
            model=new_count_model(spaces),
            hopes=new_table(spaces, 1.0, setup.generator),
            best_hopes=np.ones(spaces.num_states),
            guess=new_best_guess(spaces),
            progress=np.zeros(1, _PROGRESS),
            gamma=self.gamma,
            optimism=self.optimism,
            planning=self.planning,
        )
