"""One item as a simulator, for when its model would be too large.

A state is the stock less backorders, then each order on its way, the oldest first, in units.
"""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.contracts import State
from thorndike.engine.memory import frozen
from thorndike.engine.names import Names
from thorndike.engine.parts import part
from thorndike.engine.random import Random
from thorndike.engine.spaces import Box, ManyActions, Spaces
from thorndike.problems.inventory.demand import covering, moments
from thorndike.problems.inventory.item import Item
from thorndike.problems.inventory.learning import learner_for, scale_for
from thorndike.problems.problem import Problem, digest

_ORDERED, _DEMANDED, _LOST = range(3)
_MOST_ORDERS = 64
_BUMPS = 8
_SHORTAGE_WEIGHT = 4.0  # Shortages vary less than surpluses do.


@part
class Ordering(NamedTuple):
    """An order is cut or raised to keep the position from `lowest` to `highest`."""

    sizes: np.ndarray
    lowest: float
    highest: float
    cost: float
    lead_time: int

    def size(self, state: State, action: int) -> float:
        position = 0.0
        for amount in state:
            position += amount
        wanted = max(self.sizes[uint64(action)], self.lowest - position)
        return float(max(min(wanted, self.highest - position), 0.0))


@part
class Shop(NamedTuple):
    ordering: Ordering
    below: np.ndarray  # The chance of a demand of at most each number of packs.
    pack: float
    backorders: bool
    holding_cost: float  # Of a unit.
    shortage_cost: float
    measures: np.ndarray
    stock: np.ndarray

    def reset(self, random: Random) -> State:
        for place in range(len(self.stock)):
            self.stock[place] = 0.0
        return self.stock

    def step(self, state: State, action: int, random: Random) -> tuple[State, float, bool]:
        order, is_instant = self.ordering.size(state, action), self.ordering.lead_time == 0
        demand = self._demand(random)
        net = state[0] + order * is_instant - demand
        left = net if self.backorders else max(net, 0.0)
        for place in range(1, len(state)):
            self.stock[place - 1] = state[place]
        self.stock[len(state) - 1] = 0.0 if is_instant else order
        self.stock[0] += left
        self.measures[_ORDERED] += order
        self.measures[_DEMANDED] += demand
        self.measures[_LOST] += left - net
        cost = self.holding_cost * max(net, 0.0) + self.shortage_cost * max(-net, 0.0)
        return self.stock, -cost - self.ordering.cost * (order > 0), False

    def _demand(self, random: Random) -> float:
        drawn, low, high = random.uniform(), 0, len(self.below) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if self.below[middle] <= drawn else (low, middle)
        return low * self.pack


@part
class Outlook(NamedTuple):
    """Features of the stock expected beyond each period's demand, until today's order arrives."""

    ordering: Ordering
    backorders: bool
    mean: float
    sd: float
    reach: float  # Of that surplus, under a good policy.
    scale: float
    features: np.ndarray
    held: np.ndarray  # The surplus without today's order, its variance, and the action due next.

    @property
    def num_features(self) -> int:
        return len(self.features)

    def action_taken(self, state: State, action: int) -> int:
        return int(self.ordering.size(state, action))

    def afterstate(self, state: State, action: int) -> tuple[np.ndarray, float]:
        """Actions are offered in order, so they share the work on the periods before delivery."""
        if action == 0 or action != self.held[2]:
            self._look_ahead(state)
        self.held[2] = action + 1
        order, last = self.ordering.size(state, action), self.ordering.lead_time
        surplus = self.held[0] + order
        self._describe(last, surplus, self.held[1])
        for bump in range(_BUMPS):
            distance = 3.0 * surplus / self.reach + 2.0 - bump
            self.features[2 * last + 2 + bump] = self.scale / (1.0 + distance * distance)
        return self.features, -self.ordering.cost * (order > 0)

    def _look_ahead(self, state: State) -> None:
        surplus, variance = state[0] - self.mean, self.sd**2
        for period in range(self.ordering.lead_time):
            left, left_variance = self._describe(period, surplus, variance)
            if not self.backorders:
                surplus, variance = left, left_variance
            surplus += (state[period + 1] if period + 1 < len(state) else 0.0) - self.mean
            variance += self.sd**2
        self.held[0], self.held[1] = surplus, variance

    def _describe(self, period: int, surplus: float, variance: float) -> tuple[float, float]:
        """Also the mean and variance of the stock that is left, if the surplus were normal."""
        sd = math.sqrt(variance)
        chance = 0.5 * math.erfc(-surplus / (sd * math.sqrt(2.0)))
        height = sd * math.exp(-0.5 * surplus * surplus / variance) / math.sqrt(2.0 * math.pi)
        left = surplus * chance + height
        self.features[2 * period] = self.scale * surplus / self.reach
        self.features[2 * period + 1] = (
            _SHORTAGE_WEIGHT * self.scale * (left - surplus) / self.reach
        )
        return left, max(surplus * left + variance * chance - left * left, 0.0)


class SimulatedItem(Problem):
    costs = True
    measure_names = ("ordered", "demanded", "lost")
    time_limit = 1000

    def __init__(self, item: Item, name: str, why_unsolvable: str) -> None:
        self._item, self.name, self.why_unsolvable = item, name, why_unsolvable
        self.usual_agent = learner_for(10 + 2 * item.lead_time + 4 * item.lot / item.mean)

    @cached_property
    def spaces(self) -> Spaces:
        return self.fresh()[1]

    def fresh(self) -> tuple[Any, Spaces]:
        item, pack, ordering = self._item, float(self._item.pack), self._ordering
        width, (mean, sd) = max(item.lead_time, 1), moments(item.chances)
        costs = item.holding_cost / pack, item.shortage_cost / pack
        below = frozen(item.chances.cumsum())
        shop = Shop(ordering, below, pack, item.backorders, *costs, np.zeros(3), np.zeros(width))

        sd = max(sd, 1.0)
        reach = sd * math.sqrt(item.lead_time + 1) + 0.75 * item.lot
        features = np.zeros(2 * item.lead_time + 2 + _BUMPS)
        sizes = pack * mean, pack * sd, pack * reach
        outlook = Outlook(
            ordering, item.backorders, *sizes, scale_for(len(features)), features, np.zeros(3)
        )

        most_owed = ((item.lead_time + 1) * len(below) - item.lowest) * pack * item.backorders
        low = np.append(-most_owed, np.zeros(width - 1))
        states = Box(low, np.full(width, ordering.highest + most_owed))
        actions = Names(ordering.sizes.astype(int).tolist())
        return shop, Spaces(states, actions, ManyActions(len(actions)), outlook)

    @cached_property
    def _ordering(self) -> Ordering:
        item = self._item
        most = max(covering(item.chances, 0.999) + math.ceil(1.5 * item.lot), 1)
        sizes = np.unique(np.linspace(0, most, _MOST_ORDERS).round()) * item.pack
        limits = float(item.pack * item.lowest), float(item.pack * item.highest)
        return Ordering(frozen(sizes), *limits, item.order_cost, item.lead_time)

    @property
    def can_end(self) -> bool:
        return False

    def fingerprint(self) -> str:
        item = self._item
        costs = item.holding_cost, item.shortage_cost
        return digest(item.chances, item.backorders, item.pack, costs, *self._ordering)
