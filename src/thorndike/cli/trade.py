"""`thorndike trade`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import thorndike as td
from thorndike.cli import options, output, trading_options
from thorndike.cli.claims import claim, files_in
from thorndike.cli.options import text
from thorndike.cli.trading_options import switch

_PRICES = "A price file, or a synthetic market: mean-reverting, trending or random-walk."
_STATES = (
    "States to choose from, such as rsi,bollinger:30+momentum. Each joins, with +, any of average, "
    "bollinger, momentum, rsi, macd, volatility and your own columns."
)
_FILES = "positions.csv", "trades.csv", "policy.csv", "report.html", "saved.trader"


def trade(
    prices: Annotated[str, typer.Argument(help=_PRICES)] = "mean-reverting",
    symbol: trading_options.Symbol = None,
    train: Annotated[str | None, text("Train only on these dates.", kind="FROM:TO")] = None,
    test: Annotated[str | None, text("Test on these later dates.", kind="FROM:TO")] = None,
    warm_up: Annotated[str | None, text("Bars before the first position. Default: 250.")] = None,
    indicators: Annotated[str | None, text(_STATES, kind="LIST")] = None,
    bins: Annotated[str | None, text("Bins to choose from. Default: 2,5.", kind="LIST")] = None,
    guard: Annotated[
        bool, typer.Option(help="Leave buy-and-hold only where validation supports it.")
    ] = True,
    long_only: Annotated[bool, switch("--long-only", "Never go short.")] = False,
    shares: Annotated[str | None, text("Hold this many shares, whatever the equity.")] = None,
    exposure: Annotated[str | None, text("The share of equity to hold. Default: 1.")] = None,
    whole_shares: Annotated[bool, switch("--whole-shares", "Trade no fractions.")] = False,
    fill: Annotated[str, text("next-bar, the default, or same-close.", kind="WHEN")] = "next-bar",
    cash: trading_options.Cash = None,
    commission: trading_options.Commission = None,
    impact: trading_options.Impact = None,
    borrow: Annotated[str | None, text("The yearly rate on borrowing. Default: 0.01.")] = None,
    agent: Annotated[str, text("q-learning, the default, or dyna-q.", kind="NAME")] = "q-learning",
    agent_option: options.AgentOptions = None,
    seeds: Annotated[str | None, text("How many learners vote. Default: 5.")] = None,
    passes: Annotated[str | None, text("Passes over each training bar. Default: 20.")] = None,
    tries: Annotated[str | None, text("Runs tried so far, to deflate Sharpe by.")] = None,
    column: trading_options.Column = None,
    dates: trading_options.Dates = None,
    decimal: trading_options.Decimal = None,
    duplicates: trading_options.Duplicates = "stop",
    skip_non_positive: trading_options.SkipNonPositive = False,
    splits: trading_options.Splits = "stop",
    bars_per_year: trading_options.BarsPerYear = None,
    seed: options.Seed = None,
    save: Annotated[Path | None, text("Save the trader, for `paper`.", kind="FILE")] = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Train a trader, and say from unseen prices and after costs whether it has an edge."""
    from thorndike.api.trading import trading_agent
    from thorndike.trading.plan import INDICATORS

    claim([*files_in(out, *_FILES), *filter(None, [save])], overwrite)
    trial = td.trade(
        prices,
        trading_agent(agent, **options.assignments(agent_option)),
        symbol=symbol,
        train=train,
        test=test,
        splits=splits,
        guard=guard,
        long_only=long_only,
        whole_shares=whole_shares,
        fill=fill,
        seed=seed or 0,
        indicators=INDICATORS if indicators is None else indicators,
        **options.given(cash=cash, commission=commission, impact=impact, borrow=borrow),
        **options.given(shares=shares, exposure=exposure, bars_per_year=bars_per_year),
        **options.given(warm_up=warm_up, bins=bins, seeds=seeds, passes=passes, tries=tries),
        **trading_options.reading(column, dates, decimal, duplicates, skip_non_positive),
    )
    if save:
        trial.save(save)
    if out:
        _write(trial, out)
    if json:
        from thorndike.reports.trading_wording import trade_findings

        output.say_json(trial.record() | {"findings": trade_findings(trial)})
    else:
        _say(trial, out)


def _write(trial: Any, out: Path) -> None:
    from thorndike.files.writer import write_table

    positions, trades, policy, report, trader = files_in(out, *_FILES)
    write_table(positions, trial.track.columns() | {"benchmark": trial.holding.equity})
    write_table(trades, trial.orders.to_dict("list"))
    best = trial.latest.best
    write_table(
        policy, best.columns() | {"followed": [trial.latest.is_followed] * len(best.policy)}
    )
    td.report(trial, report)
    trial.save(trader)


def _say(trial: Any, out: Path | None) -> None:
    from thorndike.reports import trading_wording as wording
    from thorndike.trading.prices import described

    words = wording.trade_title(trial), wording.trade_verdict(trial), wording.trade_facts(trial)
    output.say_result(*words, wording.trade_findings(trial))
    output.say_table(wording.trade_figures(trial), 0)
    record = trial.record()
    output.say(f"\nRead {described(trial.history.prices)}")
    output.say(f"Judged from {record['first_date']} to {record['last_date']}.")
    output.say(f"Latest rule: {record['rule']}.")
    if out:
        output.say(f"\nReport: {out / 'report.html'}")
