"""`thorndike solve`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import thorndike as td
from thorndike.cli import options, output
from thorndike.cli.claims import claim, files_in
from thorndike.cli.options import text

_FILES = "policy.csv", "against.csv", "schedule.csv", "report.html"
_METHODS = "auto, value-iteration, gauss-seidel, policy-iteration or modified-policy-iteration."


def solve(
    problem: options.Problem,
    gamma: Annotated[str | None, text("The discount for each step. 1 means the total.")] = None,
    average: Annotated[
        bool, typer.Option("--average", help="Optimise the long-run average.")
    ] = False,
    horizon: Annotated[str | None, text("Count only this many steps.")] = None,
    against: Annotated[
        str | None,
        text("Price your own rule: a table of state and action, or random.", kind="FILE"),
    ] = None,
    start: Annotated[
        str | None, text("The state to value from. Default: the first in a file.", kind="STATE")
    ] = None,
    method: Annotated[str, text(_METHODS, kind="NAME")] = "auto",
    tolerance: Annotated[str | None, text("The largest error allowed. Default: 1e-6.")] = None,
    max_iterations: Annotated[str | None, text("Give up, with an error, after this many.")] = None,
    problem_option: options.ProblemOptions = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Find the best policy of a known model, exactly."""
    claim(files_in(out, *_FILES), overwrite)
    best = td.solve(
        td.problem(problem, **options.assignments(problem_option)),
        **options.given(
            gamma=gamma, horizon=horizon, tolerance=tolerance, max_iterations=max_iterations
        ),
        average=average,
        against=against,
        start=start,
        method=method,
    )
    if out:
        _write(best, out)
    if json:
        output.say_json(_as_record(best))
    else:
        _say(best, out)


def _write(best: Any, out: Path) -> None:
    from thorndike.files.writer import write_table

    write_table(out / "policy.csv", best.columns())
    extras = {
        "against.csv": best.against and best.against.columns,
        "schedule.csv": best.criterion.horizon and best.schedule_columns,
    }
    for name, columns in extras.items():
        if columns:
            write_table(out / name, columns())
        else:
            (out / name).unlink(missing_ok=True)
    td.report(best, out / "report.html")


def _as_record(best: Any) -> dict[str, Any]:
    names = "policy", "values", "runner_up", "margin", "start_value", "gain", "error_bound"
    record = {"criterion": best.describe(), "iterations": len(best.history)}
    record |= {name: getattr(best, name) for name in names}
    if rule := best.against:
        record["against"] = {
            name: getattr(rule, name) for name in ("start_value", "loss", "values", "losses")
        }
        record["against"]["mistakes"] = rule.mistakes()
    return record


def _say(best: Any, out: Path | None) -> None:
    from thorndike.reports import wording

    words = (
        wording.solution_verdict(best),
        wording.solution_facts(best),
        wording.solution_findings(best),
    )
    output.say_result(f"The best policy for {best.problem.name}", *words)
    output.say_table(best.columns(), len(best.model.states))
    if best.against and (mistakes := best.against.mistake_columns(output.MOST_ROWS)):
        output.say("\nWhere your rule errs:")
        output.say_table(mistakes, len(best.against.erring))
    if out:
        output.say(f"\nReport: {out / 'report.html'}")
