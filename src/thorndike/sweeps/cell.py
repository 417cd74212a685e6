"""One problem with one agent: what each seed of it runs, and what is read along the way."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from thorndike.agents.agent import Agent
from thorndike.engine.compile import source_digest
from thorndike.engine.contracts import Step
from thorndike.engine.parts import Part, part
from thorndike.engine.spaces import Spaces
from thorndike.engine.stacking import differences
from thorndike.engine.tree import walk
from thorndike.experiments.budget import Budget
from thorndike.experiments.drivers import start_interaction
from thorndike.experiments.interaction import Interaction
from thorndike.experiments.scores import LiveScores
from thorndike.problems.problem import Problem, digest
from thorndike.sweeps.own_code import ingredients

STEPS, EPISODES, FINISHED, UNFINISHED, STATUS, VALUE, MEASURES = range(7)
"""The columns of a reading. Rewards are summed over FINISHED episodes, and the UNFINISHED one."""
GREEDY_EPISODES = 100
_TALLY = np.dtype([("episodes", "i8"), ("wanted", "i8"), ("total", "f8")])


@part
class TallyLog(NamedTuple):
    """Totals only, so memory does not grow with steps."""

    tally: np.ndarray

    def record_step(self, step: Step) -> None:
        pass

    def record_episode(self, total: float, length: int, terminated: bool) -> bool:
        tally = self.tally[0]
        tally["episodes"] += 1
        tally["total"] += total
        return bool(tally["episodes"] >= tally["wanted"])


@dataclass(frozen=True)
class Batch:
    """The results of some runs."""

    readings: np.ndarray
    """Runs by points by columns. NaN from where a run diverged."""
    greedy_returns: np.ndarray

    def __getitem__(self, rows: slice) -> Batch:
        return Batch(self.readings[rows], self.greedy_returns[rows])


@dataclass(frozen=True, eq=False)
class Cell:
    problem: Problem
    agent: Agent
    budget: Budget
    points: int
    plays: bool
    """Whether each run ends by playing its greedy policy."""
    device: str = "cpu"

    @cached_property
    def scores(self) -> LiveScores:
        return LiveScores(self.problem, self.agent)

    @cached_property
    def marks(self) -> np.ndarray:
        """The episodes, if they are budgeted, or else the steps at which readings are taken.

        They lie closer together early on, where curves move fastest. One begins the last fifth.
        """
        total = self.budget.episodes or self.budget.most_steps
        if self.points >= total:
            return np.arange(1, total + 1)
        marks = np.ceil(total * (np.arange(1, self.points + 1) / self.points) ** 2).astype(np.int64)
        if self.points > 1:
            marks[np.abs(marks[:-1] - self.last_fifth).argmin()] = self.last_fifth
        return np.unique(marks)

    @property
    def last_fifth(self) -> int:
        """The mark after which it begins."""
        return (self.budget.episodes or self.budget.most_steps) * 4 // 5

    def limits(self) -> list[tuple[int, int]]:
        """The most steps and episodes at each reading: the same share of each budget."""
        steps, episodes = self.budget.most_steps, self.budget.episodes
        if episodes:
            return [(max(1, steps * mark // episodes), mark) for mark in self.marks.tolist()]
        return [(mark, self.budget.most_episodes) for mark in self.marks.tolist()]

    @property
    def columns(self) -> int:
        return MEASURES + len(self.problem.measure_names)

    def empty_batch(self, runs: int) -> Batch:
        return Batch(np.full((runs, len(self.marks), self.columns), np.nan), np.full(runs, np.nan))

    def empty_policy(self) -> np.ndarray:
        spaces = self.problem.spaces
        return np.zeros(spaces.num_states, np.uint8 if spaces.num_actions <= 256 else np.int32)

    def start(self, seed: int, problem: Problem | None = None) -> tuple[Interaction, Spaces, Any]:
        return start_interaction(
            problem or self.problem, self.agent, lambda _: TallyLog(np.zeros(1, _TALLY)), seed
        )

    @cached_property
    def example(self) -> tuple[Interaction, Spaces, Any]:
        """It may be large, so a sweep asks for it on a `copy` of each of its cells."""
        return self.start(0)

    @cached_property
    def seeded_arrays(self) -> set[str] | None:
        """The paths of those that differ from seed to seed. None if the parts differ in form."""
        return differences(self.example[0], self.start(1)[0])

    @cached_property
    def key(self) -> str:
        """Changes with anything that could change a result, the user's own code included."""
        (interaction, _, outside), problem = self.start(0), self.problem
        task = (
            problem.fingerprint(),
            problem.time_limit,
            problem.stops_itself,
            self.scores.predicted,
        )
        method = self.agent, self.budget, self.points, self.plays, self.device
        own = ingredients([interaction.agent.learner, _own_world(interaction), outside])
        return digest(source_digest(), *task, *method, *own)

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in self.__dataclass_fields__}


def _own_world(interaction: Interaction) -> list[type]:
    """The fingerprint covers a world's data, and the digest of the source the library's code."""
    return [type(piece) for _, piece in walk(interaction.world) if isinstance(piece, Part)]
