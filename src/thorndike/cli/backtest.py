"""`thorndike backtest`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import thorndike as td
from thorndike.cli import options, output, trading_options
from thorndike.cli.claims import claim, files_in
from thorndike.cli.options import text


def backtest(
    orders: Annotated[Path, typer.Argument(help="A table of date, symbol, order and shares.")],
    prices: Annotated[
        Path, text("A folder of files named by symbol, or one file of them all.", kind="DIR")
    ],
    cash: trading_options.Cash = None,
    commission: trading_options.Commission = None,
    impact: trading_options.Impact = None,
    borrow: Annotated[str | None, text("The yearly rate on borrowing. Default: 0.")] = None,
    column: trading_options.Column = None,
    dates: trading_options.Dates = None,
    decimal: trading_options.Decimal = None,
    duplicates: trading_options.Duplicates = "stop",
    skip_non_positive: trading_options.SkipNonPositive = False,
    splits: trading_options.Splits = "stop",
    bars_per_year: trading_options.BarsPerYear = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Work out what a file of orders would have earned, after costs."""
    from thorndike.reports import trading_wording as wording

    claim(files_in(out, "equity.csv", "report.html"), overwrite)
    test = td.backtest(
        orders,
        prices,
        splits=splits,
        **options.given(cash=cash, commission=commission, impact=impact, borrow=borrow),
        **options.given(bars_per_year=bars_per_year),
        **trading_options.reading(column, dates, decimal, duplicates, skip_non_positive),
    )
    if out:
        _write(test, out)
    findings = wording.backtest_findings(test)
    if json:
        output.say_json(test.record() | {"findings": findings})
        return
    words = wording.backtest_verdict(test), wording.backtest_facts(test), findings
    output.say_result(f"Backtest of {test.name}", *words)
    read = {"symbol": test.readings, "prices": test.readings.values()}
    output.say_table(read, len(test.readings), len(test.readings))
    if out:
        output.say(f"\nReport: {out / 'report.html'}")


def _write(test: Any, out: Path) -> None:
    from thorndike.files.writer import write_table
    from thorndike.trading.periods import stamps

    columns = {"date": stamps(test.equity.index), "equity": test.equity, "cash": test.cash}
    write_table(out / "equity.csv", columns)
    td.report(test, out / "report.html")
