"""`thorndike reproduce`."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Annotated, Any

import typer

from thorndike.cli import options, output
from thorndike.cli.claims import claim, files_in
from thorndike.errors import InputError


def reproduce(
    names: Annotated[
        list[str] | None, typer.Argument(help="Studies, or all. Leave out to list them.")
    ] = None,
    setting: Annotated[
        list[str] | None,
        options.text(
            "A setting of the study, such as seeds=3. Repeatable.", "--set", kind="NAME=VALUE"
        ),
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Run small versions.")] = False,
    full: Annotated[
        bool, typer.Option("--full", help="Use the published sizes, past 2,000 runs too.")
    ] = False,
    long: Annotated[
        bool, typer.Option("--long", help="Let all include the studies that take minutes.")
    ] = False,
    seed: options.Seed = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Run a published experiment again, and check what it found."""
    from thorndike.api.studies import names_of_all, run_studies, study_named
    from thorndike.reports.study_page import published, settings_of, study_verdict

    if not names:
        _list_studies(json)
        return
    if quick and full:
        raise InputError("Give --quick or --full, not both.")
    settings: dict[str, Any] = {"size": "quick" if quick else "full" if full else "usual"}
    settings |= options.assignments(setting, seed=seed)
    wanted = [
        each for name in names for each in (names_of_all(long) if name.lower() == "all" else [name])
    ]
    studies = list({s.name: s for s in (study_named(name, **settings) for name in wanted)}.values())
    tables = [
        path for study in studies for path in (out.glob(f"{study.name}-*.csv") if out else ())
    ]
    # One table stands for them all, as each claim holds a file open.
    claim([*files_in(out, "report.html", "checks.csv"), *tables[:1]], overwrite)
    found = run_studies(studies)
    if out:
        _write(found, out)
    if json:
        checks = [asdict(check) for each in found for check in each.checks]
        output.say_json(
            {"checks": checks, "settings": {each.name: settings_of(each) for each in found}}
        )
        return
    for each in found:
        output.say(each.name)
        for check in each.checks:
            output.say(f"  {'holds' if check.holds else 'FAILS'}  {check.name}")
            output.say(f"         published: {published(check)}; measured: {check.measured}")
    output.say(f"\n{study_verdict(found)}" + (f"\nReport: {out / 'report.html'}" if out else ""))


def _write(found: list[Any], out: Path) -> None:
    from thorndike.files.atomic import write_text
    from thorndike.files.writer import write_table
    from thorndike.reports.study_page import check_columns, study_page

    write_table(out / "checks.csv", check_columns(found))
    for each in found:
        for figure in each.figures:
            write_table(out / f"{each.name}-{figure.name}.csv", figure.columns())
    write_text(out / "report.html", study_page(found).html())


def _list_studies(json: bool) -> None:
    from thorndike.reports.study_page import about
    from thorndike.studies.catalog import STUDIES

    if json:
        output.say_json({"studies": {name: about(study) for name, study in STUDIES.items()}})
        return
    for name, study in STUDIES.items():
        output.say(f"{name}{' (long)' * study.is_long}: {about(study)}")
        for field in fields(study):
            output.say(f"    {f'{field.name}={field.default!r}':<16}  {field.metadata['meaning']}")
