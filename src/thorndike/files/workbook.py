"""The cells of an xlsx workbook.

Not through pandas, which pads to the furthest cell first, and takes a 1 under a TRUE for TRUE.
"""

import io
import re
import warnings
import zipfile
from typing import Any

import numpy as np

from thorndike.errors import InputError
from thorndike.files.archive import unpacked_size
from thorndike.files.limits import CellBudget, require_at_most, require_small_workbook

Sheet = tuple[str, np.ndarray, np.ndarray]
"""What to call it, the text of its rows that have any, and their numbers."""

# A script that writes formulas leaves their values empty or 0, and sets this.
_NEVER_CALCULATED = re.compile(rb'fullCalcOnLoad="(1|true)"')
_MOST_ROWS = 2**20  # As in Excel.


def read_workbook(data: bytes, source: str) -> list[Sheet]:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # About styles that it drops.
            return _sheets(io.BytesIO(data), len(data), source)
    except InputError, MemoryError:
        raise
    except Exception as error:  # Damaged bytes surface as a dozen kinds of error.
        raise InputError(
            f"{source} is not a readable workbook. Save it again as xlsx or CSV, with no password."
        ) from error


def _sheets(file: io.BytesIO, packed_size: int, source: str) -> list[Sheet]:
    import openpyxl  # Slow to import.

    with zipfile.ZipFile(file) as archive:
        require_small_workbook(size := unpacked_size(archive), packed_size, source)
        has_values = not _NEVER_CALCULATED.search(archive.read("xl/workbook.xml"))
    book = openpyxl.load_workbook(file, read_only=True, data_only=has_values, keep_links=False)
    budget, is_alone = CellBudget(size, source), len(book.worksheets) == 1
    return [
        _sheet(sheet, source if is_alone else f"{source}, sheet {sheet.title}", budget)
        for sheet in book.worksheets
    ]


def _sheet(sheet: Any, name: str, budget: CellBudget) -> Sheet:
    sheet.reset_dimensions()  # Some programs declare them wrongly.
    rows = {}
    for line, cells in enumerate(sheet.rows, 1):
        require_at_most(line, _MOST_ROWS, "rows", name)
        budget.spend(len(cells) or 1)
        row = [_text_of(cell, name) for cell in cells]
        while row and not row[-1]:
            row.pop()
        if row:
            rows[line] = row
    width = max(map(len, rows.values()), default=0)
    budget.spend(sum(width - len(row) for row in rows.values()))
    text = np.full((len(rows), width), "", object)
    for padded, row in zip(text, rows.values(), strict=True):
        padded[: len(row)] = row
    return name, text, np.array(list(rows), int)


def _text_of(cell: Any, sheet: str) -> str:
    if cell.data_type == "f":
        raise InputError(
            f"{sheet}: the formula in {cell.coordinate} has never been calculated. "
            "Open the workbook in a spreadsheet program and save it."
        )
    if isinstance(value := cell.value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
