"""Agents x settings x seeds, on one or more problems."""

import dataclasses
import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from thorndike.agents.agent import Agent
from thorndike.engine.memory import require_room
from thorndike.errors import InputError, suggestion
from thorndike.experiments.budget import Budget
from thorndike.problems.problem import Problem, digest
from thorndike.sweeps.cell import Cell
from thorndike.sweeps.comparison import Comparison
from thorndike.sweeps.contest import Contest
from thorndike.sweeps.own_code import ingredients
from thorndike.sweeps.own_copy import require_own_copies
from thorndike.sweeps.results import Runs, Setting
from thorndike.sweeps.scheduling import Scheduler

Grid = Mapping[str, Sequence[Any]]
MOST_SETTINGS = 10_000
_MOST_FRESH_SEEDS = 1000


def varied(entrants: Sequence[tuple[Agent, Grid]], shared: Grid) -> list[Agent]:
    """Each agent at every combination of its own options, and of the shared ones that it has."""
    everyone = [agent for agent, _ in entrants]
    for agents, grid in [(everyone, shared), *(([agent], own) for agent, own in entrants)]:
        known = {field.name for agent in agents for field in dataclasses.fields(agent)}
        for name in grid.keys() - known:
            names = " or ".join(dict.fromkeys(type(agent).__name__ for agent in agents))
            raise InputError(f"There is no option {name!r} in {names}.{suggestion(name, known)}")
    grids = [
        {n: values for n, values in shared.items() if n in vars(agent)} | dict(own)
        for agent, own in entrants
    ]
    if sum(math.prod(map(len, grid.values())) for grid in grids) > MOST_SETTINGS:
        raise InputError(
            f"That is over {MOST_SETTINGS:,} settings, the most in one sweep. Vary fewer."
        )
    return [
        replace(agent, **dict(zip(grid, values, strict=True)))
        for agent, grid in zip(everyone, grids, strict=True)
        for values in product(*grid.values())
    ]


@dataclass(frozen=True, eq=False)
class Sweep:
    entries: list[tuple[str, list[Setting]]]
    """For each problem: the score that ranks its settings, and the settings."""
    seeds: range

    @property
    def cells(self) -> list[Cell]:
        return [setting.cell for _, settings in self.entries for setting in settings]

    @property
    def key(self) -> str:
        return digest(
            self.seeds, *((score, s.cell.key) for score, settings in self.entries for s in settings)
        )

    def run(
        self, scheduler: Scheduler, progress: Callable[[float], None] | None = None
    ) -> Comparison:
        def runs_of(settings: list[Setting], seeds: range) -> list[Runs]:
            batches = scheduler.run([setting.cell for setting in settings], seeds, progress)
            return [
                Runs(setting, seeds, batch)
                for setting, batch in zip(settings, batches, strict=True)
            ]

        finished = iter(runs_of([s for _, settings in self.entries for s in settings], self.seeds))
        contests = [
            Contest(score, [next(finished) for _ in settings]) for score, settings in self.entries
        ]
        picked = [contest for contest in contests if len(contest.entries) > 1]
        if picked:
            scheduler.store.settle()  # Ranking solves the model.
        fresh = range(self.seeds.stop, self.seeds.stop + min(len(self.seeds), _MOST_FRESH_SEEDS))
        reruns = dict(
            zip(picked, runs_of([c.ranked[0].setting for c in picked], fresh), strict=True)
        )
        return Comparison([replace(contest, rerun=reruns.get(contest)) for contest in contests])


def plan_sweep(
    entrants: Sequence[tuple[Problem, Sequence[Agent]]],
    budget: Budget,
    seeds: range,
    points: int,
    by: str | None,
    device: str,
) -> Sweep:
    entries, names, size = [], Counter[str](), 0
    for problem, agents in entrants:
        budget.require_an_end(problem)
        require_own_copies(problem)
        names[problem.name] += 1
        name = problem.name + (f" ({names[problem.name]})" if names[problem.name] > 1 else "")
        agents = _distinct(agents)
        if by in ("start_value", "gap") and len({agent.criterion() for agent in agents}) > 1:
            raise InputError(
                f"At different gammas, {by} cannot be compared. Rank by greedy_return."
            )
        score = by or _fair_score(problem, agents)
        if score == "greedy_return":
            problem.for_trials()  # Any refusal comes before the work.
        cells = [
            Cell(problem, agent, budget, points, score == "greedy_return", device)
            for agent in agents
        ]
        settings = [
            Setting(name, *labels, cell)
            for labels, cell in zip(_labels(agents), cells, strict=True)
        ]
        size += len(cells) * len(seeds) * cells[0].empty_batch(1).readings.nbytes
        require_room(size, "The curves of these runs", "Use fewer runs or points.")
        for setting in settings[: len(settings) * bool(by)]:
            offered = Runs(setting, range(0), setting.cell.empty_batch(0)).scores
            if score not in offered:
                raise InputError(
                    f"Runs on {name} have no {score!r}. Rank by one of: "
                    f"{', '.join(offered)}, greedy_return."
                )
        entries.append((score, settings))
    return Sweep(entries, seeds)


def _distinct(agents: Sequence[Agent]) -> list[Agent]:
    """A repr may leave out an array's middle or a whole field, but is quick and mostly enough."""
    counts, distinct = Counter(map(repr, agents)), dict[tuple[str, str], Agent]()
    for agent in agents:
        contents = digest(*ingredients(agent)) if counts[repr(agent)] > 1 else ""
        distinct.setdefault((repr(agent), contents), agent)
    return list(distinct.values())


def _fair_score(problem: Problem, agents: Sequence[Agent]) -> str:
    predicts = {agent.predicted_policy(problem.spaces) is not None for agent in agents}
    if predicts == {True} and problem.model:
        return "error"
    if True in predicts:
        raise InputError(
            "Agents that predict can be ranked only among themselves, on a problem with a model. "
            "Choose a column with by."
        )
    if "regret" in problem.measure_names:
        return "regret"
    # Values at different gammas cannot be compared, but what the policies earn can.
    is_exact = problem.model and len({agent.criterion() for agent in agents}) == 1
    return "start_value" if is_exact else "greedy_return"


def _labels(agents: Sequence[Agent]) -> list[tuple[str, str, dict[str, Any]]]:
    """For each agent: a name that tells it apart, its kind, and the options that vary."""
    seen: dict[tuple[type, str], set[str]] = {}
    for agent in agents:
        for field in dataclasses.fields(agent):
            seen.setdefault((type(agent), field.name), set()).add(repr(getattr(agent, field.name)))
    labels, counts = [], Counter[str]()
    for agent in agents:
        kind = vars(type(agent)).get("name") or type(agent).__name__
        varying = [
            name for (cls, name), values in seen.items() if cls is type(agent) and len(values) > 1
        ]
        options = {name: _plain(getattr(agent, name)) for name in varying}
        label = " ".join([kind, *(f"{name}={value}" for name, value in options.items())])
        counts[label] += 1
        labels.append((label + (f" ({counts[label]})" if counts[label] > 1 else ""), kind, options))
    return labels


def _plain(value: Any) -> Any:
    return value if isinstance(value, int | float | str) else repr(value)
