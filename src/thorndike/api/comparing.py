"""`compare`."""

import contextlib
from collections.abc import Iterator, Mapping
from concurrent.futures import CancelledError, Executor
from pathlib import Path
from typing import Any

import numpy as np

from thorndike.agents.catalog import parse
from thorndike.api import problems
from thorndike.api.agents import as_agent, name_for_options
from thorndike.api.progress import progress_bar
from thorndike.api.sweep_file import is_sweep_file, read_sweep
from thorndike.engine.settings import instance, one_of, optional, whole
from thorndike.errors import InputError
from thorndike.experiments.budget import Budget
from thorndike.files.atomic import PathLike
from thorndike.problems.problem import Problem
from thorndike.sweeps.comparison import Comparison
from thorndike.sweeps.scheduling import Scheduler
from thorndike.sweeps.store import Store
from thorndike.sweeps.sweep import Sweep, plan_sweep, varied


def compare(
    problem: Any,
    agents: Any = None,
    *,
    out: PathLike | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> Comparison:
    """Run each agent on each problem, for many seeds. `problem` may be a list, or a TOML file.

    `settings` are seeds=10, seed=0 (the first), steps, episodes, time_limit, points=25, by and
    device="cpu", and any option of the agents, as one value or a list to sweep. Finished runs are
    kept in `out`, or in the user's cache until the sweep is whole, so the same call goes on where
    it stopped. They run on `workers` threads, on an `executor`, or on the Dask `scheduler`.
    """
    return run_sweep(
        sweep_of(problem, agents, **settings), out, workers, executor, scheduler, progress
    )


def sweep_of(problem: Any, agents: Any = None, /, **settings: Any) -> Sweep:
    settings = {name: value for name, value in settings.items() if value is not None}
    if is_sweep_file(problem):
        problem, written_agents, written = read_sweep(problem)
        for name in settings if written_agents and not agents else ():
            if all(isinstance(each, Mapping) and name in each for each in written_agents):
                raise InputError(f"Every agent in the file sets its own {name}. Change it there.")
        agents, settings = agents or written_agents, written | settings
    first = whole()("seed", settings.pop("seed", 0))
    count = whole(1, 10**7)("seeds", settings.pop("seeds", 10))
    budget = Budget(settings.pop("steps", None), settings.pop("episodes", None))
    points = whole(1, 10**5)("points", settings.pop("points", 25))
    by = optional(instance(str, "mean_return"))("by", settings.pop("by", None))
    device = one_of("cpu", "cuda")("device", settings.pop("device", "cpu"))
    time_limit = settings.pop("time_limit", None)
    found = [
        problems.problem(source, time_limit=time_limit) for source in _listed("problem", problem)
    ]
    entrants = [(each, _agents(agents, each, settings)) for each in found]
    return plan_sweep(entrants, budget, range(first, first + count), points, by, device)


def _agents(written: Any, problem: Problem, options: Mapping[str, Any]) -> list[Any]:
    if written is None and options.keys() - {"gamma"}:
        written = name_for_options(problem, options)
    entrants, shared = [], _grid(options)
    gamma = shared.pop("gamma")[0] if len(shared.get("gamma", [])) == 1 else None
    for entry in _listed("agents", written):
        own = dict(entry) if isinstance(entry, Mapping) else {"name": entry}
        if "name" not in own:
            raise InputError(f'The agent {own} has no name. Add one, such as name = "q-learning".')
        entrants.append((as_agent(own.pop("name"), problem).with_gamma(gamma), _grid(own)))
    return varied(entrants, shared)


def _grid(options: Mapping[str, Any]) -> dict[str, list[Any]]:
    return {
        name: [parse(v) if isinstance(v, str) else v for v in _listed(name, value)]
        for name, value in options.items()
    }


def _listed(name: str, value: Any) -> list[Any]:
    is_many = type(value) in (list, tuple, range, np.ndarray)
    if is_many and not len(value):
        raise InputError(f"The list for {name} is empty. Give at least one.")
    return list(value) if is_many else [value]


def run_sweep(
    sweep: Sweep,
    out: PathLike | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
) -> Comparison:
    if (executor or scheduler) and sweep.cells[0].device == "cuda":
        raise InputError(
            "The device cuda is this machine's GPU. Leave out the executor or scheduler."
        )
    if executor and scheduler:
        raise InputError("Give an executor or a scheduler, not both.")
    optional(instance(Executor, "ProcessPoolExecutor()"))("executor", executor)
    workers = optional(whole(1, 10**6))("workers", workers)
    with Store(Path(out, "runs") if out else None) as store, contextlib.ExitStack() as stack:
        if scheduler:
            executor, threads = stack.enter_context(_dask(scheduler))
            if not (workers := workers or threads):
                raise InputError(
                    f"The Dask scheduler at {scheduler} has no workers. Start some, or set workers "
                    "to the number of threads to wait for."
                )
        show = stack.enter_context(progress_bar("Comparing", progress))
        return sweep.run(Scheduler(store, executor, workers), show)


@contextlib.contextmanager
def _dask(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
    except ImportError:
        raise InputError(
            "A scheduler needs Dask. Install thorndike with the extra [dask]."
        ) from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Check the address, and that it runs."
        ) from error
    try:
        with client:
            yield client.get_executor(pure=False), sum(client.nthreads().values())
    except (KilledWorker, CancelledError, ClosedClientError) as error:
        is_killed = isinstance(error, KilledWorker)
        cause = "Workers keep dying on one batch" if is_killed else "The scheduler was lost"
        raise InputError(
            f"{cause} at {address}. The finished runs are kept: run the same sweep again."
        ) from error
