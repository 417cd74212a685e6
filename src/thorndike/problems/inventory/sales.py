"""The units of one item sold in each period, from a file of sales."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from thorndike.errors import InputError
from thorndike.files.dates import read_dates
from thorndike.files.table import Table, key_of, read_table
from thorndike.problems.inventory.sales_columns import HEADINGS, date_column, select

_YEAR = re.compile(r"(fiscal|financial|calendar|iso)?(year|yr)|fy|jahr")
_DAY = np.timedelta64(1, "D")
_USUAL = 0.8
"""The share of dates that must keep to a week or a month for that to be the period."""
_BY_CHANCE = 1e-4
"""A spell without sales that is less likely than this means that nothing was on sale."""


@dataclass(frozen=True)
class Sales:
    units: np.ndarray
    period: str


def read_sales(source: Any, item: Any, period: str | None, order: str | None) -> Sales:
    """Rows of one period add up, and a period without a row sold nothing."""
    table = _without_totals(read_table(source, {name: [] for name in HEADINGS}))
    quantity, is_item = select(table, item)
    (units,) = table.numbers(quantity)
    for row in np.flatnonzero(np.isnan(units) & is_item)[:1]:
        raise InputError(
            f"{table.place(row)}: {quantity} is {table.columns[quantity][row]!r}. "
            "Give the number of units sold, or 0."
        )
    for row in np.flatnonzero((units % 1 > 0) & is_item & (quantity == "sales"))[:1]:
        raise InputError(
            f"{table.place(row)}: sales is {table.columns[quantity][row]!r}, which looks like "
            "money. Name the column of units sold 'quantity'."
        )
    if (days := _days(table, order, is_item)) is None:
        if period:
            raise InputError(f"{table.source} has no dates. Add them, or leave period out.")
        return Sales(np.maximum(units[is_item], 0), "period")
    slots, counts, period = _calendar(days, period, table)
    totals = np.bincount(slots[is_item], units[is_item], len(counts))[counts]
    has_rows = np.bincount(slots[is_item], minlength=len(counts))[counts] > 0
    if not has_rows.any():
        raise InputError(f"{table.source} has no whole {period} of sales. Use a shorter period.")
    return Sales(np.maximum(totals[_on_sale(has_rows)], 0), period)


def _without_totals(table: Table) -> Table:
    first = np.strings.lower(
        np.strings.strip(next(iter(table.columns.values())).astype("U16"), " :")
    )
    kept = ~np.isin(first, ["total", "totals", "subtotal", "grand total", "sum"])
    if kept.all() or not kept.any():
        return table
    columns = {name: column[kept] for name, column in table.columns.items()}
    return Table(table.source, columns, table.lines[kept], table.marks)


def _days(table: Table, order: str | None, is_item: np.ndarray) -> np.ndarray | None:
    """Each row's date, or its period's number where periods are only numbered."""
    if not (name := date_column(table)):
        return None
    text = table.columns[name]
    if all(cell.strip().isdecimal() and len(cell.strip()) < 5 for cell in text):
        numbers = np.array([int(cell) for cell in text])
        _refuse_restarts(numbers, name, is_item, table)
        return numbers
    try:
        times = read_dates(text, table.place, order)[0]
    except InputError as error:
        raise InputError(str(error).replace("--dates ", "dates=")) from None
    for row in np.flatnonzero(np.isnat(times))[:1]:
        raise InputError(f"{table.place(row)}: {text[row]!r} is no date. Write it like 2024-01-31.")
    return times.astype("M8[D]")


def _refuse_restarts(numbers: np.ndarray, name: str, is_item: np.ndarray, table: Table) -> None:
    """Week 1 of two years would be added up. Numbers may start again only for another item."""
    years = [cells for heading, cells in table.columns.items() if _YEAR.fullmatch(key_of(heading))]
    years = [year for year in years if (year != year[0]).any()]
    is_newest_first = (np.diff(numbers) == -1).sum() > (np.diff(numbers) == 1).sum()
    rows = np.arange(len(numbers))[:: -1 if is_newest_first else 1]
    listed, is_own = numbers[rows], is_item[rows]
    falls = (np.diff(listed) < -1) & (listed[:-1] > listed[0])
    restarts = rows[1:][falls & (is_own[:-1] & is_own[1:] | (listed[1:] < listed[0]) | bool(years))]
    for year in years:
        rows = np.lexsort((numbers, year.astype(str)))
        rows = rows[is_item[rows]]
        restarts = np.append(restarts, rows[1:][np.diff(numbers[rows]) < 0])
    for row in restarts[:1]:
        raise InputError(
            f"{table.place(row)}: the {name}s start again, perhaps in a new year. "
            "Give dates, or number them all the way through and sort the rows by them."
        )


def _calendar(
    days: np.ndarray, period: str | None, table: Table
) -> tuple[np.ndarray, np.ndarray, str]:
    """Each row's period, from 0; whether each period counts; and what a period is."""
    distinct = np.unique(days)
    _refuse_strays(days, distinct, table)
    if days.dtype.kind != "M":
        if period:
            raise InputError(f"{table.source} has no dates. Add them, or leave period out.")
        return days - distinct[0], np.ones(np.ptp(days) + 1, bool), "period"
    own, days = _spacing(days, distinct)
    distinct = np.unique(days)
    if period and own not in (period, "day"):
        raise InputError(f"{table.source} has sales by the {own}. Leave period out.")
    open_days = _open_weekdays(distinct) if own == "day" else np.ones(7, bool)
    outside = np.busday_offset(distinct[[0, -1]], [-1, 1], weekmask=open_days)
    edges = np.append(days, outside)
    if (period or own) == "month":
        slots = edges.astype("M8[M]").astype(int) - distinct[0].astype("M8[M]").astype(int)
    else:
        slots = (edges - distinct[0]).astype(int) // (7 if (period or own) == "week" else 1)
    slots, before, after = slots[:-2], slots[-2], slots[-1]
    if not period and own != "day" and len(distinct) > 4 and (step := np.gcd.reduce(slots)) > 1:
        return slots // step, np.ones(slots.max() // step + 1, bool), f"{step}-{own} period"
    counts = np.ones(slots.max() + 1, bool)
    if period and period != own:  # A part of a week or month would pass for a poor one.
        counts[0] &= before != 0
        counts[-1] &= after != slots.max()
    elif not period and not open_days.all():
        every_day = distinct[0] + np.arange(len(counts)) * _DAY
        return slots, np.is_busday(every_day, open_days), "open day"
    return slots, counts, period or own


def _open_weekdays(days: np.ndarray) -> np.ndarray:
    """From Monday: whether anything is sold on it, or may be."""
    is_open = np.bincount((days.astype(int) + 3) % 7, minlength=7) > 0
    span = np.arange(days[0], days[-1] + _DAY)
    closed = np.count_nonzero(~np.is_busday(span, is_open))
    return is_open | ((1 - len(days) / len(span)) ** closed >= _BY_CHANCE)


def _spacing(days: np.ndarray, distinct: np.ndarray) -> tuple[str, np.ndarray]:
    """The file's own period, and its dates as if no holiday had moved a few of them."""
    if len(distinct) < 3:
        return "day", days
    gaps = np.diff(distinct).astype(int)
    for shift in 0, 15:  # The second brings the ends of months together.
        shifted = distinct + shift * _DAY
        in_month = (shifted - shifted.astype("M8[M]")).astype(int)
        usual = int(np.median(in_month))
        if np.mean(np.abs(in_month - usual) <= 3) > _USUAL and gaps.min() >= 20:
            return "month", (days + (shift - usual + 14) * _DAY).astype("M8[M]").astype("M8[D]")
    if np.mean(gaps % 7 == 0) > _USUAL:
        weeks = np.append(0, ((gaps + 3) // 7).cumsum())[distinct.searchsorted(days)]
        return "week", distinct[0] + weeks * 7 * _DAY
    return "day", days


def _refuse_strays(days: np.ndarray, distinct: np.ndarray, table: Table) -> None:
    """One mistyped year would add years of periods without sales."""
    gaps = np.diff(distinct).astype(int)
    if len(gaps) > 3 and gaps.max() > max(180, gaps.sum() / 2, 30 * np.median(gaps)):
        gap = int(gaps.argmax())
        stray = distinct[gap + (gap >= len(gaps) / 2)]
        raise InputError(
            f"{table.place(int(np.argmax(days == stray)))}: there are no sales between "
            f"{distinct[gap]} and {distinct[gap + 1]}. Correct the date, remove the rows on one "
            "side, or add a row of 0 in between if nothing sold."
        )


def _on_sale(has_rows: np.ndarray) -> slice:
    """Without a long spell before the item's launch or after its end."""
    first, last = np.flatnonzero(has_rows)[[0, -1]]
    idle = 1 - has_rows.mean()
    return slice(
        first if idle**first < _BY_CHANCE else None,
        last + 1 if idle ** (len(has_rows) - 1 - last) < _BY_CHANCE else None,
    )
