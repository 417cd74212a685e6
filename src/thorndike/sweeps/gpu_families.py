"""Which settings can go on a GPU, and which can share a kernel there."""

from collections.abc import Hashable

import numpy as np

from thorndike.agents.count_model import CountModel
from thorndike.engine.compile import type_of
from thorndike.engine.tree import walk
from thorndike.errors import InputError
from thorndike.sweeps.cell import Cell
from thorndike.sweeps.gpu_memory import view_of
from thorndike.sweeps.padding import can_pad
from thorndike.sweeps.stacked import (
    differs_only_in_streams,
    member_of,
    parts_with,
    why_not_read,
    why_not_stacked,
)

_PORTABLE = tuple, np.ndarray, int, float, complex, np.number, np.bool_, type(None)


def family_of(cell: Cell) -> Hashable:
    """The same for cells that are read alike, and whose parts differ in their numbers alone."""
    if why := why_not_read(cell) or why_not_stacked(cell) or _why_not_portable(cell):
        raise InputError(
            f"{type(cell.agent).__name__} cannot run on a GPU here: {why}. Use the device cpu, "
            "or an agent such as q-learning on a finite, compiled problem."
        )
    member, numbers = member_of(cell.example[0], cell), dict[int, int]()
    arrays = tuple(
        (numbers.setdefault(id(field), len(numbers)), field.shape)
        if field.flags.writeable
        else view_of(field)
        for _, field in walk(member)
        if isinstance(field, np.ndarray)
    )
    reading = id(cell.problem), cell.agent.criterion(), cell.budget, cell.points, cell.plays
    return reading, type_of(member), arrays, can_pad(cell), differs_only_in_streams(cell)


def _why_not_portable(cell: Cell) -> str:
    for piece in parts_with("needs_service", cell.example[0]):
        if not isinstance(piece, CountModel):
            return f"its {type(piece).__name__} needs Python on the way"
    for path, field in walk(cell.example[0]):
        if not isinstance(field, _PORTABLE):
            return f"{path} is a {type(field).__name__}, and only numbers and arrays can go there"
    return ""
