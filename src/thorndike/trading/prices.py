"""Prices as people download them."""

import contextlib
import os
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from thorndike.engine.settings import Settings, flag, one_of, option, with_options
from thorndike.errors import InputError
from thorndike.files.cells import Cells, read_sheets, text_of
from thorndike.files.dates import ORDERS, read_dates
from thorndike.files.numbers import DECIMAL_MARKS
from thorndike.trading.layout import Column, Layout, find_layout
from thorndike.trading.periods import instants, stamp
from thorndike.trading.selection import fields_of, of_symbol

_LARGEST_PRICE = 1e150
_LISTED_LINES = 10  # pandas copies `attrs` at every operation, so they must stay small.


def _text(name: str, value: Any) -> str | None:
    return None if value is None else str(value)


@dataclass(frozen=True, kw_only=True)
class Reading(Settings):
    """What settles a doubt about a price file."""

    is_internal = True

    column: str | None = option(None, "The price column: its heading, or position from 1.", _text)
    dates: str | None = option(None, "The order of day, month and year.", one_of(None, *ORDERS))
    decimal: str | None = option(None, "The decimal mark.", one_of(None, *DECIMAL_MARKS))
    duplicates: str = option(
        "stop", "Which of a date's differing prices to keep.", one_of("stop", "first", "last")
    )
    skip_non_positive: bool = option(False, "Skip prices of zero or less.", flag)


def read_prices(source: Any, symbol: str | None = None, **options: Any) -> pd.DataFrame:
    """One symbol's prices from a CSV file, a workbook or a data frame, oldest first.

    "close" is the adjusted close if there is one. Other columns of numbers come along. `attrs`
    says what was used and skipped. `options` are those of `Reading`.
    """
    return prices_in(find_layout(sheets_of(source)), symbol, with_options(Reading, **options))


def sheets_of(source: Any) -> list[Cells]:
    if isinstance(source, str | os.PathLike):
        return read_sheets(source)
    if isinstance(source, pd.Series):
        source = source.to_frame("close")
    if not isinstance(source, pd.DataFrame):
        raise InputError(
            f"Prices cannot be a {type(source).__name__}. Give a file, or a data frame or series "
            "with dates."
        )
    if source.empty:
        raise InputError("The data frame is empty. Check the symbol and the dates that it was for.")
    if isinstance(source.index, pd.PeriodIndex):
        source = source.to_timestamp()
    if source.index.nlevels > 1:  # As from pd.concat({"AAPL": ..., "IBM": ...}).
        levels = source.index.levels
        source = source.rename_axis(
            [n.name or ("symbol" if n.dtype.kind == "O" else None) for n in levels]
        )
    is_numbered = source.index.dtype.kind in "iu" and not source.index.name
    frame = source if is_numbered else source.reset_index(allow_duplicates=True)
    headings = text_of(frame.columns.to_frame(index=False)).T
    text = np.vstack([headings, text_of(frame)])
    return [Cells("The data frame", text, np.arange(len(text)) + 1 - len(headings), "cells")]


def prices_in(
    layout: Layout, symbol: str | None, reading: Reading, spares: bool = True
) -> pd.DataFrame:
    """With `spares`, columns that are not part of a bar come along too."""
    if reading.decimal:
        layout = replace(layout, table=replace(layout.table, marks=(reading.decimal,)))
    layout, found = of_symbol(layout, symbol)
    fields = fields_of(layout, None if found else symbol, reading.column)
    numbers = _numbers(layout, fields, layout.columns * spares)
    times, offsets = read_dates(layout.dates, layout.table.place, reading.dates)
    rows = _usable_rows(layout, times, numbers["close"], reading)
    dates = _index(times[rows], None if offsets is None else offsets[rows])
    kept = _one_for_each_date(layout, rows, dates, numbers["close"][rows], reading)
    prices = pd.DataFrame(
        {name: column[rows[kept]] for name, column in numbers.items()}, dates[kept]
    )
    skipped = np.delete(layout.table.lines, rows[kept])
    prices.attrs = {
        "source": layout.table.source,
        "symbol": found or symbol,
        "column": str(fields["chosen"]),
        "named_column": reading.column and _name(layout, fields["chosen"]),
        "date_column": str(layout.date_column),
        "skipped_lines": skipped[:_LISTED_LINES].tolist(),
        "skipped": len(skipped),
    }
    return prices


def _name(layout: Layout, column: Column) -> str:
    """What finds it in a later file: its heading, or its position if that does not."""
    headings = [other.heading for other in layout.columns]
    return column.heading if column.heading and headings.count(column.heading) == 1 else column.key


def _numbers(
    layout: Layout, fields: dict[str, Column], spares: list[Column]
) -> dict[str, np.ndarray]:
    fields = {name: column for name, column in fields.items() if name != "symbol"}
    table, chosen = layout.table, fields["chosen"]
    try:
        found = dict(zip(fields, table.numbers(*(c.key for c in fields.values())), strict=True))
    except InputError as error:
        raise InputError(f"{error} Or give the decimal mark: --decimal . or --decimal ,") from None
    numbers = {"close": found["chosen"]}
    with np.errstate(all="ignore"):
        is_adjusted = chosen == fields.get("adjusted") and "close" in found
        adjustment = found["chosen"] / found["close"] if is_adjusted else 1.0
        numbers |= {n: found[n] * adjustment for n in ("open", "high", "low") if n in found}
    if "volume" in found:
        numbers["volume"] = found["volume"]
    taken = [column for name, column in fields.items() if name != "price"]
    for column in spares:
        if column.heading and column not in taken:
            with contextlib.suppress(InputError):  # A doubt about a spare column stops nothing.
                numbers.setdefault(column.heading, table.numbers(chosen.key, column.key)[1])
    return {n: v for n, v in numbers.items() if n == "close" or not np.isnan(v).all()}


def _usable_rows(layout: Layout, times: np.ndarray, close: np.ndarray, reading: Reading) -> Any:
    place, is_dated, is_priced = layout.table.place, ~np.isnat(times), ~np.isnan(close)
    is_footer = np.cumsum(is_dated[::-1])[::-1] == 0
    for row in np.flatnonzero(is_priced & ~is_dated).tolist():
        if not is_footer[row] or layout.dates[row].strip()[:1].isdecimal():
            raise InputError(
                f"{place(row)}: {layout.dates[row]!r:.60} is not a date like the others. "
                "Correct it, or check --dates."
            )
    usable = is_dated & is_priced
    if not reading.skip_non_positive:
        for row in np.flatnonzero(usable & (close <= 0)).tolist():
            raise InputError(
                f"{place(row)}: the price is {close[row]:g}, and returns need positive prices. "
                "Correct it, or add --skip-non-positive."
            )
    usable &= close > 0
    is_absurd = (close > _LARGEST_PRICE) | (close < 1 / _LARGEST_PRICE)
    for row in np.flatnonzero(usable & is_absurd).tolist():
        raise InputError(f"{place(row)}: {close[row]:g} cannot be a price. Correct it.")
    if not usable.any():
        raise InputError(f"{layout.table.source} has no row with a date and a positive price.")
    return np.flatnonzero(usable)


def _index(times: np.ndarray, offsets: np.ndarray | None) -> pd.DatetimeIndex:
    """Bars of a day or more go by their day as written. Shorter ones go by UTC, if it is known."""
    days, moments = times.astype("M8[D]"), times if offsets is None else times - offsets
    if len(np.unique(days)) == len(np.unique(moments)):
        return pd.DatetimeIndex(days.astype("M8[us]"), name="date")
    return pd.DatetimeIndex(moments, name="date", tz=None if offsets is None else "UTC")


def _one_for_each_date(
    layout: Layout, rows: np.ndarray, dates: pd.DatetimeIndex, close: np.ndarray, reading: Reading
) -> np.ndarray:
    """Positions in `rows`, oldest first."""
    order: np.ndarray = np.argsort(instants(dates), kind="stable")
    repeats = np.diff(instants(dates)[order]) == np.timedelta64(0, "s")
    if reading.duplicates == "stop":
        for at in np.flatnonzero(repeats & (np.diff(close[order]) != 0))[:1]:
            first, second = order[at : at + 2]
            raise InputError(
                f"{layout.table.place(rows[second])}: {stamp(dates[second])} has the price "
                f"{close[second]:.10g}, but {close[first]:.10g} on line "
                f"{layout.table.lines[rows[first]]}. Add --duplicates first or --duplicates last."
            )
    is_last = reading.duplicates == "last"
    return order.compress(np.append(~repeats, True) if is_last else np.append(True, ~repeats))


def described(prices: pd.DataFrame) -> str:
    """What was read, in a sentence or two."""
    notes, dates = prices.attrs, prices.index
    text = f"{len(dates):,} prices from {stamp(dates[0])} to {stamp(dates[-1])}"
    if "column" not in notes:
        return f"{text}."
    text += f": {notes['column']}, dated by {notes['date_column']}."
    if count := notes["skipped"]:
        listed = ", ".join(map(str, notes["skipped_lines"])) + ", ..." * (count > _LISTED_LINES)
        text += f" Lines skipped as repeats or without a usable price ({count:,}): {listed}."
    return text
