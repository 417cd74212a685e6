"""The contracts carry learners that the loop knows nothing about."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pytest

import thorndike as td
from thorndike.agents.q_learning import QRule
from thorndike.values.choices import choices_from


@td.part
class Corridor(NamedTuple):
    num_states: int = 8
    num_actions: int = 2

    def reset(self, random):
        return 0

    def afterstate(self, state, action):
        return max(state + 2 * action - 1, 0), -1.0

    def step(self, state, action, random):
        state, reward = self.afterstate(state, action)
        return state, reward, state == self.num_states - 1


@td.part
class DenseTraces(NamedTuple):
    """SARSA(lambda): hears of each start, and chooses its next action before it updates."""

    values: Any
    chooser: Any
    traces: np.ndarray

    def begin(self, state):
        self.traces[:] = 0.0

    def act(self, state, random):
        return self.chooser.choose(self.values.at(state), random)

    def learn(self, step, random):
        action = self.act(step.next_state, random)
        target = step.reward + step.discount(1.0) * self.values.value(step.next_state, action)
        error = target - self.values.value(step.state, step.action)
        self.traces[2 * step.state + step.action] = 1.0
        for cell in range(len(self.traces)):
            self.values.cells[cell] += 0.1 * error * self.traces[cell]
            self.traces[cell] *= 0.9
        return action


@dataclass(frozen=True)
class DenseSarsa(td.ValueAgent):
    def build(self, setup):
        return DenseTraces(self.build_values(setup), self.build_chooser(setup), np.zeros(16))


@td.part
class AfterValues(NamedTuple):
    world: Any
    actions: Any
    worth: np.ndarray
    scratch: np.ndarray

    def value(self, state, action):
        after, reward = self.world.afterstate(state, action)
        return reward + self.worth[min(after, 7)]

    def at(self, state):
        for action in range(2):
            self.scratch[action] = self.value(state, action)
        return choices_from(self.scratch, 0, self.actions, state)

    def move_toward(self, state, action, target, step_size):
        after = self.world.afterstate(state, action)[0]
        self.worth[after] += step_size * (target - self.value(state, action))

    def table(self):
        return np.array([[self.value(state, action) for action in range(2)] for state in range(8)])

    def is_finite(self):
        return np.isfinite(self.worth).all()


@dataclass(frozen=True)
class AfterstateTD(td.ValueAgent):
    def build(self, setup):
        values = AfterValues(setup.spaces.afterstates, setup.spaces.legal, np.zeros(8), np.zeros(2))
        return QRule(values, self.build_chooser(setup), self.build_alpha(setup), 1.0)


@pytest.mark.parametrize("agent", [DenseSarsa, AfterstateTD])
def test_a_new_kind_of_learner_finds_the_exact_values(agent):
    run = td.train(Corridor(), agent(epsilon=td.Decay(0.5, 0.99)), steps=20_000)
    assert run.q[:7, 1] == pytest.approx(np.arange(-7, 0), abs=1e-3)


def test_only_a_plain_function_can_be_inlined():
    with pytest.raises(td.InputError, match="'sin'> cannot be compiled"):
        td.inline(np.sin)
