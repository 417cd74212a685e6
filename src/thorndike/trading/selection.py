"""Choosing one symbol's rows and columns from a price table."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from thorndike.errors import InputError, suggestion
from thorndike.files.table import key_of
from thorndike.trading.headings import CLOSES, field_of
from thorndike.trading.layout import Column, Layout, is_number

_BAR = ("open", "high", "low", "close", "volume")


def of_symbol(layout: Layout, symbol: str | None) -> tuple[Layout, str | None]:
    """The part of `layout` for one symbol, whether symbols go by columns or by rows."""
    table, columns = layout.table, layout.columns
    if symbols := [column.symbol for column in columns if column.symbol]:
        chosen = _chosen(table.source, symbols, symbol)
        return replace(layout, columns=[c for c in columns if c.symbol in (chosen, "")]), chosen
    named = [c for c in columns if field_of(c.heading) == "symbol" and not _is_price(layout, c)]
    if not named:
        return layout, None
    column = min(named, key=lambda c: key_of(c.heading) not in ("symbol", "ticker"))
    codes, spellings = pd.factorize(table.columns[column.key])
    names = np.array([spelling.strip() for spelling in spellings], object)
    if not (symbols := [name for name in names if name not in ("", column.heading)]):
        return layout, None
    chosen = _chosen(table.source, symbols, symbol)
    kept = (names == chosen)[codes] | (len(set(symbols)) == 1)
    cells = {key: cells[kept] for key, cells in table.columns.items()}
    table = replace(table, columns=cells, lines=table.lines[kept])
    return replace(layout, table=table, dates=layout.dates[kept]), chosen


def _is_price(layout: Layout, column: Column) -> bool:
    """Under a heading such as Stock, numbers are prices unless another column is."""
    has_close = any(field_of(other.heading) in CLOSES for other in layout.columns)
    return not has_close and _has_numbers(layout, column)


def _chosen(source: str, symbols: Iterable[str], wanted: str | None) -> str:
    known = list(dict.fromkeys(symbols))
    if wanted is None and len(known) == 1:
        return known[0]
    listed = ", ".join(known[:20]) + ", ..." * (len(known) > 20)
    if wanted is None:
        raise InputError(f"{source} holds several symbols: {listed}. Choose one with --symbol.")
    wanted = str(wanted).strip()
    for spelled in (str, str.casefold, lambda name: name.casefold().partition(".")[0]):
        matches = [name for name in known if spelled(name) in (wanted, wanted.casefold())]
        if len(matches) == 1:
            return matches[0]
    raise InputError(
        f"{source} has no symbol {wanted!r}.{suggestion(wanted, known)} "
        f"Give --symbol one of: {listed}."
    )


def fields_of(layout: Layout, symbol: str | None, wanted: str | None) -> dict[str, Column]:
    """The column to use as "chosen", and any that hold the rest of a bar."""
    source, columns = layout.table.source, layout.columns
    fields = {}
    for column in reversed(columns):
        if field := field_of(column.heading):
            fields[field] = column
    if not any(column.heading for column in columns):
        fields = _unheaded(layout)
    elif not any(field in fields and str(fields[field]) != "C" for field in CLOSES):
        fields = {}  # The headings are symbols.
    if wanted is not None:
        return fields | {"chosen": _column_named(layout, str(wanted))}
    for field in CLOSES:
        if field in fields and _has_numbers(layout, fields[field]):
            same = [c for c in columns if c.heading and c.heading == fields[field].heading]
            if len(same) > 1:
                raise InputError(
                    f"{source} has {len(same)} columns headed {same[0].heading}. "
                    f"Choose one by its position, as in --column {same[0].key}."
                )
            return fields | {"chosen": fields[field]}
    priced = [column for column in columns if _has_numbers(layout, column)]
    headings = [column.heading for column in priced]
    if not priced:
        raise InputError(f"{source} has no column of prices beside its dates. Add one.")
    if len(priced) == 1 and not (symbol and len(columns) > 1 and not priced[0].symbol):
        return {"chosen": priced[0]}
    if not all(headings) or any(len(h) > 2 and field_of(h) for h in headings):
        raise InputError(
            f"{source} has no column that is clearly the close. Name one with --column, by its "
            f"heading or position: {', '.join(map(str, priced[:20]))}."
        )
    return {"chosen": priced[headings.index(_chosen(source, headings, symbol))]}


def _column_named(layout: Layout, wanted: str) -> Column:
    for spelled in (str.strip, key_of):
        for column in layout.columns:
            if spelled(wanted) in (spelled(column.heading) or None, column.key):
                return column
    known = [str(column) for column in layout.columns]
    raise InputError(
        f"{layout.table.source} has no column {wanted!r}.{suggestion(wanted, known)} "
        f"Give --column one of: {', '.join(known[:20])}."
    )


def _has_numbers(layout: Layout, column: Column) -> bool:
    return any(map(is_number, pd.unique(layout.table.columns[column.key])))


def _unheaded(layout: Layout) -> dict[str, Column]:
    """Without a header, go by shape: a bar's high and low enclose the open and close."""
    columns = [column for column in layout.columns if _has_numbers(layout, column)][: len(_BAR)]
    if len(columns) < 4:
        return {}
    first, high, low, last = layout.table.numbers(*(column.key for column in columns))[:4]
    is_enclosed = (low <= np.minimum(first, last)) & (np.maximum(first, last) <= high)
    return dict(zip(_BAR, columns, strict=False)) if is_enclosed.mean() > 0.9 else {}
