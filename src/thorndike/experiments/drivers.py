"""Two ways to advance one interaction: wholly compiled, or with Python stepping the world."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from thorndike.agents.agent import Agent
from thorndike.engine.compile import compiled
from thorndike.engine.parts import Part
from thorndike.engine.spaces import Spaces
from thorndike.engine.tree import serviced
from thorndike.experiments.faults import blaming, raise_any_fault
from thorndike.experiments.interaction import WAITING, Interaction, Log, new_interaction, run_steps
from thorndike.experiments.stepper import Remote
from thorndike.problems.exploring_starts import starting_anywhere
from thorndike.problems.problem import Problem


class Driver(Protocol):
    interaction: Interaction
    lost_episode: bool
    """Whether resuming had to drop an unfinished episode."""

    def advance(self, steps: int, episodes: int) -> None:
        """Take at most so many steps, and finish at most so many episodes."""

    def bookmark(self) -> Any:
        """What a later driver needs besides the interaction's arrays, as JSON can hold it."""


def start_interaction(
    problem: Problem, agent: Agent, new_log: Callable[[Spaces], Log], seed: int
) -> tuple[Interaction, Spaces, Any]:
    """An interaction before its first step, its spaces, and the world if Python must step it."""
    world, spaces = problem.fresh()
    if getattr(agent, "exploring_starts", False):
        world = starting_anywhere(world, problem)
    inside, outside = (world, None) if is_compiled(world) else (None, world)
    limit = None if problem.stops_itself else problem.time_limit
    return new_interaction(inside, spaces, agent, new_log(spaces), limit, seed), spaces, outside


def new_driver(
    interaction: Interaction, spaces: Spaces, outside: Any, bookmark: Any = None
) -> Driver:
    if outside is None:
        return CompiledDriver(interaction, spaces)
    return SteppingDriver(interaction, spaces, outside, bookmark)


class CompiledDriver:
    lost_episode = False

    def __init__(self, interaction: Interaction, spaces: Spaces) -> None:
        self.interaction, self._spaces = interaction, spaces
        self._run = compiled(run_steps, interaction, 1)

    def advance(self, steps: int, episodes: int) -> None:
        with blaming(self.interaction):
            self._run(self.interaction, steps)  # The log pauses it at the wanted episode.
        raise_any_fault(self.interaction, self._spaces)
        if self.interaction.position[0]["status"] == WAITING:
            self.interaction = serviced(self.interaction)
            self._run = compiled(run_steps, self.interaction, 1)

    def bookmark(self) -> None:
        return None


class SteppingDriver(Remote):
    def __init__(self, interaction: Interaction, spaces: Spaces, world: Any, bookmark: Any) -> None:
        self._world, self.lost_episode = world, False
        if bookmark:
            state, at = world.replay(bookmark, interaction.random), interaction.position[0]
            is_elsewhere = at["age"] and not np.array_equal(
                np.ravel(state), np.ravel(interaction.states.held(0))
            )
            if at["steps"] and (state is None or is_elsewhere):
                at["age"], at["total"], self.lost_episode = 0, 0.0, True
        super().__init__(interaction, spaces)

    def advance(self, steps: int, episodes: int) -> None:
        world, at = self._world, self.interaction.position[0]
        action: int | None = int(at["action"]) if at["age"] else None
        for _ in range(steps):
            if action is None:
                action = self.start(world.reset(self.interaction.random), world.legal)
            state, reward, terminated, truncated = world.step(action)
            action = self.step(state, reward, terminated, truncated, world.legal, world.duration)
            if action is None and not (episodes := episodes - 1):
                return

    def bookmark(self) -> Any:
        return self._world.bookmark()


def is_compiled(world: Any) -> bool:
    return isinstance(world, Part)
