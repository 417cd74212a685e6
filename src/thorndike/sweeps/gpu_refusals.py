"""Which settings can go on a GPU."""

import numpy as np

from thorndike.agents.count_model import CountModel
from thorndike.engine.tree import walk
from thorndike.errors import InputError
from thorndike.sweeps.cell import Cell
from thorndike.sweeps.stacked import parts_with, why_not_read, why_not_stacked

_PORTABLE = tuple, np.ndarray, int, float, complex, np.number, np.bool_, type(None)


def require_portable(cell: Cell) -> None:
    if why := why_not_read(cell) or why_not_stacked(cell) or _why_not_portable(cell):
        raise InputError(
            f"{type(cell.agent).__name__} cannot run on a GPU here: {why}. Use the device cpu, "
            "or an agent such as q-learning on a finite, compiled problem."
        )


def _why_not_portable(cell: Cell) -> str:
    for piece in parts_with("needs_service", cell.example[0]):
        if not isinstance(piece, CountModel):
            return f"its {type(piece).__name__} needs Python on the way"
    for path, field in walk(cell.example[0]):
        if not isinstance(field, _PORTABLE):
            return f"{path} is a {type(field).__name__}, and only numbers and arrays can go there"
    return ""
