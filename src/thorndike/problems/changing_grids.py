"""Grids whose walls move once, part of the way through a run."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from thorndike.engine.parts import part
from thorndike.engine.random import Random
from thorndike.engine.settings import whole
from thorndike.engine.spaces import Spaces
from thorndike.errors import InputError
from thorndike.mdp.model import Model
from thorndike.problems.classic_grids import MAZE_RULES
from thorndike.problems.grid import Grid, GridWorld
from thorndike.problems.problem import Panel, Problem, digest


@part
class ChangingWorld(NamedTuple):
    before: GridWorld
    after: GridWorld
    wait: np.ndarray  # The steps left before the change.

    def reset(self, random: Random) -> int:
        return self.before.reset(random) if self.wait[0] else self.after.reset(random)

    def step(self, state: int, action: int, random: Random) -> tuple[int, float, bool]:
        if self.wait[0]:
            self.wait[0] -= 1
            return self.before.step(state, action, random)
        return self.after.step(state, action, random)


class ChangingGrid(Problem):
    """The layout `before` for `change_at` steps of a run, and then `after`. Options are `Grid`'s.

    It is solved, scored and drawn as it ends up. A robot that a new wall lands on can walk out.
    """

    can_end = True

    def __init__(
        self, before: Any, after: Any, change_at: int, *, name: str = "grid", **options: Any
    ) -> None:
        self.before, self.after = Grid(before, **options), Grid(after, **options)
        self.name, self.change_at = name, whole()("change_at", change_at)
        self.time_limit = self.after.time_limit
        if self.before.cells.shape != self.after.cells.shape:
            sizes = ("{} by {}".format(*grid.cells.shape) for grid in (self.before, self.after))
            raise InputError(
                "The grid is {} before the change and {} after. Make them one size.".format(*sizes)
            )

    @cached_property
    def spaces(self) -> Spaces:
        return self.after.spaces

    def fresh(self) -> tuple[ChangingWorld, Spaces]:
        before, after = self.before.fresh()[0], self.after.fresh()[0]
        return ChangingWorld(before, after, np.array([self.change_at])), self.spaces

    @cached_property
    def model(self) -> Model:
        return self.after.model

    @cached_property
    def panels(self) -> tuple[Panel, ...]:
        return self.after.panels

    def for_trials(self) -> Problem:
        return self.after

    def fingerprint(self) -> str:
        return digest(self.before.fingerprint(), self.after.fingerprint(), self.change_at)


def _with_barrier(barrier: str) -> list[str]:
    return ["........G", ".........", ".........", barrier, ".........", "...S....."]


def blocking_maze(change_at: int = 1000, **options: Any) -> ChangingGrid:
    """The short way closes, and a longer one opens (Sutton and Barto, example 8.2)."""
    layouts = _with_barrier("########."), _with_barrier(".########")
    return ChangingGrid(*layouts, change_at, name="blocking-maze", **MAZE_RULES | options)


def shortcut_maze(change_at: int = 3000, **options: Any) -> ChangingGrid:
    """A shorter way opens, and the old one stays open (Sutton and Barto, example 8.3)."""
    layouts = _with_barrier(".########"), _with_barrier(".#######.")
    return ChangingGrid(*layouts, change_at, name="shortcut-maze", **MAZE_RULES | options)


BUILT_INS: list[Any] = [blocking_maze, shortcut_maze]
