"""`train` and `load`."""

from typing import Any

from thorndike.agents.agent import Agent
from thorndike.api import problems
from thorndike.api.agents import agent_named, as_agent
from thorndike.api.progress import progress_bar
from thorndike.engine.settings import whole
from thorndike.errors import InputError
from thorndike.experiments.budget import Budget
from thorndike.experiments.run import Run
from thorndike.experiments.training import Training
from thorndike.files.atomic import PathLike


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
    progress: bool | None = None,
) -> Run:
    """Learn a policy for `problem`, until the first of `steps`, `episodes` and `tolerance`.

    With none of them it takes a million steps. The seed is 0 unless given. `resume` goes on with an
    earlier run of the same problem, whose steps and episodes count toward the limits. Ctrl-C raises
    `Interrupted`, which holds the run so far.
    """
    earlier = resume if resume is None or isinstance(resume, Run) else load(resume)
    if earlier:
        agent, seed = agent or _agent_of(earlier), earlier.summary.seed if seed is None else seed
    budget = Budget(steps, episodes, tolerance)
    found = problems.problem(problem, time_limit=time_limit)
    chosen = as_agent(agent, found).with_gamma(gamma)
    training = Training(found, chosen, budget, whole()("seed", seed or 0), earlier)
    with progress_bar("Training", progress) as show:
        return training.run(show)


def _agent_of(run: Run) -> Agent:
    try:
        return agent_named(run.summary.agent)
    except InputError:
        raise InputError(
            f"The saved run's agent is your own. Give it again: {run.summary.agent}."
        ) from None


def load(path: PathLike) -> Run:
    """A saved run. Loading runs no code from the file."""
    return Run.load(path)
