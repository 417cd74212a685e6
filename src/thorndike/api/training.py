"""`train` and `load`."""

import contextlib
from typing import Any

from thorndike.agents.agent import Agent
from thorndike.api import problems
from thorndike.api.agents import as_agent
from thorndike.api.progress import progress_bar
from thorndike.engine.settings import whole
from thorndike.experiments.budget import Budget
from thorndike.experiments.run import Interrupted, Run, load_run
from thorndike.experiments.scores import written_agent
from thorndike.experiments.training import Training
from thorndike.files.archive import kind_of
from thorndike.files.atomic import PathLike
from thorndike.files.writer import table_writer


def train(
    problem: Any,
    agent: Agent | str | None = None,
    *,
    steps: int | None = None,
    episodes: int | None = None,
    tolerance: float | None = None,
    gamma: float | None = None,
    seed: int | None = None,
    time_limit: int | None = None,
    resume: Run | PathLike | None = None,
    log: PathLike | None = None,
    progress: bool | None = None,
) -> Run:
    """Learn a policy for `problem`, until the first of `steps`, `episodes` and `tolerance`.

    With none of them it takes a million steps. The seed is 0 unless given. `resume` goes on with
    an earlier run of the same problem, whose steps and episodes count toward the limits. `log` is
    a CSV file for every step taken. Ctrl-C raises `Interrupted`, which holds the run so far.
    """
    earlier = resume if resume is None or isinstance(resume, Run) else load_run(resume)
    if earlier:
        agent, seed = (
            agent or written_agent(earlier.summary.agent),
            earlier.summary.seed if seed is None else seed,
        )
    budget = Budget(steps, episodes, tolerance)
    found = problems.problem(problem, time_limit=time_limit)
    chosen = as_agent(agent, found).with_gamma(gamma)
    with contextlib.ExitStack() as stack:
        write_steps = stack.enter_context(table_writer(log)) if log else None
        training = Training(found, chosen, budget, whole()("seed", seed or 0), earlier, write_steps)
        try:
            return training.run(stack.enter_context(progress_bar("Training", progress)))
        except Interrupted:
            stack.close()  # Keeps the log so far.
            raise


def load(path: PathLike, game: Any = None) -> Any:
    """A saved run, trader or player. A player of your own `game` needs it again. No code is run."""
    kind = kind_of(path)
    if kind == "trader":
        from thorndike.trading.trader import load_trader

        return load_trader(path)
    if kind == "player":
        from thorndike.api.games import load_player

        return load_player(path, game)
    return load_run(path)
