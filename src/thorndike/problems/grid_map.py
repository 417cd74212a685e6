"""Grids as people write them: numbers in a table, or letters in an ASCII map."""

import os
import re
from itertools import dropwhile
from pathlib import Path
from typing import Any

import numpy as np

from thorndike.errors import InputError

EMPTY, WALL, START, GOAL, HOLE, QUICKSAND, CLIFF = range(7)
LETTERS = ".#SGHQC"
MOST_CELLS = 10**8
_KINDS = {letter: kind for kind, letter in enumerate(LETTERS)} | {"F": EMPTY, "W": WALL, "X": WALL}
_KINDS |= {str(kind): kind for kind in (EMPTY, WALL, START, GOAL, QUICKSAND)}
_LEGEND = (
    "Use 0 or . or F for empty, 1 or # for a wall, 2 or S for the start, 3 or G for the goal, "
    "5 or Q for quicksand, H for a hole and C for a cliff."
)
_OR_MODEL = (
    " A model needs the headings state, action, next_state, probability, and reward or cost."
)
_UNKNOWN = 255
_KIND_BY_CODE = np.full(256, _UNKNOWN, np.uint8)
for _symbol, _kind in _KINDS.items():
    _KIND_BY_CODE[[ord(_symbol), ord(_symbol.lower())]] = _kind

Row = tuple[int, str | list[str]]
"""A line number and its cells."""


def cells_of(layout: Any) -> tuple[np.ndarray, str]:
    """The kind of each cell, and a name for the grid."""
    if isinstance(layout, os.PathLike) or (isinstance(layout, str) and not _is_drawing(layout)):
        from thorndike.files.cells import read_sheets  # Slow: imports pandas.

        return cells_of(read_sheets(layout)[0])[0], Path(layout).name
    if hasattr(layout, "lines"):
        read = zip(layout.lines.tolist(), layout.text.tolist(), strict=True)
        return _checked(list(read), layout.source), "grid"
    if isinstance(layout, str):
        drawn = [row.split(",") for row in layout.splitlines()]
        return _checked(list(enumerate(drawn, 1)), "The map"), "grid"
    if hasattr(layout, "to_numpy"):  # A data frame would yield its headings.
        layout = layout.to_numpy()
    try:
        rows = [(line, _cells_in(row)) for line, row in enumerate(layout, 1)]
    except TypeError:
        raise InputError(
            f"A grid is a file, an ASCII map or rows of cells, not {layout!r:.60}."
        ) from None
    return _checked(rows, "The grid"), "grid"


def _is_drawing(text: str) -> bool:
    return "\n" in text or not (_kinds_of(text) == _UNKNOWN).any()


def _cells_in(row: Any) -> str | list[str]:
    if isinstance(row, np.ndarray) and _are_digits(row):
        return (row + ord("0")).astype(np.uint8).tobytes().decode()
    if isinstance(row, str):
        return row
    return [cell.decode() if isinstance(cell, bytes) else str(cell) for cell in row]


def _are_digits(row: np.ndarray) -> bool:
    return row.dtype.kind in "iu" and row.ndim == 1 and bool(((row >= 0) & (row <= 9)).all())


def _trimmed(rows: list[Row]) -> list[Row]:
    """Without empty rows, empty margins, decimal zeros, and titles above the grid."""
    rows = [(line, _tidy(cells)) for line, cells in rows]
    rows = [(line, cells) for line, cells in rows if cells]
    rows = list(dropwhile(lambda row: _is_title(row[1], len(rows[-1][1])), rows))
    margin = min((next(i for i, cell in enumerate(cells) if cell) for _, cells in rows), default=0)
    return [(line, cells[margin:]) for line, cells in rows]


def _tidy(cells: str | list[str]) -> str | list[str]:
    if isinstance(cells, str):
        return cells
    tidy = {cell: _whole(cell.strip()) for cell in set(cells)}
    cells = [tidy[cell] for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    filled = [cell for cell in cells if cell]
    if len(filled) == 1:  # The whole row is in one cell, perhaps with spaces.
        words = filled[0].split()
        # In an ASCII map, spaces that stand for empty cells must not pass for separators.
        is_spaced = len(words) > 1 and ("  " not in filled[0] or words[0][0].isdigit())
        return _tidy(words) if is_spaced else filled[0]
    return cells


def _whole(cell: str) -> str:
    return cell[0] if re.fullmatch(r"\d([.,]0*)?([eE]\+0+)?", cell) else cell


def _is_title(cells: str | list[str], width: int) -> bool:
    """Mostly words. A row with a slip of the pen in it is not a title, but an error."""
    if len(cells) == width and ((_kinds_of(cells) != _UNKNOWN).any() or len(set(cells)) == 1):
        return False
    letters = [character for character in "".join(cells) if character.isalpha()]
    strange = sum(letter.upper() not in _KINDS for letter in letters)
    return strange >= 3 and strange > len(letters) / 3


def _kinds_of(cells: str | list[str]) -> np.ndarray:
    text = cells if isinstance(cells, str) else "".join(c if len(c) == 1 else "?" for c in cells)
    kinds: np.ndarray = _KIND_BY_CODE[np.frombuffer(text.encode("ascii", "replace"), np.uint8)]
    return kinds


def _checked(rows: list[Row], source: str) -> np.ndarray:
    if sum(len(cells) for _, cells in rows) > MOST_CELLS:
        raise InputError(f"{source} has over {MOST_CELLS:,} cells, the most that a grid may have.")
    rows, kinds = _trimmed(rows), []
    if not rows:
        raise InputError(f"{source} has no cells of a grid. {_LEGEND}{_OR_MODEL}")
    for line, cells in rows:
        kinds.append(_kinds_of(cells))
        for column in np.flatnonzero(kinds[-1] == _UNKNOWN)[:1]:
            raise InputError(
                f"{source}, line {line}, column {column + 1}: {cells[column]!r:.40} is no cell. "
                f"{_LEGEND}{_OR_MODEL * (len(cells[column]) > 1)}"
            )
        if len(cells) != len(rows[0][1]):
            raise InputError(
                f"{source}, line {line} has {len(cells)} cells, but line {rows[0][0]} has "
                f"{len(rows[0][1])}. Make all rows as long."
            )
    grid = np.array(kinds)
    if list(rows[0][1]) in (list("012"), list("0123")) and (grid[1:] == START).any():
        raise InputError(
            f"{source}, line {rows[0][0]} looks like column numbers. "
            "Remove it, or write the grid in letters."
        )
    for kind, name in ((START, "start"), (GOAL, "goal")):
        if not (grid == kind).any():
            raise InputError(f"{source} has no {name}. Mark one with {kind} or {LETTERS[kind]}.")
    return grid
