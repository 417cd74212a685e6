"""What a GPU's thread does for its run: lay it out, advance it, and read it."""

import functools
from typing import Any, NamedTuple

import numpy as np

from thorndike.engine.parts import inline, part
from thorndike.engine.pinning import unpin
from thorndike.engine.registers import Layout, in_registers
from thorndike.sweeps.cell import STATUS
from thorndike.sweeps.cuda import Job
from thorndike.sweeps.kernels import RAISED, Member


@part
class Recipe(NamedTuple):
    """A stack, as one row of words and what differs from run to run. That is little to send."""

    template: np.ndarray
    column_of: np.ndarray  # By word: its column in `varying`, or -1.
    varying: np.ndarray

    def write(self, run: int, row: np.ndarray) -> None:
        for word in range(len(row)):
            column = self.column_of[word]
            row[word] = self.template[word] if column < 0 else self.varying[run, column]


@part
class Crew(NamedTuple):
    """All that the threads work on. Each has a row of the last three."""

    first: Member
    recipe: Recipe
    stack: np.ndarray  # In words.
    readings: np.ndarray
    policies: np.ndarray


class Jobs(NamedTuple):
    start: Job
    advance: Job
    read: Job


@functools.cache
def jobs_for(kind: Any, layout: Layout) -> Jobs:
    """For a pinned `Crew` of this Numba type, whose members have this layout."""
    advance_member = in_registers(layout, "advance")

    @inline
    def share_of(run: int, address: int) -> tuple[Any, np.ndarray, np.ndarray]:
        crew = unpin(address, kind, 0)
        member = unpin(address, kind, run * crew.stack.strides[0]).first
        if crew.readings[run, STATUS] == RAISED:
            member.interaction.position[0]["status"] = RAISED
        crew.readings[run, STATUS] = RAISED  # An error ends a thread in silence, and leaves this.
        return member, crew.readings[run], crew.policies[run]

    def start(run: int, address: int, most: int, steps: int, episodes: int) -> None:
        crew = unpin(address, kind, 0)
        crew.recipe.write(run, crew.stack[run])
        for column in range(crew.readings.shape[1]):
            crew.readings[run, column] = 0.0

    def advance(run: int, address: int, most: int, steps: int, episodes: int) -> None:
        member, reading, _ = share_of(run, address)
        advance_member(member, (most, steps, episodes))
        member.read_totals(reading)

    def read(run: int, address: int, most: int, steps: int, episodes: int) -> None:
        member, reading, policy = share_of(run, address)
        member.read(reading, policy)

    return Jobs(start, advance, read)
