"""Options that `trade`, `backtest` and `paper` share."""

from typing import Annotated, Any

import typer

from thorndike.cli.options import text


def switch(name: str, meaning: str) -> Any:
    return typer.Option(name, help=meaning)


Symbol = Annotated[str | None, text("Which one, in a file that holds several.", kind="NAME")]
Column = Annotated[
    str | None, text("The price column, by heading or position. Default: the close.", kind="NAME")
]
Dates = Annotated[
    str | None, text("Settles dates such as 01/02/03: dmy, mdy or ymd.", kind="ORDER")
]
Decimal = Annotated[str | None, text("Settles numbers such as 1.234: '.' or ','.", kind="MARK")]
Duplicates = Annotated[
    str, text("Where a date has differing prices, keep the first or last.", kind="WHICH")
]
SkipNonPositive = Annotated[bool, switch("--skip-non-positive", "Skip prices of zero or less.")]
Splits = Annotated[
    str, text("At a likely split: stop, adjust, accept, or such as 2020-08-31=4.", kind="CHOICE")
]
Cash = Annotated[str | None, text("The money at the start. Default: 100000.")]
Commission = Annotated[str | None, text("Money paid for each order. Default: 0.")]
Impact = Annotated[str | None, text("The share of an order's value that is lost. Default: 0.0005.")]
BarsPerYear = Annotated[str | None, text("Default: judged from the dates.")]


def reading(
    column: str | None, dates: str | None, decimal: str | None, duplicates: str, skip: bool
) -> dict[str, Any]:
    names = "column", "dates", "decimal", "duplicates", "skip_non_positive"
    return dict(zip(names, (column, dates, decimal, duplicates, skip), strict=True))
