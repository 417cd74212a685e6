"""Learners that wait n steps before they update (Sutton and Barto, chapter 7)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.agents.agent import Setup, ValueAgent
from thorndike.agents.backups import Backup
from thorndike.agents.control_rules import SarsaRule, WatkinsRule
from thorndike.agents.schedules import Rate
from thorndike.engine.contracts import Learner, State, StateSlots
from thorndike.engine.memory import zeros
from thorndike.engine.parts import part
from thorndike.engine.settings import option, whole
from thorndike.engine.spaces import Spaces
from thorndike.values.contract import Values

MOST_STEPS = 100_000
_ENTRY = np.dtype([("action", "i8"), ("gain", "f8"), ("carry", "f8"), ("target", "f8")])
_WINDOW = np.dtype([("oldest", "i8"), ("size", "i8"), ("next_value", "f8")])


@part
class NStep(NamedTuple):
    """A step's return is its `gain`, plus `carry` times the return of the step after it.

    With a ratio that is the return with control variates, and with `onward` the tree backup.
    """

    values: Values
    alpha: Rate
    n: int
    states: StateSlots
    entries: np.ndarray  # A ring, whose length is a power of two.
    window: np.ndarray

    def update(self, backup: Backup) -> None:
        window = self.window[0]
        slot, ratio = self._slot(window["size"]), backup.ratio
        self.states.hold(slot, backup.state)
        entry = self.entries[uint64(slot)]
        gain = backup.reward + backup.discount * (1.0 - backup.onward) * backup.next_value
        if ratio != 1.0:
            gain = ratio * gain + (1.0 - ratio) * self.values.value(backup.state, backup.action)
        entry["action"], entry["gain"] = backup.action, gain
        entry["carry"] = ratio * backup.discount * backup.onward
        window["size"] += 1
        window["next_value"] = backup.next_value
        if backup.is_last or window["size"] == self.n:
            self._learn_oldest(window["size"] if backup.is_last else 1)

    def begin(self, state: State) -> None:
        """An episode that was abandoned counts as cut off."""
        self._learn_oldest(self.window[0]["size"])

    def _learn_oldest(self, count: int) -> None:
        window = self.window[0]
        target = window["next_value"]
        for age in range(window["size"] - 1, -1, -1):
            entry = self.entries[uint64(self._slot(age))]
            target = entry["target"] = entry["gain"] + entry["carry"] * target
        for age in range(count):
            state, entry = self.states.held(self._slot(age)), self.entries[uint64(self._slot(age))]
            step_size = self.alpha.at(state, entry["action"])
            self.values.move_toward(state, entry["action"], entry["target"], step_size)
        window["oldest"] = self._slot(count)
        window["size"] -= count

    def _slot(self, place: int) -> int:
        return int((self.window[0]["oldest"] + place) & (len(self.entries) - 1))


def new_n_step(values: Values, alpha: Rate, n: int, spaces: Spaces) -> NStep:
    room = 1 << (n - 1).bit_length()
    return NStep(values, alpha, n, spaces.slots(room), zeros((room,), _ENTRY), np.zeros(1, _WINDOW))


@dataclass(frozen=True, kw_only=True)
class NStepSarsa(ValueAgent):
    """SARSA toward the next n rewards and the value after them."""

    name = "n-step-sarsa"

    n: int = option(4, "How many rewards come before the estimate.", whole(1, MOST_STEPS))

    def build(self, setup: Setup) -> Learner:
        return SarsaRule(self.build_estimator(setup), self.build_chooser(setup), self.gamma)

    def build_estimator(self, setup: Setup) -> NStep:
        return new_n_step(self.build_values(setup), self.build_alpha(setup), self.n, setup.spaces)


@dataclass(frozen=True, kw_only=True)
class TreeBackup(NStepSarsa):
    """Q-learning over up to n steps, for as long as they are greedy."""

    name = "tree-backup"

    def build(self, setup: Setup) -> Learner:
        return WatkinsRule(self.build_estimator(setup), self.build_chooser(setup), self.gamma)
