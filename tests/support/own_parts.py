"""A user's own worlds and learners.

Those that are made in a function can be sent only by cloudpickle.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import thorndike as td


def own_world(prize=1.0):
    @td.part
    class Coin(NamedTuple):
        num_states: int = 1
        num_actions: int = 2

        def reset(self, random):
            return 0

        def step(self, state, action, random):
            return 0, prize * (random.uniform() < 0.3 + 0.4 * action), True

    return Coin()


def own_agent():
    @td.inline
    def halved(rate, by=2):
        return rate / by

    @td.part
    class Averaging(NamedTuple):
        values: Any
        chooser: Any

        def act(self, state, random):
            return self.chooser.choose(self.values.at(state), random)

        def learn(self, step, random):
            self.values.move_toward(step.state, step.action, step.reward, halved(0.1))

    @dataclass(frozen=True)
    class Averager(td.ValueAgent):
        def build(self, setup):
            return Averaging(self.build_values(setup), self.build_chooser(setup))

    return Averager()


@td.part
class SlippingRule(NamedTuple):
    values: object
    by: tuple

    def act(self, state, random):
        return 0

    def learn(self, step, random):
        seen = self.values.at(step.state).value(self.by[2])
        self.values.add(step.state + self.by[0], step.action + self.by[1], seen)


@dataclass(frozen=True, kw_only=True)
class Slipping(td.ValueAgent):
    by: tuple = ()

    def build(self, setup):
        return SlippingRule(self.build_values(setup), self.by)


@td.part
class HabitRule(NamedTuple):
    values: object
    habit: int

    def act(self, state, random):
        return self.habit

    def learn(self, step, random):
        pass


@dataclass(frozen=True, kw_only=True)
class Habit(td.ValueAgent):
    """Draws the one action that it takes. Seeds 0 and 1 draw the same."""

    def build(self, setup):
        return HabitRule(self.build_values(setup), int(setup.generator.random() < 0.5))
