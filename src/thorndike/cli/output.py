"""What commands print and write."""

import json
import math
import sys
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

MOST_ROWS = 25


def _plain(text: str) -> str:
    """Users' names must not be able to steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def say(text: str = "") -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(_plain(text).encode(encoding, "backslashreplace").decode(encoding))


def complain(text: str) -> None:
    print(_plain(text), file=sys.stderr)


def say_result(title: str, verdict: str, facts: Mapping[str, Any], findings: Iterable[str]) -> None:
    from thorndike.reports.wording import shown

    say(f"{title}\n{verdict}\n")
    for name, value in facts.items():
        say(f"  {name:<{max(map(len, facts))}}  {shown(value)}")
    for finding in findings:
        say(f"\n! {finding}")


def say_table(columns: Mapping[str, Iterable[Any]], total: int, most: int = MOST_ROWS) -> None:
    from thorndike.reports.wording import shown_under

    cells = [
        [name.replace("_", " "), *(shown_under(name, cell) for cell in islice(column, most))]
        for name, column in columns.items()
    ]
    widths = [max(map(len, column)) for column in cells]
    say()
    for row in zip(*cells, strict=True):
        say("  " + "  ".join(map(str.ljust, row, widths, strict=True)).replace("\n", " ").rstrip())
    if total > most:
        say(f"  ... {total:,} rows in all; --out DIR writes them all.")


def say_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(_as_json(result), allow_nan=False))


def _as_json(value: Any) -> Any:
    """JSON has no infinity or NaN, so they become the strings "inf" and "-inf", and null."""
    if isinstance(value, Mapping):
        return {str(key): _as_json(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(entry) for entry in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return _as_json(value.tolist()) if hasattr(value, "tolist") else value
