"""One run of a sweep by itself. Any run can go this way, whatever Python it needs on the way."""

import contextlib
from typing import Any

import numpy as np

from thorndike.agents.actor import new_actor
from thorndike.engine.spaces import Spaces
from thorndike.engine.tree import arrays_of, restored
from thorndike.errors import DivergenceError, InputError
from thorndike.experiments.greedy import play_greedily
from thorndike.experiments.interaction import LOG_FULL
from thorndike.experiments.readout import measures_of, snapshot
from thorndike.sweeps.cell import GREEDY_EPISODES, MEASURES, VALUE, Batch, Cell
from thorndike.sweeps.machines import Alone
from thorndike.sweeps.own_copy import copy_of
from thorndike.sweeps.stacked import Lineup


def redo_failed(runs: Lineup, batch: Batch, statuses: np.ndarray) -> None:
    """Alone, a run that went wrong is either marked as diverged or raises a clear error."""
    rows = [(cell, seed) for cell, seeds in runs for seed in seeds]
    for row in np.flatnonzero(statuses > LOG_FULL).tolist():
        batch.readings[row] = batch.greedy_returns[row] = np.nan
        cell, seed = rows[row]
        try:
            _run_solo(cell, seed, batch, row)
        except InputError as error:
            raise InputError(f"{error} This was seed {seed} of {cell.agent}.") from error


def _run_solo(cell: Cell, seed: int, batch: Batch, row: int) -> None:
    problem, start = cell.problem, cell.start(seed)
    if start[2] is not None:  # Python steps it, so it holds state of its own.
        start = cell.start(seed, problem := copy_of(problem))
    run, readings, snapshots = Alone(*start), batch.readings[row], []
    at, tally, predicts = run.at, run.tally, cell.scores.predicted is not None

    def values_for(spaces: Spaces) -> Any:
        fresh, kept = new_actor(cell.agent, spaces, seed), spaces.of_world()
        return restored(fresh, arrays_of(run.interaction.agent), kept).learner.values

    with contextlib.suppress(DivergenceError):
        for point in run.reaching(cell.limits()):
            snapshots.append(snapshot(run.interaction, run.spaces, problem, predicts))
            readings[point, :VALUE] = at["steps"], tally["episodes"], tally["total"], at["total"], 0
            readings[point, MEASURES:] = measures_of(run.interaction.world, problem)
        if cell.plays:
            batch.greedy_returns[row] = play_greedily(
                problem, values_for, GREEDY_EPISODES, seed
            ).mean()
    if snapshots and cell.scores.scorer:
        readings[: len(snapshots), VALUE] = cell.scores.curve(np.array(snapshots))
