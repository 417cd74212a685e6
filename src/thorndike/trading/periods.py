"""Time: the length of a year, and spans of dates."""

from typing import Any

import numpy as np
import pandas as pd

from thorndike.errors import InputError

_DAY = np.timedelta64(1, "D")
_TRADING_DAYS, _CALENDAR_DAYS = 252, 365


def instants(dates: pd.DatetimeIndex) -> np.ndarray:
    """NumPy times, in UTC where there is a zone."""
    times: np.ndarray = (dates.tz_convert(None) if dates.tz else dates).to_numpy("M8[us]")
    return times


def years_to_next(dates: pd.DatetimeIndex) -> np.ndarray:
    return np.append(np.diff(instants(dates)) / _DAY / _CALENDAR_DAYS, 0.0)


def bars_per_year(dates: pd.DatetimeIndex) -> float:
    """12 for months, 52 for weeks, else the bars in a usual day times 252, or 365 with weekends."""
    days, bars = np.unique(instants(dates).astype("M8[D]"), return_counts=True)
    gap = float(np.median(np.diff(days) / _DAY)) if len(days) > 1 else 1.0
    if gap > 25:
        return 12 / round(gap / 30.44)
    if gap > 4:
        return 52 / round(gap / 7)
    weekdays = pd.DatetimeIndex(days).day_of_week
    has_weekends = min(np.mean(weekdays == 5), np.mean(weekdays == 6)) > 0.05
    usual_day = np.median(bars[1:-1] if len(bars) > 2 else bars.max())  # The ends may be cut.
    if np.busday_count(days[0], days[-1]) == (days[-1] - days[0]) / _DAY:  # No weekend to go by.
        times = instants(dates)
        has_weekends = len(times) > len(days) and usual_day * np.median(np.diff(times)) >= _DAY
    if gap > 1 and len(days) > 10:
        return _CALENDAR_DAYS / gap * float(usual_day)
    return float(usual_day) * (_CALENDAR_DAYS if has_weekends else _TRADING_DAYS)


def stamp(date: pd.Timestamp) -> str:
    return str(date.isoformat()).removesuffix("T00:00:00")


def stamps(dates: pd.DatetimeIndex) -> np.ndarray:
    """ISO dates, with as much of the time as they need."""
    times = instants(dates)
    unit: Any = next((u for u in ("D", "s") if (times == times.astype(f"M8[{u}]")).all()), "us")
    return np.datetime_as_string(times, unit, "UTC" if dates.tz else "naive")


def bars_in(dates: pd.DatetimeIndex, period: Any, name: str) -> range:
    """The bars of "FROM:TO". Both ends count, may be years or months, and may be left out."""
    try:
        start, end = period.split(":") if isinstance(period, str) else period
        first = (
            instants(dates).searchsorted(_span(start).start_time.as_unit("us").asm8) if start else 0
        )
        stop = (
            instants(dates).searchsorted(_span(end).end_time.as_unit("us").asm8, "right")
            if end
            else len(dates)
        )
    except ValueError, TypeError:
        raise InputError(
            f"{name} must be FROM:TO, such as 2008:2009 or 2008-01-01:2009-12-31, not {period!r}."
        ) from None
    if stop <= first:
        raise InputError(
            f"{name} {period!r} holds no prices. "
            f"They run from {stamp(dates[0])} to {stamp(dates[-1])}."
        )
    return range(first, stop)


def _span(text: Any) -> pd.Period:
    if not str(text).strip()[:4].isdecimal():
        raise ValueError("Only a date that starts with its year is never ambiguous.")
    return pd.Period(str(text).strip())
