"""`thorndike improve`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import thorndike as td
from thorndike.cli import options, output, trading_options
from thorndike.cli.claims import claim, files_in
from thorndike.cli.options import text
from thorndike.errors import InputError

_SHOWN_ROWS = 10
_BINS = "Put numeric state columns in bins of equal counts: 5 for all, or age=5. Repeatable."
_EDGES = "Cut a numeric state column at these values, as in age=40,65. Repeatable."
_ENDS = "If the log does not say how episodes end: terminated, cut-off or each-row."


def _column(holds: str) -> Any:
    return text(f"The column of {holds}.", kind="COLUMN")


def improve(
    log: Annotated[
        str, typer.Argument(help="A CSV, xlsx, Parquet or JSON Lines file, or minari:ID.")
    ],
    gamma: Annotated[str | None, text("The discount for each step. Default: 0.99.")] = None,
    method: Annotated[
        str | None, text("cautious (the default), fit-and-solve or q-learning.", kind="NAME")
    ] = None,
    evaluate: Annotated[
        str | None,
        text("Score your own rule: a table of state and action, or random.", kind="FILE"),
    ] = None,
    min_count: Annotated[
        str | None, text("Actions seen less often keep their logged chances. Default: 10.")
    ] = None,
    held_out: Annotated[
        str | None, text("The share of episodes kept for scoring. Default: 0.5.")
    ] = None,
    state: Annotated[list[str] | None, _column("the state, or several, as in age,dose")] = None,
    action: Annotated[str | None, _column("the action")] = None,
    reward: Annotated[str | None, _column("the reward")] = None,
    cost: Annotated[str | None, _column("the cost, in place of a reward")] = None,
    episode: Annotated[str | None, _column("the episode, such as a patient or customer")] = None,
    step: Annotated[str | None, _column("the number or time that orders an episode")] = None,
    next_state: Annotated[list[str] | None, _column("the next state, or several")] = None,
    terminated: Annotated[str | None, _column("whether the episode really ended")] = None,
    truncated: Annotated[str | None, _column("whether the episode was cut off")] = None,
    probability: Annotated[str | None, _column("the chance that the logged action had")] = None,
    bins: Annotated[list[str] | None, text(_BINS, kind="[COLUMN=]N")] = None,
    edges: Annotated[list[str] | None, text(_EDGES, kind="COLUMN=X,Y")] = None,
    ends: Annotated[str | None, text(_ENDS, kind="HOW")] = None,
    dates: trading_options.Dates = None,
    seed: options.Seed = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Learn a better policy from a log of past decisions, and say how sure that is."""
    claim(files_in(out, "policy.csv", "changes.csv", "report.html"), overwrite)
    result = td.improve(
        log,
        **options.given(gamma=gamma, method=method, min_count=min_count, held_out=held_out),
        evaluate=evaluate,
        seed=seed or 0,
        bins=_bins(bins or [], edges or []),
        ends=ends,
        dates=dates,
        state=_headings(state),
        action=action,
        reward=reward,
        cost=cost,
        episode=episode,
        step=step,
        next_state=_headings(next_state),
        terminated=terminated,
        truncated=truncated,
        probability=probability,
    )
    if out:
        _write(result, out)
    if json:
        output.say_json(_as_record(result))
    else:
        _say(result, out)


def _headings(written: list[str] | None) -> list[str] | None:
    return [name.strip() for names in written for name in names.split(",")] if written else None


def _bins(counts: list[str], edges: list[str]) -> Any:
    wishes = {}
    for wish in counts + edges:
        column, _, written = wish.rpartition("=")
        value = options.given(bins=written)["bins"]
        wishes[column] = [value] if wish in edges and not isinstance(value, tuple) else value
    if "" in wishes and len(counts + edges) > 1:
        raise InputError(
            "Give one --bins for all columns, or name the column in each, as in age=5."
        )
    return wishes.get("", wishes or None)


def _write(result: Any, out: Path) -> None:
    from thorndike.files.writer import write_table

    write_table(out / "policy.csv", result.columns())
    write_table(out / "changes.csv", result.changes.to_dict("list"))
    td.report(result, out / "report.html")


def _as_record(result: Any) -> dict[str, Any]:
    from thorndike.reports import log_wording

    names = (
        *("verdict", "logged_value", "estimate", "interval", "gain", "gain_interval"),
        *("estimates", "effective_sample_size", "held_out_episodes"),
    )
    return {name: getattr(result, name) for name in names} | {
        "episodes": result.log.episodes,
        "rows": len(result.log.state),
        "gamma": result.study.gamma,
        "sentence": log_wording.improvement_verdict(result),
        "findings": log_wording.improvement_findings(result),
        "changes": result.changes.to_dict("records"),
        "data_wanted": result.data_wanted.to_dict("records"),
    }


def _say(result: Any, out: Path | None) -> None:
    from thorndike.reports import log_wording as words

    output.say_result(
        f"{words.improvement_title(result)}, at gamma {result.study.gamma:.10g}",
        words.improvement_verdict(result),
        words.improvement_facts(result),
        words.improvement_findings(result),
    )
    output.say_table(words.estimate_columns(result), len(result.estimates))
    if not result.changes.empty:
        output.say("\nWhere the advice differs:")
        columns = words.change_columns(result, _SHOWN_ROWS)
        output.say_table(columns, len(result.changes), _SHOWN_ROWS)
    if not result.data_wanted.empty:
        output.say("\nWhere more data would help most:")
        output.say_table(words.wanted_columns(result), len(result.data_wanted))
    if out:
        output.say(f"\nReport: {out / 'report.html'}")
