"""Dyna-Q+ (Sutton and Barto, section 8.3): planning rewards what has not been tried for long."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.agents.agent import Setup
from thorndike.agents.count_model import CountModel, new_count_model
from thorndike.agents.dyna import DynaRule
from thorndike.agents.q_learning import QLearning
from thorndike.engine.contracts import Learner, Step
from thorndike.engine.memory import zeros
from thorndike.engine.parts import part
from thorndike.engine.random import Random, split
from thorndike.engine.settings import number, one_of, option, whole
from thorndike.values.table import Table, new_table

_LATEST = np.dtype([("reward", "f8"), ("discount", "f8"), ("next_state", "i8")])


@part
class CuriousModel(NamedTuple):
    """Draws any legal action of a seen state. An untried one is taken to stay put, for nothing."""

    counts: CountModel
    tried_at: Table  # The step of each pair's last try.
    latest: np.ndarray  # By state and action: the last outcome. Empty if counts are drawn from.
    kappa: float
    gamma: float

    def record(self, step: Step, discount: float) -> None:
        self.counts.record(step, discount)
        self.tried_at.move_toward(step.state, step.action, self.counts.sizes[0]["steps"], 1.0)
        if len(self.latest):
            latest = self.latest[step.state, step.action]
            latest["reward"], latest["discount"] = step.reward, discount
            latest["next_state"] = step.next_state

    def sample(self, random: Random) -> tuple[int, int, float, float, int]:
        place, bits = split(random.bits(), self.counts.sizes[0]["seen"])
        state = self.counts.seen[uint64(place)]["state"]
        action = self.tried_at.at(state).any(bits)
        reward, discount, next_state = self._outcome(state, action, random)
        waited = self.counts.sizes[0]["steps"] - self.tried_at.value(state, action)
        return state, action, reward + self.kappa * math.sqrt(waited), discount, next_state

    def _outcome(self, state: int, action: int, random: Random) -> tuple[float, float, int]:
        if self.tried_at.value(state, action) == 0.0:
            return 0.0, self.gamma, state
        if len(self.latest):
            latest = self.latest[uint64(state), uint64(action)]
            return latest["reward"], latest["discount"], latest["next_state"]
        return self.counts.draw_outcome(self.counts.pair(state, action), random.bits())


@dataclass(frozen=True, kw_only=True)
class DynaQPlus(QLearning):
    """Dyna-Q with a bonus for actions that have not been tried lately, for worlds that change."""

    name = "dyna-q-plus"

    planning_steps: int = option(10, "Updates from the model after each step.", whole(0, 10**7))
    kappa: float = option(
        1e-4, "The bonus is this times the root of the steps since the last try.", number(0)
    )
    model: str = option(
        "counts",
        "'counts' of outcomes, or only the 'latest', if the world is deterministic.",
        one_of("counts", "latest"),
    )

    def build(self, setup: Setup) -> Learner:
        spaces = setup.spaces
        counts, tried_at = new_count_model(spaces), new_table(spaces, 0.0, setup.generator)
        rows = spaces.num_states if self.model == "latest" else 0
        latest = zeros((rows, spaces.num_actions), _LATEST)
        model = CuriousModel(counts, tried_at, latest, self.kappa, self.gamma)
        return DynaRule(self.build_rule(setup), model, self.planning_steps)
