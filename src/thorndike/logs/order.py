"""The order of a log's rows, by its episodes, steps or dates."""

import re

import numpy as np
import pandas as pd

from thorndike.errors import InputError
from thorndike.files.dates import is_counted_date, is_written_date, read_dates
from thorndike.files.table import Table, key_of
from thorndike.logs.layout import Layout

_DATED = "date", "time", "datetime", "timestamp", "day", "month", "created", "createdat"
_COUNTING = re.compile(r"(day|week|month|year|period|visit|round|turn|seq|sequence)(no|number)?")
_TIMING = re.compile(r"(?!.*remaining).*(date|time|timestamp)|created(at|on)?|ts?")
_MOST_LATE_STARTS = 0.1  # An export may begin in the middle of some episodes.


def ordered(layout: Layout, is_end: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The rows in order, whether the episode or step column ends an episode at each, and notes.

    `is_end` tells the rows that a flag marks as the last of an episode.
    """
    table, rows = layout.table, np.arange(len(layout.table.lines))
    episode = table.labels(layout["episode"])[0][0] if "episode" in layout else np.zeros_like(rows)
    name = layout["step"] if "step" in layout else _contrary_dates(layout, episode, is_end)
    steps = _steps(table, name, layout.dates) if name else rows
    notes = [f"The rows were put in order of {name}."] * bool(name and "step" not in layout)
    if "episode" not in layout:
        rows = _one_after_another(table, name, steps, is_end)
        return rows, np.append(np.diff(steps[rows]) <= 0, True), notes
    rows = np.lexsort((steps, episode))
    is_last = np.append(np.diff(episode[rows]) != 0, True)
    for place in np.flatnonzero((np.diff(steps[rows]) == 0) & ~is_last[:-1])[:1]:
        raise InputError(
            f"{table.place(rows[place + 1])} has the same {layout['episode']} and {name} as line "
            f"{table.lines[rows[place]]}, so their order is unknown. Remove one, or name a column "
            "that numbers the steps with --step."
        )
    return rows, is_last, notes


def _one_after_another(
    table: Table, name: str | None, steps: np.ndarray, is_end: np.ndarray
) -> np.ndarray:
    """The rows from the top or the bottom, if episodes then start at the first step or a flag."""

    def starts(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        is_start = np.append(True, np.diff(steps[rows]) <= 0)
        is_late = (steps[rows] > steps.min()) & np.append(True, ~is_end[rows[:-1]])
        return rows[is_start], rows[is_start & is_late]

    down = np.arange(len(steps))
    rows = min(down, down[::-1], key=lambda rows: len(starts(rows)[1]))
    every, late = (some[some != rows[0]] for some in starts(rows))
    if len(late) > _MOST_LATE_STARTS * len(every):
        raise InputError(
            f"{table.place(late[0])}: {name} is {table.columns[str(name)][late[0]]}, which neither "
            "follows the row beside it nor starts an episode. Name the column that tells episodes "
            "apart with --episode, or put the rows in the order in which they happened."
        )
    return rows


def _contrary_dates(layout: Layout, episode: np.ndarray, is_end: np.ndarray) -> str | None:
    """A column of dates that says that the rows are out of order, as exports often are."""
    table, rows = layout.table, np.argsort(episode, kind="stable")
    has_episodes, has_next = "episode" in layout, "next_state" in layout
    if has_episodes and has_next:
        return None  # A wrong order breaks the chain of states, and is refused.
    is_within = np.diff(episode[rows]) == 0 if has_episodes else ~is_end[:-1]
    roles, doubtful = {name for names in layout.headings.values() for name in names}, None
    for name in sorted(table.columns, key=lambda name: key_of(name) not in _DATED):
        cells, key = table.columns[name], key_of(name)
        is_date, is_count = _holds_dates(key, cells[0]), bool(_COUNTING.fullmatch(key))
        is_usual = is_date and key in _DATED
        may_order = is_usual or (
            name not in roles and (is_date or is_count or _TIMING.fullmatch(key))
        )
        if not may_order or (cells[rows[1:]] == cells[rows[:-1]])[is_within].all():
            continue
        times = _times(table, name, layout.dates) if is_date else _counts(cells)
        gaps = np.diff(times[rows])[is_within]
        falls, rises = (gaps < 0).sum(), (gaps > 0).sum()
        if rises and not falls:
            return None
        if has_episodes:  # A count may fall now and then, as weeks do in a new year.
            is_reversed = falls > 0 and not rises
            is_mixed = falls > 0 and (is_date or (is_count and 2 * falls > rises))
        else:  # Dates may start again with each episode.
            is_reversed, is_mixed = falls > 2 * (len(gaps) - falls if has_next else rises), False
        if is_usual and not (has_episodes or has_next or rises) and 0 < falls < len(gaps):
            raise InputError(
                f"{table.source} has the latest {name} first, and rows that share one. Put the "
                "rows in the order in which they happened, or name a column with --episode."
            )
        if is_usual and (is_reversed or is_mixed):
            return name
        doubtful = doubtful or (name if is_reversed or is_mixed else None)
    if doubtful:
        raise InputError(
            f"{table.source} is not in order of {doubtful}. If that is when each row happened, "
            f"give --step {doubtful!r}. If the rows are in order as they stand, remove the column."
        )
    return None


def _holds_dates(key: str, cell: str) -> bool:
    is_duration = key.endswith("time") and key != "datetime"
    may_count = (key in _DATED or bool(_TIMING.fullmatch(key))) and not is_duration
    return is_written_date(cell) or (may_count and is_counted_date(cell))


def _counts(cells: np.ndarray) -> np.ndarray:
    """Numbers that rise and fall as 7, 08:30 or 2023-W01 do, or NaN."""
    codes, spellings = pd.factorize(cells)
    digits = pd.Series(spellings).str.replace(r"(?<=\d)-|[^-\d.]", "", regex=True)
    return np.asarray(pd.to_numeric(digits, errors="coerce").to_numpy(float)[codes])


def _steps(table: Table, name: str, date_order: str | None) -> np.ndarray:
    cells = table.columns[name]
    steps = _times(table, name, date_order) if is_written_date(cells[0]) else table.numbers(name)[0]
    for row in np.flatnonzero(np.isnan(steps))[:1]:
        raise InputError(
            f"{table.place(row)}: {name} is {cells[row]!r}. Give a number, or a time "
            "such as 2024-03-31 14:00."
        )
    return steps


def _times(table: Table, name: str, date_order: str | None) -> np.ndarray:
    """Microseconds since the first row's, or NaN."""
    times, offsets = read_dates(table.columns[name], table.place, date_order)
    times = times if offsets is None else times - offsets
    return np.asarray((times - times[0]) / np.timedelta64(1, "us"))
