"""The runs of a stack, taken from reading to reading, and then tried out."""

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Any, NamedTuple

import numpy as np

from thorndike.engine.contracts import Step
from thorndike.engine.parts import part
from thorndike.experiments.budget import ENDLESS, Budget
from thorndike.experiments.greedy import greedy_trial, trial_seed
from thorndike.experiments.interaction import LOG_FULL
from thorndike.problems.problem import Problem
from thorndike.sweeps.cell import GREEDY_EPISODES, STATUS, VALUE, Batch, Cell, TallyLog
from thorndike.sweeps.machines import Core, Together
from thorndike.sweeps.marking import Marking
from thorndike.sweeps.stacked import new_stack
from thorndike.values.table import Table

_PLAYED_CELLS = 2**20


def run_stacked(
    cell: Cell,
    seeds: Sequence[int],
    machine: Together,
    batch: Batch,
    helpers: Executor | None = None,
) -> np.ndarray:
    """Fill `batch`, and return each run's last status. Rows above LOG_FULL are to be redone.

    Any `helpers` score the policies that the machine does not, while it goes on.
    """
    readings, statuses = np.full((len(seeds), cell.columns), np.nan), np.zeros(len(seeds))
    with Marking(cell, batch.readings[..., VALUE], helpers) as marking:
        for point in machine.reaching(cell.limits()):
            machine.read(readings, policies := marking.room_for(point))
            statuses = np.maximum(statuses, readings[:, STATUS])
            readings[:, STATUS] = 0
            batch.readings[:, point] = readings
            marking.filled(point)
    if cell.plays:
        rows = np.flatnonzero(statuses <= LOG_FULL)
        size = max(1, _PLAYED_CELLS // (policies.shape[1] * cell.problem.spaces.num_actions))
        for some in (rows[first : first + size] for first in range(0, len(rows), size)):
            played = _play(cell.problem, policies[some], [seeds[row] for row in some])
            batch.greedy_returns[some], statuses[some] = played
    return statuses


@part
class ListingLog(NamedTuple):
    tally: np.ndarray
    returns: np.ndarray

    def record_step(self, step: Step) -> None:
        pass

    def record_episode(self, total: float, length: int, terminated: bool) -> bool:
        self.returns[self.tally[0]["episodes"]] = total
        return TallyLog(self.tally).record_episode(total, length, terminated)


def _play(
    problem: Problem, policies: np.ndarray, seeds: list[int]
) -> tuple[np.ndarray, np.ndarray]:
    """On this core: the mean return of each policy, and the status in which it ended."""

    def listing(run: Any) -> Any:
        return run._replace(log=ListingLog(run.log.tally, np.zeros(GREEDY_EPISODES)))

    cells = (policies[..., None] == np.arange(problem.spaces.num_actions)).reshape(len(seeds), -1)
    trial = greedy_trial(problem, lambda spaces: Table(np.zeros(cells.shape[1]), spaces.legal))
    cell = Cell(*trial, Budget(episodes=GREEDY_EPISODES), 1, False)
    stack = new_stack(cell, [(cell, [trial_seed(seed) for seed in seeds])], listing)
    run: Any = stack.first.interaction
    stack.across(run.agent.learner.rule.values.cells)[:] = cells
    core = Core(stack)
    next(core.reaching([(ENDLESS, GREEDY_EPISODES)]))
    return stack.across(run.log.returns).mean(axis=1), core.statuses
