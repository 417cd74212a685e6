"""Choosing one symbol's rows and columns from a price table."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from thorndike.errors import InputError, suggestion
from thorndike.files.table import key_of
from thorndike.trading.headings import CLOSES, field_of, is_vague
from thorndike.trading.layout import Column, Layout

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
    rows = layout.rows_by(column)
    if not (symbols := [name for name in rows if name not in ("", column.heading)]):
        return layout, None
    chosen = _chosen(table.source, symbols, symbol)
    kept = rows[chosen] if len(symbols) > 1 else slice(None)
    cells = {key: cells[kept] for key, cells in table.columns.items()}
    table = replace(table, columns=cells, lines=table.lines[kept])
    return replace(layout, table=table, dates=layout.dates[kept]), chosen


def _is_price(layout: Layout, column: Column) -> bool:
    """Under a heading such as Stock, numbers are prices unless another column is."""
    has_close = any(field_of(other.heading) in CLOSES for other in layout.columns)
    return not has_close and layout.has_numbers(column)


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
    fields: dict[str, Column] = {}
    for column in sorted(columns, key=lambda column: is_vague(column.heading)):
        if field := field_of(column.heading):
            fields.setdefault(field, column)
    others = {c.heading.casefold() for c in columns if not field_of(c.heading)}
    if not any(column.heading for column in columns):
        fields = _unheaded(layout)
    elif symbol and str(symbol).strip().casefold() in others:
        fields = {}  # Another symbol may be spelled like a close, as NAV is.
    elif not any(field in fields and str(fields[field]) != "C" for field in CLOSES):
        fields = {}  # The headings are symbols.
    if wanted is not None:
        return fields | {"chosen": _column_named(layout, str(wanted))}
    for field in CLOSES:
        if field in fields and layout.has_numbers(fields[field]):
            if is_vague(fields[field].heading) and _may_be_turnover(layout, fields):
                raise _no_close(source, list(filter(layout.has_numbers, columns)))
            same = [c for c in columns if c.heading and c.heading == fields[field].heading]
            if len(same) > 1:
                raise InputError(
                    f"{source} has {len(same)} columns headed {same[0].heading}. "
                    f"Choose one by its position, as in --column {same[0].key}."
                )
            return fields | {"chosen": fields[field]}
    return {"chosen": _series_column(layout, symbol)}


def _may_be_turnover(layout: Layout, fields: dict[str, Column]) -> bool:
    if not {"price", "high", "low"} <= fields.keys():
        unknown = (c for c in layout.columns if c.heading and not field_of(c.heading))
        rivals = (layout.table.numbers(c.key)[0] for c in unknown if layout.has_numbers(c))
        return any(np.nanmin(numbers) > 0 for numbers in rivals)
    value, high, low = layout.table.numbers(*(fields[n].key for n in ("price", "high", "low")))
    return bool(((value < low) | (value > high)).mean() > 0.5)


def _series_column(layout: Layout, symbol: str | None) -> Column:
    """Where no heading names a close, each column of numbers is a series, headed by its symbol."""
    source, priced = layout.table.source, list(filter(layout.has_numbers, layout.columns))
    priced = [column for column in priced if column.heading] or priced
    if not priced:
        raise InputError(f"{source} has no column of prices beside its dates. Add one.")
    headings = [column.heading for column in priced]
    is_bar = np.mean([len(h) > 2 and bool(field_of(h)) for h in headings]) > 0.5
    if not is_bar and len(priced) == 1 and not (symbol and len(layout.columns) > 1):
        return priced[0]
    has_symbols = any(c.symbol or field_of(c.heading) == "symbol" for c in layout.columns)
    if not all(headings) or ((is_bar or has_symbols) and symbol not in headings):
        raise _no_close(source, priced)
    return priced[headings.index(_chosen(source, headings, symbol))]


def _no_close(source: str, priced: list[Column]) -> InputError:
    return InputError(
        f"{source} has no column that is clearly the close. Name one with --column, by its "
        f"heading or position: {', '.join(map(str, priced[:20]))}."
    )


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


def _unheaded(layout: Layout) -> dict[str, Column]:
    """Without a header, go by shape: a bar's high and low enclose the open and close."""
    columns = [column for column in layout.columns if layout.has_numbers(column)][: len(_BAR)]
    if len(columns) < 4:
        return {}
    first, high, low, last = layout.table.numbers(*(column.key for column in columns))[:4]
    is_enclosed = (low <= np.minimum(first, last)) & (np.maximum(first, last) <= high)
    return dict(zip(_BAR, columns, strict=False)) if is_enclosed.mean() > 0.9 else {}
