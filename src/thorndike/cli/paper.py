"""`thorndike paper`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import thorndike as td
from thorndike.cli import options, output, trading_options
from thorndike.cli.claims import claim, files_in
from thorndike.cli.options import text


def paper(
    trader: Annotated[Path, typer.Argument(help="A file that `trade` saved.")],
    prices: Annotated[Path, typer.Argument(help="Prices that go on past those that it saw.")],
    journal: Annotated[
        Path | None, text("Its trades so far. Default: TRADER.journal.csv.", kind="FILE")
    ] = None,
    symbol: trading_options.Symbol = None,
    column: trading_options.Column = None,
    dates: trading_options.Dates = None,
    decimal: trading_options.Decimal = None,
    duplicates: trading_options.Duplicates = "stop",
    skip_non_positive: trading_options.SkipNonPositive = False,
    splits: trading_options.Splits = "stop",
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    restart: Annotated[
        bool, trading_options.switch("--restart", "Start the journal anew.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Say what a saved trader would hold now, and keep a journal of its pretended trades."""
    from thorndike.reports import trading_wording as wording

    journal = journal or trader.parent / f"{trader.name}.journal.csv"
    claim(files_in(out, "positions.csv", "report.html"), overwrite)
    result = td.paper(
        trader,
        prices,
        symbol=symbol,
        journal=journal,
        restart=restart,
        splits=splits,
        **trading_options.reading(column, dates, decimal, duplicates, skip_non_positive),
    )
    if out:
        _write(result, out)
    findings, record = wording.paper_findings(result), result.record()
    if json:
        output.say_json(record | {"journal": str(journal), "findings": findings})
        return
    output.say_result(
        wording.paper_title(result),
        wording.paper_verdict(result),
        wording.paper_facts(result),
        findings,
    )
    output.say_table(wording.paper_figures(result), 0)
    output.say(f"\nRead {result.reading}\nJournal: {journal}")
    if out:
        output.say(f"Report: {out / 'report.html'}")


def _write(result: Any, out: Path) -> None:
    from thorndike.files.writer import write_table

    write_table(out / "positions.csv", result.track.columns())
    td.report(result, out / "report.html")
