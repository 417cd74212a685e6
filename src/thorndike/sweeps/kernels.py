"""What is done to each run of a stack. A core loops over runs, and a GPU gives each a thread."""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.floats import with_floats
from thorndike.engine.parts import inline, part
from thorndike.engine.pinning import unpin
from thorndike.experiments.interaction import LOG_FULL, Interaction
from thorndike.sweeps.cell import EPISODES, FINISHED, MEASURES, STATUS, STEPS, UNFINISHED, VALUE
from thorndike.values.contract import Values

RAISED, NOT_FINITE = 98, 99


@part
class Member(NamedTuple):
    interaction: Interaction
    values: Values  # The learner's own. It may give them by a property, which does not compile.
    measures: np.ndarray
    floats: np.ndarray  # Of its agent and values. The fields themselves are the first run's.

    def own(self) -> Any:
        agent, values = with_floats((self.interaction.agent, self.values), self.floats)
        return Member(self.interaction.with_agent(agent), values, self.measures, self.floats)

    def advance(self, most: int, steps: int, episodes: int) -> None:
        """Take at most `most` steps toward these totals."""
        at, tally = self.interaction.position[0], self.interaction.log.tally[0]  # type: ignore[attr-defined]
        if at["status"] <= LOG_FULL and tally["episodes"] < episodes:
            tally["wanted"] = episodes
            self.interaction.run(min(most, steps - at["steps"]))

    def read_totals(self, reading: np.ndarray) -> None:
        at, tally = self.interaction.position[0], self.interaction.log.tally[0]  # type: ignore[attr-defined]
        reading[STEPS], reading[EPISODES] = at["steps"], tally["episodes"]
        reading[STATUS] = at["status"]
        reading[FINISHED], reading[UNFINISHED] = tally["total"], at["total"]
        for measure in range(len(self.measures)):
            reading[MEASURES + measure] = self.measures[measure]

    def read(self, reading: np.ndarray, policy: np.ndarray) -> None:
        """The reading's value is forgotten, unless `policy` stays as it was."""
        flaw, is_new = 0.0, False
        for state in range(len(policy)):
            choices = self.values.at(state)
            best = choices.greedy(uint64(0))
            is_new, policy[state] = is_new | (policy[state] != best), best
            for action in range(choices.size()):
                flaw += 0.0 * choices.value(action) if choices.allows(action) else 0.0
        self.read_totals(reading)
        if is_new:
            reading[VALUE] = np.nan
        if flaw != 0.0:
            reading[STATUS] = NOT_FINITE


@inline
def member_at(address: int, kind: Any, shift: int) -> Any:
    return unpin(address, kind, shift).own()


def advance_each(
    address: int, kind: Any, stride: int, count: int, most: int, steps: int, episodes: int
) -> None:
    for run in range(count):
        member_at(address, kind, run * stride).advance(most, steps, episodes)


def read_each(
    address: int, kind: Any, stride: int, readings: np.ndarray, policies: np.ndarray
) -> None:
    for run in range(len(readings)):
        member_at(address, kind, run * stride).read(readings[run], policies[run])
