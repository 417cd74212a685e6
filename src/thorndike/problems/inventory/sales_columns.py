"""Which columns of a file of sales hold the dates, the units and the items."""

import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from thorndike.errors import InputError, suggestion
from thorndike.files.table import Table, key_of

ALL = "all"
"""The item that stands for every row."""

# Exports often have several of a kind, such as units and takings, so the first found is used.
_DATES = ["date", "order date", "sale date", "sales date", "invoice date", "transaction date"]
_DATES += ["sold on", "sold at", "date sold"]
_DATES += ["timestamp", "datetime", "datum", "fecha", "day", "week", "month", "period", "time"]
_QUANTITIES = ["quantity", "qty", "units", "units sold", "quantity sold", "qty sold", "demand"]
_QUANTITIES += ["order quantity", "quantity ordered", "menge", "cantidad", "sold", "sales"]
HEADINGS = *_DATES, *_QUANTITIES, "item"
_ITEM = re.compile(
    r"(item|sku|produ[ck]t|article|artikel|part|material)(s|id|no|number|code|name)?"
    r"|stock(id|no|number|code)|(item|product)?(description|title)|name|upc|ean|asin"
)
_NO_ITEM = re.compile(
    r"(order|invoice|receipt|transaction|customer)(id|no|number|name)?|(unit)?(price|cost)"
    r"|amount|total|revenue|discount|tax|stock|year|weekday|notes?|comments?"
)
_DATE = re.compile(
    r"\s*(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}"
    r"|\d\d?[- ][A-Za-z]{3,9}[- ](\d\d){1,2}|[A-Za-z]{3,9} \d\d?,? \d{4})([ T].*)?"
)


def date_column(table: Table) -> str | None:
    """By its heading, or else the first whose cells are mostly written as dates."""
    for name in _DATES:
        if name in table.columns:
            return name
    for name, text in table.columns.items():
        if np.mean([bool(_DATE.fullmatch(cell)) for cell in text[:100]]) > 0.5:
            return name
    return None


def select(table: Table, item: Any) -> tuple[str, np.ndarray]:
    """The column of units, and the item's rows. Items may have a column each, or rows."""
    every, dates = np.ones(len(table.lines), bool), date_column(table)
    quantity = next((name for name in _QUANTITIES if name in table.columns), None)
    others = [name for name in table.columns if name not in (*_DATES, dates)]
    own = next((name for name in others if item is not None and _plain(name) == _plain(item)), None)
    if quantity is None:
        if own:
            return own, every
        remedy = (
            f"Rename the column of units sold, or choose it with item=NAME from: {_listed(others)}."
            if others
            else "Add one, with the units sold."
        )
        raise InputError(f"{table.source} has no column 'quantity'. {remedy}")
    named = [name for name in others if _ITEM.fullmatch(key_of(name))]
    unknown = [
        name
        for name in others
        if name not in (*named, *_QUANTITIES) and not _NO_ITEM.fullmatch(key_of(name))
    ]
    if item is None:
        _require_one_item(table, named, unknown)
        return quantity, every
    known: list[Any] = []
    for column in named + unknown:
        codes, names = _labels(table, column, is_complete=column in named)
        if (matches := np.array([_plain(name) == _plain(item) for name in names])).any():
            return quantity, matches[codes]
        known += names if column in named or not named else []
    if own or item == ALL:
        return own or quantity, every
    raise InputError(
        f"{table.source} has no item {item!r}.{suggestion(item, known[:10_000])} "
        + (f"It has {_listed(known)}." if known else "Leave item out.")
    )


def _require_one_item(table: Table, named: list[str], unknown: list[str]) -> None:
    """Items that are added up by mistake give a sound policy for a demand that nobody has."""
    for column in named or unknown:
        names = _labels(table, column, is_complete=column in named)[1]
        if len(set(map(_plain, names))) > 1 and (named or _may_name_items(table, column)):
            kind = "items" if named else f"values of {column!r}, which may be items"
            raise InputError(
                f"{table.source} has {len(names):,} {kind}: {_listed(names)}. "
                f"Choose one with item=NAME, or count every row with item={ALL}."
            )


def _may_name_items(table: Table, column: str) -> bool:
    """Words may. Whole numbers may too, if a date has several rows."""
    cells = [cell for cell in map(str.strip, pd.unique(table.columns[column])) if cell]
    if any(letter.isalpha() for cell in cells for letter in cell):
        return True
    dates = date_column(table)
    is_repeated = dates and len(pd.unique(table.columns[dates])) < len(table.lines)
    return bool(is_repeated) and all(cell.replace("-", "").isdecimal() for cell in cells)


def _labels(table: Table, column: str, is_complete: bool) -> tuple[np.ndarray, list[Any]]:
    """Only a column that is known to name items must have no gaps."""
    if is_complete:
        (codes,), names = table.labels(column)
        return codes, names
    codes, spellings = pd.factorize(table.columns[column])
    return codes, spellings.tolist()


def _plain(name: Any) -> str:
    """An item's name, without what differs between two typings of it."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split()).rstrip(".")


def _listed(names: list[Any]) -> str:
    return ", ".join(map(repr, names[:10])) + ", ..." * (len(names) > 10)
