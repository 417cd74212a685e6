"""The one table reader: named columns, under whatever title, spelling and number style."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from thorndike.errors import InputError, suggestion
from thorndike.files.atomic import PathLike
from thorndike.files.cells import Cells, read_sheets, text_of
from thorndike.files.numbers import DECIMAL_MARKS, parse_number
from thorndike.files.writer import unescape

Spellings = Mapping[str, Sequence[str]]
"""Each wanted column's name, and other headings that mean it."""

MOST_TITLE_ROWS = 50
_LONGEST_HEADING = 200
_YES = {"1", "1.0", "true", "t", "yes", "y", "x", "wahr", "vrai", "verdadero"}
_NO = {"", "0", "0.0", "false", "f", "no", "n", "falsch", "faux", "falso"}
_NO_LABEL = {"", "#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!"}
_INTEGER = re.compile(r"(0|-?[1-9]\d{0,17})(\.(?!000$)0+)?")  # 1.000 may be a thousand.


@dataclass(frozen=True)
class Table:
    source: str
    columns: dict[str, np.ndarray]
    """Text, under the wanted name where there is one, else under its own heading."""
    lines: np.ndarray
    marks: Sequence[str] = field(default=DECIMAL_MARKS)
    """The decimal marks that the kind of file allows."""

    def place(self, row: int) -> str:
        return f"{self.source}, line {self.lines[row]}"

    def require(self, *names: str) -> None:
        for name in names:
            if name not in self.columns:
                raise InputError(
                    f"{self.source} has no column {name!r}.{suggestion(name, self.columns)} "
                    f"It needs {', '.join(names)}, and has {', '.join(self.columns)}."
                )

    def rows_with(self, name: str) -> Table:
        """Without the rows in which this column is empty."""
        kept = np.array([bool(cell.strip()) for cell in self.columns[name]], bool)
        columns = {heading: column[kept] for heading, column in self.columns.items()}
        return Table(self.source, columns, self.lines[kept], self.marks)

    def labels(self, *names: str) -> tuple[list[np.ndarray], list[Any]]:
        """Codes for each of these columns into one list of labels, in order of first appearance.

        The labels are integers if all are written so, and else text.
        """
        codes, spellings = pd.factorize(np.concatenate([self.columns[name] for name in names]))
        cleaned = np.array([_label(text.strip()) for text in spellings], object)
        merged, labels = pd.factorize(cleaned)
        codes = merged[codes]
        for code in (code for code, label in enumerate(labels) if label in _NO_LABEL):
            column, row = divmod(int(np.argmax(codes == code)), len(self.lines))
            raise InputError(
                f"{self.place(row)}: {names[column]} is {labels[code] or 'missing'}. "
                "Fill it in, or remove the row."
            )
        if all(map(_INTEGER.fullmatch, labels)):
            merged, labels = pd.factorize(np.array([int(t.partition(".")[0]) for t in labels]))
            codes = merged[codes]
        return np.split(codes, len(names)), labels.tolist()

    def numbers(self, *names: str) -> list[np.ndarray]:
        """These columns as floats, with NaN for what is no number. They share one decimal mark."""
        text = np.concatenate([self.columns[name] for name in names])
        codes, spellings = pd.factorize(text)
        readings = {mark: _read(spellings, mark) for mark in self.marks}
        only = [
            np.isnan(readings[other]) & ~np.isnan(readings[mark])
            for mark, other in permutations(self.marks, 2)
        ]
        if only and all(some.any() for some in only):
            one, other = (int(np.argmax(some)) for some in only)
            row = int(np.argmax(codes == max(one, other))) % len(self.lines)
            raise InputError(
                f"{self.place(row)}: {spellings[one]!r} and {spellings[other]!r} have different "
                "decimal marks. Use one throughout."
            )
        unread = {mark: np.isnan(numbers)[codes].sum() for mark, numbers in readings.items()}
        fitting = [readings[mark] for mark in self.marks if unread[mark] == min(unread.values())]
        differs = np.abs(fitting[0] - fitting[-1]) > 0
        if differs.any():
            spelling = int(np.argmax(differs))
            row = int(np.argmax(codes == spelling)) % len(self.lines)
            raise InputError(
                f"{self.place(row)}: {spellings[spelling]!r} could be {fitting[0][spelling]:g} or "
                f"{fitting[-1][spelling]:g}. Drop the thousands separator, or add a decimal digit."
            )
        return np.split(fitting[0][codes], len(names))

    def flags(self, name: str) -> np.ndarray:
        codes, spellings = pd.factorize(self.columns[name])
        words = [text.strip().lower().replace(",", ".") for text in spellings]
        for code, word in enumerate(words):
            if word not in _YES | _NO:
                place = self.place(int(np.argmax(codes == code)))
                raise InputError(f"{place}: {name} is {spellings[code]!r}. Write true or false.")
        flags: np.ndarray = np.array([word in _YES for word in words], bool)[codes]
        return flags


def _label(text: str) -> str:
    """Full-width digits are digits, but m² is not m2."""
    return unicodedata.normalize("NFKC" if text.isdecimal() else "NFC", unescape(text))


def _read(spellings: np.ndarray, mark: str) -> np.ndarray:
    joined = "".join(spellings)
    if (
        mark == ","
        and "," not in joined
        and not re.search(r"[1-9]\d{0,2}\.\d{3}(?!\d)", " ".join(spellings))
    ):
        return _read(spellings, ".")  # Nothing could read otherwise.
    try:
        if "_" in joined or (mark == "," and "." in joined):
            raise ValueError
        plain = spellings if mark == "." else [text.replace(",", ".") for text in spellings]
        numbers = np.array(plain, float)
    except ValueError:
        numbers = np.array([parse_number(text, mark) for text in spellings], float)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def read_table(source: PathLike | pd.DataFrame | list[Cells], wanted: Spellings) -> Table:
    """The table whose header row names the most of the `wanted` columns."""
    meanings = _meanings(wanted)
    sheets = sheets_of(source)
    headers = [
        (count, sheet, number)
        for sheet in sheets
        for number, count in enumerate(headings_by_row(sheet, wanted))
    ]
    found, cells, header = max(headers, key=lambda candidate: candidate[0])
    if not found:
        raise InputError(
            f"{cells.source} has no header row. Add one that names {', '.join(wanted)}."
        )
    for rival in [sheet for count, sheet, _ in headers if count == found and sheet is not cells]:
        raise InputError(f"Both {cells.source} and {rival.source} hold such a table. Keep one.")
    return _table(cells, header, meanings)


def sheets_of(source: PathLike | pd.DataFrame | list[Cells]) -> list[Cells]:
    if isinstance(source, pd.DataFrame):
        return [_cells_of(source)]
    return source if isinstance(source, list) else read_sheets(source)


def headings_by_row(sheet: Cells, wanted: Spellings) -> list[int]:
    """For each row that could be the header, how many of the `wanted` columns it names."""
    meanings = _meanings(wanted)
    return [
        len({meanings[key] for key in map(key_of, set(row)) if key in meanings})
        for row in sheet.text[:MOST_TITLE_ROWS]
    ]


def _meanings(wanted: Spellings) -> dict[str, str]:
    return {key_of(other): name for name, others in wanted.items() for other in (name, *others)}


def key_of(heading: str) -> str:
    """A heading without its case, spaces, punctuation and unit in brackets."""
    return re.sub(r"\(.*\)|\[.*\]|[\W_]", "", heading[:_LONGEST_HEADING]).casefold()


def _cells_of(frame: pd.DataFrame) -> Cells:
    if levels := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(levels)
    text = np.vstack([np.array([[str(name) for name in frame.columns]], object), text_of(frame)])
    return Cells("The data frame", text, np.arange(len(text)), "cells")


def _table(cells: Cells, header: int, meanings: Mapping[str, str]) -> Table:
    headings = [heading.strip() for heading in cells.text[header]]
    body, lines = cells.text[header + 1 :], cells.lines[header + 1 :]
    last = max(position for position, heading in enumerate(headings) if heading)
    is_data = body[:, last] != cells.text[header, last]  # Pasted files repeat their header.
    is_data[~is_data] = (body[~is_data] != cells.text[header]).any(axis=1)
    if not is_data.all():
        body, lines = body[is_data], lines[is_data]
    if not len(body):
        raise InputError(f"{cells.source} has a header but no rows.")
    if cells.separator == ",":
        for row in np.flatnonzero((body[:, last + 1 :] != "").any(axis=1))[:1]:
            raise InputError(
                f"{cells.source}, line {lines[row]} has more cells than the header. "
                "Put quotes around any cell that holds a comma."
            )
    columns: dict[str, np.ndarray] = {}
    for position, heading in enumerate(headings):
        name = meanings.get(key_of(heading), heading)
        if name in columns and key_of(heading) in meanings:
            raise InputError(f"{cells.source} has two columns for {name}. Rename or remove one.")
        if heading:
            columns.setdefault(name, body[:, position])
    return Table(cells.source, columns, lines, _marks(cells, body))


def _marks(cells: Cells, body: np.ndarray) -> Sequence[str]:
    """Where commas part the cells, or cells hold true numbers, 1.234 is no thousand."""
    if cells.separator in (",", "cells") and not any(map(_has_decimal_comma, body.T)):
        return DECIMAL_MARKS[:1]
    return DECIMAL_MARKS


def _has_decimal_comma(column: np.ndarray) -> bool:
    return "," in "".join(column) and any(
        "," in cell and parse_number(cell, ",") is not None for cell in set(column)
    )
