"""The one table writer. Text stays text in a spreadsheet, and reads back as it was."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from thorndike.files.atomic import PathLike, atomic_file

_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def write_table(path: PathLike, columns: Mapping[str, Iterable[Any]]) -> None:
    """A CSV file. None and NaN are written as empty cells."""
    cells = [_cells(column) for column in columns.values()]
    with atomic_file(path) as file:
        text = io.TextIOWrapper(file, "utf-8", newline="")
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(map(_cell, columns))
        writer.writerows(zip(*cells, strict=True))
        text.detach()


def _cells(column: Iterable[Any]) -> Iterable[Any]:
    return map(_cell, column.tolist() if isinstance(column, np.ndarray) else column)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return "'" + value if _FORMULA.match(value) else value
    return None if value != value else value


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
