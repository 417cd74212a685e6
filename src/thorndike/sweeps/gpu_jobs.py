"""What a GPU's thread does for its run: lay it out, advance it, and read it."""

import functools
from typing import Any, NamedTuple

import numpy as np

from thorndike.engine.parts import inline, part
from thorndike.engine.pinning import unpin
from thorndike.engine.registers import Layout, in_registers
from thorndike.sweeps.cell import STATUS, VALUE
from thorndike.sweeps.cuda import Job
from thorndike.sweeps.kernels import RAISED, member_at


@part
class Recipe(NamedTuple):
    """A stack, as the rows of words that runs share, and their streams. It is little to send."""

    templates: np.ndarray
    template_of: np.ndarray  # By run.
    stream_at: np.ndarray  # By word: its column in `streams`, or -1.
    streams: np.ndarray

    def write(self, run: int, row: np.ndarray) -> None:
        template = self.templates[self.template_of[run]]
        for word in range(len(row)):
            column = self.stream_at[word]
            row[word] = template[word] if column < 0 else self.streams[run, column]


@part
class Crew(NamedTuple):
    """All that the threads work on. The arrays go by run."""

    recipe: Recipe
    member: int  # The address of the first run's pinned `Member`.
    stack: np.ndarray  # In words.
    readings: np.ndarray
    policies: np.ndarray


class Jobs(NamedTuple):
    start: Job
    advance: Job
    read: Job


@functools.cache
def jobs_for(kinds: Any, layout: Layout) -> Jobs:
    """For the Numba type of a `Crew` and a `Member`, which has this layout."""
    (crew_kind, member_kind), advance_member = kinds, in_registers(layout, "advance", True)

    @inline
    def share_of(run: int, address: int) -> tuple[Any, np.ndarray, np.ndarray]:
        crew = unpin(address, crew_kind, 0)
        member = member_at(crew.member, member_kind, run * crew.stack.strides[0])
        if crew.readings[run, STATUS] == RAISED:
            member.interaction.position[0]["status"] = RAISED
        crew.readings[run, STATUS] = RAISED  # An error ends a thread in silence, and leaves this.
        return member, crew.readings[run], crew.policies[run]

    def start(run: int, address: int, most: int, steps: int, episodes: int) -> None:
        crew = unpin(address, crew_kind, 0)
        crew.recipe.write(run, crew.stack[run])
        # A run that fails at once is read and scored too.
        for column in range(crew.readings.shape[1]):
            crew.readings[run, column] = np.nan if column == VALUE else 0.0
        for state in range(crew.policies.shape[1]):
            crew.policies[run, state] = 0

    def advance(run: int, address: int, most: int, steps: int, episodes: int) -> None:
        member, reading, _ = share_of(run, address)
        advance_member(member, (most, steps, episodes))
        member.read_totals(reading)

    def read(run: int, address: int, most: int, steps: int, episodes: int) -> None:
        member, reading, policy = share_of(run, address)
        member.read(reading, policy)

    return Jobs(start, advance, read)
