"""Exact scores on a GPU, where a thread values its own run's policy."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from thorndike.engine.memory import frozen
from thorndike.engine.parts import part
from thorndike.engine.pinning import unpin
from thorndike.engine.stacking import Stack
from thorndike.mdp.many_policies import QuickModel
from thorndike.sweeps.cell import VALUE, Cell
from thorndike.sweeps.cuda import Job

_MOST_COST = 10**5  # A thread is a hundred times slower than a core, and a reading waits for it.


@part
class Grader(NamedTuple):
    model: QuickModel
    seen: np.ndarray  # For each of the model's states, the state that learners see.
    actions: np.ndarray  # Scratch.

    def start_value(self, policy: np.ndarray) -> float:
        for state in range(len(self.seen)):
            self.actions[state] = policy[self.seen[state]]
        return self.model.start_value(self.actions)


def graders_for(cell: Cell) -> Stack | None:
    """A stack of one. None if there is no model, or if the cores had better do it."""
    quick, policy = cell.scores.scorer and cell.scores.scorer.quick, cell.empty_policy()
    if not isinstance(quick, QuickModel) or quick.cost > _MOST_COST:
        return None
    seen = frozen(cell.scores.seen)
    return Stack(Grader(quick, seen, np.empty(len(seen), policy.dtype)), 1)


@functools.cache
def score_job(kinds: Any) -> Job:
    """For the Numba type of a `Crew` and a `Grader`. All learners share it."""
    crew_kind, grader_kind = kinds

    def score(run: int, address: int, graders: int, stride: int, _: int) -> None:
        crew = unpin(address, crew_kind, 0)
        if math.isnan(crew.readings[run, VALUE]):
            grader = unpin(graders, grader_kind, run * stride)
            crew.readings[run, VALUE] = grader.start_value(crew.policies[run])

    return score
