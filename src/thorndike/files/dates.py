"""Dates as they are written: 2024-01-31, 1/31/24, 31-Jan-2024, 20240131, 1706659200."""

import contextlib
import datetime
import functools
import re
import unicodedata
from collections.abc import Callable

import numpy as np
import pandas as pd

from thorndike.errors import InputError

ORDERS = ("dmy", "mdy", "ymd")
_NO_DAY = np.datetime64("NaT", "us")
_LONGEST = 60
_MONTHS = [
    *("jan|ene|gen", "feb|fev", "mar|mrz|maa", "apr|abr|avr", "may|mai|mag|mei", "jun|juin|giu"),
    *("jul|juil|lug", "aug|ago|aou", "sep|set", "oct|okt|ott|out", "nov", "dec|dez|dic"),
]
_CLOCK = re.compile(
    r"(?:[T\s,]+|^)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([AP])\.?M\.?)?"
    r"\s*(?:(Z|UTC|GMT)|(?:UTC|GMT)?([+-])(\d\d):?(\d\d)?|[A-Z]{2,4}T|ET)?$",
    re.IGNORECASE,
)
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+")
_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th)\b|\b(de|of)\b")
_NUMBER = re.compile(r"-?\d+(\.\d*)?")
_YEAR_MONTH = r"(1[7-9]\d\d|20\d\d)(0[1-9]|1[0-2])"
_PACKED_TIME = _YEAR_MONTH + r"([0-3]\d)[ T]?([0-2]\d)([0-5]\d)"
_SIX_DIGITS = r"(\d\d)(\d\d)(\d\d)"
_PACKED = {
    _PACKED_TIME + r"([0-5]\d)": r"\1-\2-\3 \4:\5:\6",
    _PACKED_TIME: r"\1-\2-\3 \4:\5",
    _YEAR_MONTH + r"(\d\d)": r"\1-\2-\3",
    _YEAR_MONTH: r"\1-\2",
    r"([0-3]?\d)([0-3]\d)((?:19|20)\d\d)": r"\1-\2-\3",
    _SIX_DIGITS: r"\1-\2-\3",
}
"""Dates without separators, and the same with them. The first that fits the column wins."""
_SPREADSHEET_ZERO = np.datetime64("1899-12-30", "us")
_MICROSECONDS_A_DAY = 86_400e6


def is_written_date(text: str) -> bool:
    """Whether `text` is a date, and not a bare number."""
    day = _split(text.strip())[0] if len(text) < _LONGEST else ""
    return not _NUMBER.fullmatch(day) and any(_day(day, order) for order in ORDERS)


def is_counted_date(text: str) -> bool:
    """Whether `text` could be 20240131, a spreadsheet's day number or Unix time."""
    day = _split(text.strip()[:_LONGEST])[0]
    is_count = bool(_NUMBER.fullmatch(day)) and 1e4 <= abs(float(day)) < 1e19
    return is_count or bool(re.match(_PACKED_TIME, day))


def is_time(text: str) -> bool:
    return bool(_CLOCK.match(text.strip()[:_LONGEST]))


def read_dates(
    text: np.ndarray, place: Callable[[int], str], order: str | None = None
) -> tuple[np.ndarray, np.ndarray | None]:
    """The times as written, NaT where there is none, and their offsets from UTC if any has one."""
    (day_codes, day_spellings), (clock_codes, clock_spellings) = _days_and_clocks(
        text, order, place
    )
    days = _counted_days(day_spellings)
    if days is None:
        days = _written_days(day_spellings, order, lambda d: place(int(np.argmax(day_codes == d))))
    clocks = np.array([_clock(clock) for clock in clock_spellings])[clock_codes] * 1e6
    times = days[day_codes] + clocks[:, 0].round().astype("m8[us]")
    has_offsets = not np.isnan(clocks[:, 1]).all()
    return times, np.nan_to_num(clocks[:, 1]).astype("m8[us]") if has_offsets else None


def _days_and_clocks(
    text: np.ndarray, order: str | None, place: Callable[[int], str]
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each as codes and distinct spellings, of which even a million minutes have few."""
    if _ISO_DAY.match(text[0]):
        halves = [cell[:10] for cell in text], [cell[10:] for cell in text]
        days, clocks = (pd.factorize(np.array(half, object)) for half in halves)
        are_clocks = all(
            not clock or (clock[0] in "T " and _CLOCK.match(clock)) for clock in clocks[1]
        )
        if are_clocks and all(map(_ISO_DAY.match, days[1])):
            return [days, clocks]
    codes, spellings = pd.factorize(text)
    written = _unpacked([cell.strip()[:_LONGEST] for cell in spellings], order, place)
    split = map(pd.factorize, np.array([_split(cell) for cell in written], object).T)
    return [(own_codes[codes], distinct) for own_codes, distinct in split]


def _unpacked(spellings: list[str], order: str | None, place: Callable[[int], str]) -> list[str]:
    """Else 202401 or 202401310930 would pass for Unix time, in the 1970s."""
    sample = [text for text in spellings[:: len(spellings) // 200 + 1] if text[:1].isdecimal()]
    for digits, written in _PACKED.items():
        packed = re.compile(rf"^{digits}(?:\.0*)?(?=$|[ T]\d\d?:)")
        if sum(bool(packed.match(text)) for text in sample) > 0.7 * len(sample):
            if digits == _SIX_DIGITS and not order:
                raise InputError(
                    f"{place(0)}: {sample[0]!r} could start with the year, the day or the month. "
                    "Add --dates ymd, dmy or mdy."
                )
            return [packed.sub(written, text) for text in spellings]
    return spellings


def _split(text: str) -> tuple[str, str]:
    clock = _CLOCK.search(text, max(text.find(":") - 4, 0)) if ":" in text else None
    return (text[: clock.start()], clock[0]) if clock else (text, "")


def _clock(text: str) -> tuple[float, float]:
    """Seconds since midnight, and seconds ahead of UTC. Each is NaN if it is unknown."""
    if not (clock := _CLOCK.match(text)):
        return 0.0, np.nan
    hours, minutes, seconds, half, utc, sign, hours_ahead, minutes_ahead = clock.groups("")
    hour = int(hours) % 12 + 12 * (half in "Pp") if half else int(hours)
    time = 3600 * hour + 60 * int(minutes) + float(seconds.replace(",", ".") or 0)
    ahead = 3600 * int(sign + (hours_ahead or "0")) + 60 * int(sign + (minutes_ahead or "0"))
    is_valid = hour <= 24 and int(minutes) < 60
    return time if is_valid else np.nan, ahead if sign or utc else np.nan


def _counted_days(spellings: np.ndarray) -> np.ndarray | None:
    """Bare numbers as dates, or None if most are not bare numbers."""
    counts = np.array([float(t) if _NUMBER.fullmatch(t) else np.nan for t in spellings])
    if np.isnan(counts).mean() > 0.5:
        return None
    size = np.nanmedian(np.abs(counts))
    if size < 1e5:
        seconds = np.where(counts >= 1e4, (counts * 86_400).round(), np.nan)
        return _after(_SPREADSHEET_ZERO, seconds * 1e6)
    # Some files go from milliseconds to microseconds midway, so each number gives its own unit.
    sizes = np.maximum(np.abs(counts), size / 100)
    unit = np.select([sizes < 2e10, sizes < 2e13, sizes < 2e16], [1e6, 1e3, 1.0], 1e-3)
    return _after(np.datetime64(0, "us"), counts * unit)


def _after(zero: np.datetime64, microseconds: np.ndarray) -> np.ndarray:
    in_range = np.where(np.abs(microseconds) < 1e5 * _MICROSECONDS_A_DAY, microseconds, np.nan)
    times: np.ndarray = zero + in_range.round().astype("m8[us]")
    return times


def _written_days(
    spellings: np.ndarray, order: str | None, place: Callable[[int], str]
) -> np.ndarray:
    if order or all(text[:4].isdecimal() for text in spellings):
        return _days(spellings, order or "ymd")
    readings = {order: _days(spellings, order) for order in ORDERS}
    fewest = min(np.isnat(days).sum() for days in readings.values())
    fitting = {order: days for order, days in readings.items() if np.isnat(days).sum() == fewest}
    in_order = [order for order, days in fitting.items() if _is_sorted(days)]
    if len(in_order) == 1 and len(spellings) >= 20:
        return fitting[in_order[0]]
    if len(fitting) > 1:
        fitting.pop("ymd", None)  # A year of two digits comes last by custom.
    first, *others = fitting.values()
    for other in others:
        for day in np.flatnonzero(np.abs(first - other) > np.timedelta64(0, "s"))[:1]:
            raise InputError(
                f"{place(day)}: {spellings[day]!r} could be {first[day].item():%d %B %Y} or "
                f"{other[day].item():%d %B %Y}. Add --dates dmy or --dates mdy."
            )
    return first


def _is_sorted(days: np.ndarray) -> bool:
    steps = np.diff(days[~np.isnat(days)]).astype(np.int64)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _days(spellings: np.ndarray, order: str) -> np.ndarray:
    if all(map(_ISO_DAY.fullmatch, spellings)):
        with contextlib.suppress(ValueError):  # An impossible day is found the slow way.
            return np.array(spellings, "M8[us]")
    return np.array([_day(text, order) or _NO_DAY for text in spellings], "M8[us]")


@functools.lru_cache(2**15)  # The files of many symbols share their days.
def _day(text: str, order: str) -> datetime.date | None:
    """A year of four digits and a month's name are taken for what they are, whatever `order` is."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).replace("\u2013", "-")
        text = "".join(c if c.isascii() else " " * (not unicodedata.combining(c)) for c in text)
    pieces = re.findall(r"\d+|[a-z]+", _ORDINAL.sub(" ", _WEEKDAY.sub("", text.lower())))
    if len(pieces) == 2 and (year := next((p for p in pieces if re.fullmatch(r"\d{4}", p)), "")):
        if re.search(r"\d[.,]\d", text):
            return None  # A price, not a month.
        pieces = [year, pieces[pieces[0] == year], "1"]
    if len(pieces) != 3 or re.search(r"[%$]|\d,\d{3}\b", text):
        return None
    if len(pieces[0]) == 4 and pieces[0].isdecimal():
        order = "ymd"
    elif pieces[0].isalpha():
        order = "mdy"
    elif pieces[1].isalpha() and (order == "mdy" or len(pieces[2]) == 4):
        order = "dmy"
    named = dict(zip(order, pieces, strict=True))
    try:
        return datetime.date(_year(named["y"]), _month(named["m"]), int(named["d"]))
    except ValueError, OverflowError:
        return None


def _year(text: str) -> int:
    if len(text) != 2:
        return int(text) if len(text) == 4 else 0
    year = 2000 + int(text)
    return year if year <= datetime.date.today().year + 1 else year - 100


def _month(text: str) -> int:
    named = (number for number, names in enumerate(_MONTHS, 1) if re.match(names, text))
    return int(text) if text.isdecimal() else next(named, 0)
