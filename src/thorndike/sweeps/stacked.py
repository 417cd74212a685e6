"""Which runs of a sweep need no Python, and their stack."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import numba
import numpy as np

from thorndike.agents.best_guess import BestGuess
from thorndike.engine.floats import floats_of
from thorndike.engine.parts import Part, is_ours
from thorndike.engine.random import stream_seed
from thorndike.engine.spaces import Box
from thorndike.engine.stacking import Stack, are_alike
from thorndike.engine.tree import arrays_of, walk
from thorndike.experiments.interaction import Interaction
from thorndike.sweeps.cell import Cell
from thorndike.sweeps.kernels import RAISED, Member
from thorndike.values.table import Table

Lineup = Sequence[tuple[Cell, Sequence[int]]]
"""Cells of one family, each with its seeds."""
_STREAMS = {"random.state": "world", "agent.random.state": "agent"}


def member_of(interaction: Interaction, cell: Cell) -> Member:
    world: Any = interaction.world
    measures = world.measures if cell.problem.measure_names else np.empty(0)
    values = interaction.agent.learner.values
    return Member(interaction, values, measures, floats_of((interaction.agent, values)))


def parts_with(hook: str, root: Any) -> list[Any]:
    return [piece for _, piece in walk(root) if isinstance(piece, Part) and hasattr(piece, hook)]


def why_not_stacked(cell: Cell) -> str:
    """What keeps this cell's runs from sharing a stack, if anything. Services are not counted."""
    if cell.example[2] is not None or numba.config.DISABLE_JIT:
        return f"{cell.problem.name} is stepped by Python"
    for path, field in walk(cell.example[0]):
        if not isinstance(field, tuple | np.ndarray | Hashable):  # Runs would share one list, say.
            return f"{path} is a {type(field).__name__}, and not a number or an array"
    if cell.seeded_arrays is None:
        return "its parts differ in form from seed to seed"
    return ""


def can_stack(cell: Cell) -> bool:
    return not (parts_with("needs_service", cell.example[0]) or why_not_stacked(cell))


def can_stack_and_read(cell: Cell) -> bool:
    return not why_not_read(cell) and can_stack(cell)


def why_not_read(cell: Cell) -> str:
    """What keeps a kernel from reading the greedy policy of this cell's runs, if anything."""
    interaction, spaces, _ = cell.example
    if isinstance(spaces.states, Box):
        return f"the states of {cell.problem.name} are vectors"
    if cell.scores.predicted is not None:
        return "it predicts values"
    own = {id(array) for array in arrays_of(interaction).values()}
    learner = interaction.agent.learner
    is_apart = any(id(array) not in own for array in arrays_of(learner.values).values())
    for _, piece in walk(learner):  # These may fill in their arrays only when Python reads them.
        if isinstance(getattr(type(piece), "values", None), property) and not is_ours(type(piece)):
            return f"{type(piece).__name__}.values is a property, not a field"
        is_apart |= isinstance(piece, BestGuess)
    return "Python computes its values" if is_apart else ""


def is_all_ours(cell: Cell) -> bool:
    """Shortcuts assume things of an agent that only the library's own are known to promise."""
    parts = (piece for _, piece in walk(cell.example[0].agent) if isinstance(piece, Part))
    return all(map(is_ours, [cell.agent, *parts]))


def is_cheap(cell: Cell) -> bool:
    """Whether interleaving pays, as it does for our one-step learners on a table."""
    learner = cell.example[0].agent.learner
    is_plain = not (parts_with("begin", learner) or hasattr(cell.agent, "planning_steps"))
    is_table = isinstance(learner.values, Table)
    return is_plain and is_table and not cell.budget.episodes and is_all_ours(cell)


def differs_only_in_streams(cell: Cell) -> bool:
    return is_all_ours(cell) and cell.seeded_arrays == _STREAMS.keys()


def streams_in(stack: Stack, seeds: Sequence[int]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The state of each of the first run's generators, and its value for each seed."""
    arrays = arrays_of(stack.first.interaction)
    for path, stream in _STREAMS.items():
        yield arrays[path], np.array([stream_seed(seed, stream) for seed in seeds], np.uint64)


def seeds_of(runs: Lineup) -> list[int]:
    return [seed for _, seeds in runs for seed in seeds]


def new_stack(
    first: Cell, runs: Lineup, adjust: Callable[[Interaction], Interaction] = lambda same: same
) -> Stack:
    """`first` stands for the family, whether or not it has any of the runs."""
    every_seed, is_cloned, row = seeds_of(runs), differs_only_in_streams(first), 0
    is_trusted = is_all_ours(first)  # Ours draw only into writable arrays.
    stack = Stack(member_of(adjust(first.example[0]), first), len(every_seed))
    for cell, seeds in runs:
        if not is_cloned:
            usual = None if is_trusted else cell.start(0)[0].agent
            for place, seed in enumerate(seeds, row):
                started = cell.start(seed)[0]
                if is_trusted or are_alike(usual, started.agent):
                    stack.put(place, member_of(adjust(started), first))
                else:  # It has drawn a field that a stack's copies share, and must be redone alone.
                    stack.across(stack.first.interaction.position)[place]["status"] = RAISED
        elif cell is not first:
            stack.put(slice(row, row + len(seeds)), member_of(adjust(cell.start(0)[0]), first))
        row += len(seeds)
    for state, values in streams_in(stack, every_seed) if is_cloned else ():
        stack.across(state)[:, 0] = values
    return stack
