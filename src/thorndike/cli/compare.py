"""`thorndike compare`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import thorndike as td
from thorndike.cli import options, output
from thorndike.cli.claims import claim, files_in
from thorndike.cli.options import text

_FILES = "runs.csv", "curves.csv", "summary.csv", "report.html"


def _list(meaning: str, *names: str) -> Any:
    return text(meaning, *names, kind="A,B,...")


def compare(
    problems: Annotated[list[str], typer.Argument(help="Problems as for train, or one TOML file.")],
    agent: Annotated[list[str] | None, _list("The learners. `thorndike list` shows them.")] = None,
    alpha: Annotated[list[str] | None, _list("Step sizes.")] = None,
    epsilon: Annotated[
        list[str] | None, _list("Chances of a random action.", "--epsilon", "--rar")
    ] = None,
    planning_steps: Annotated[
        list[str] | None, _list("Planning steps.", "--planning-steps", "--dyna")
    ] = None,
    initial: Annotated[list[str] | None, _list("First values.")] = None,
    gamma: Annotated[list[str] | None, _list("Discounts.")] = None,
    agent_option: Annotated[
        list[str] | None,
        text("Any other option of the agents. Repeatable.", "--set", kind="NAME=A,B,..."),
    ] = None,
    problem_option: options.ProblemOptions = None,
    seeds: Annotated[str | None, text("Runs of each setting. Default: 10.")] = None,
    seed: Annotated[int | None, text("The first seed. Default: 0.")] = None,
    steps: options.Steps = None,
    episodes: options.Episodes = None,
    time_limit: options.TimeLimit = None,
    points: Annotated[str | None, text("Readings on each curve. Default: 25.")] = None,
    by: Annotated[
        str | None, text("The column of runs.csv that ranks the settings.", kind="COLUMN")
    ] = None,
    workers: Annotated[int | None, text("Threads. Default: one for each core.")] = None,
    scheduler: Annotated[str | None, text("Run on this Dask scheduler.", kind="ADDRESS")] = None,
    device: Annotated[str | None, text("cpu or cuda.", kind="NAME")] = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Run agents and settings over many seeds, and rank them."""
    from thorndike.api.comparing import run_sweep, sweep_of
    from thorndike.api.sweep_file import is_sweep_file

    settings = options.given(
        seeds=seeds, steps=steps, episodes=episodes, time_limit=time_limit, points=points
    )
    swept = {"alpha": alpha, "epsilon": epsilon, "planning_steps": planning_steps}
    swept |= {"initial": initial, "gamma": gamma}
    settings |= options.given(**{name: ", ".join(each) for name, each in swept.items() if each})
    chosen = options.assignments(problem_option)
    if chosen and is_sweep_file(problems[0]):
        raise td.InputError("Give the problems' options in the TOML file.")
    sources = [td.problem(problem, **chosen) for problem in problems] if chosen else problems
    agents = _split(",".join(agent)) if agent else None
    settings = options.assignments(agent_option, **settings, seed=seed, by=by, device=device)
    sweep = sweep_of(sources if len(sources) > 1 else sources[0], agents, **settings)
    folder = _Folder(out, sweep, overwrite) if out else None
    try:
        comparison = run_sweep(sweep, out, workers, scheduler=scheduler)
    except KeyboardInterrupt:
        output.complain("Stopped. The finished runs are kept: repeat the command to go on.")
        raise typer.Exit(130) from None
    if folder:
        folder.write(comparison)
    _say(comparison, out, json)


def _split(agents: str) -> list[str]:
    """At the commas outside all brackets."""
    pieces = [""]
    for piece in agents.split(","):
        is_open = pieces[-1].count("(") > pieces[-1].count(")")
        pieces[-1:] = [f"{pieces[-1]},{piece}"] if is_open else [pieces[-1], piece.strip()]
    return pieces[1:]


class _Folder:
    """The results under --out. A marker names their sweep, and the report is written last."""

    def __init__(self, out: Path, sweep: Any, overwrite: bool) -> None:
        from thorndike.sweeps.store import Store

        self._files, self._marker = files_in(out, *_FILES), out / "runs" / "latest"
        self._key = sweep.key
        claim(self._files, overwrite=True)  # So that no other command changes the marker.
        self._is_same = self._marker.is_file() and self._marker.read_bytes() == sweep.key.encode()
        # The same sweep would only write the same results, so it may finish an earlier attempt.
        claim(self._files, overwrite or self._is_same)
        if overwrite and self._is_same and self._files[-1].exists():
            Store(out / "runs").discard(sweep.cells)  # Data that no digest sees may have changed.
            self._marker.unlink(missing_ok=True)
            self._is_same = False

    def write(self, comparison: Any) -> None:
        from thorndike.files.atomic import write_text
        from thorndike.files.writer import write_table

        try:
            for path in [] if self._is_same else self._files:
                path.unlink(missing_ok=True)  # Tables of two sweeps must never lie side by side.
        except OSError as error:
            raise td.InputError(
                f"Cannot write {error.filename}: {error.strerror}. "
                "The runs are kept: mend that, and repeat the command."
            ) from None
        write_text(self._marker, self._key)
        tables = comparison.table, comparison.curves, comparison.summary
        for path, table in zip(self._files, tables, strict=False):
            write_table(path, {column: table[column] for column in table})
        td.report(comparison, self._files[-1])


def _say(comparison: Any, out: Path | None, json: bool) -> None:
    from thorndike.reports.comparison_wording import (
        contest_columns,
        contest_findings,
        contest_verdict,
    )

    contests = comparison.contests
    if json:
        words = {
            "verdicts": [contest_verdict(c) for c in contests],
            "findings": [f for c in contests for f in contest_findings(c)],
        }
        output.say_json(
            {
                "runs": comparison.table.to_dict("records"),
                "summary": comparison.summary.to_dict("records"),
            }
            | words
        )
        return
    for contest in contests:
        output.say(contest_verdict(contest))
        output.say_table(contest_columns(contest), len(contest.rows))
        for finding in contest_findings(contest):
            output.say(f"\n! {finding}")
        output.say()
    if out:
        output.say(f"Report: {out / 'report.html'}")
