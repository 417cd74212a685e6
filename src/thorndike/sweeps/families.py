"""Which settings can share a batch: those whose agents differ in their floats and tables alone."""

import dataclasses
from collections.abc import Hashable

import numpy as np

from thorndike.engine.compile import type_of
from thorndike.engine.stacking import view_of
from thorndike.engine.tree import walk
from thorndike.sweeps.cell import Cell
from thorndike.sweeps.stacked import member_of, why_not_read, why_not_stacked


@dataclasses.dataclass(frozen=True)
class _Shared:
    view: Hashable
    array: np.ndarray = dataclasses.field(compare=False)  # Held, so that no other gets its address.


def family_of(cell: Cell) -> Hashable:
    """The same for cells that can be laid out, advanced and read alike."""
    if why_not_read(cell) or why_not_stacked(cell):
        return object()
    member, numbers = member_of(cell.example[0], cell), dict[int, int]()

    def form_of(field: object) -> Hashable:
        if not isinstance(field, np.ndarray):
            return field
        if field.flags.writeable:
            return numbers.setdefault(id(field), len(numbers)), field.shape
        return _Shared(view_of(field), field)

    blank = member._replace(floats=np.zeros_like(member.floats)).own()
    fields = tuple(form_of(field) for _, field in walk(blank) if not isinstance(field, tuple))
    reading = id(cell.problem), cell.agent.criterion(), cell.budget, cell.points, cell.plays
    return reading, type(cell.agent), type_of(member), fields, frozenset(cell.seeded_arrays or ())


def lone_family_of(cell: Cell) -> Hashable:
    """For cells whose runs go one by one. Those of a family are likely to take about as long."""
    options = tuple(repr(each) for each in vars(cell.agent).values() if not isinstance(each, float))
    return id(cell.problem), cell.budget, cell.points, type(cell.agent), options
