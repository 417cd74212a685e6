"""`thorndike condition`."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

import thorndike as td
from thorndike.cli import options, output
from thorndike.cli.claims import claim, files_in
from thorndike.cli.options import text
from thorndike.errors import InputError

_TABLES = "strengths", "trials", "steps"
_DESIGN = (
    "A CSV or xlsx file, or groups such as 'Blocking: 10A+ | 10AB+/10C- | B?', with | between "
    "phases, / between intermixed trials and ? for a test."
)
_Text = str | None
_Texts = list[str] | None


def condition(
    design: Annotated[list[str], typer.Argument(help=_DESIGN, show_default=False)],
    model: Annotated[_Text, text("rescorla-wagner (the default) or td.", kind="NAME")] = None,
    salience: Annotated[
        _Texts, text("Of all cues, or of one, as in A=0.2. Repeatable.", kind="[CUE=]X")
    ] = None,
    initial: Annotated[
        _Texts, text("Strengths before the first trial. Repeatable.", kind="[CUE=]X")
    ] = None,
    us: Annotated[_Text, text("The size of the US. Default: 1.")] = None,
    context: Annotated[_Text, text("The salience of a cue that is always there.")] = None,
    configural: Annotated[_Text, text("The salience of a cue unique to each compound.")] = None,
    beta: Annotated[_Text, text("Rescorla-Wagner: the rate with the US. Default: 0.5.")] = None,
    beta_off: Annotated[_Text, text("Rescorla-Wagner: the rate without. Default: beta.")] = None,
    representation: Annotated[
        _Text, text("TD: microstimuli (the default), serial-compound or presence.", kind="NAME")
    ] = None,
    timing: Annotated[
        _Texts, text("TD: steps, as in A=0-25 or US=40. Repeatable.", kind="CUE=STEPS")
    ] = None,
    alpha: Annotated[_Text, text("TD: the step size. Default: 0.05.")] = None,
    gamma: Annotated[_Text, text("TD: the discount for each step. Default: 0.97.")] = None,
    lambda_: Annotated[_Text, text("TD: the trace decay. Default: 0.95.", "--lambda")] = None,
    setting: Annotated[
        _Texts,
        text(
            "Any option of the model, such as duration=50. Repeatable.", "--set", kind="NAME=VALUE"
        ),
    ] = None,
    order: Annotated[
        _Text, text("Within a phase: random (the default), alternating or written.", kind="HOW")
    ] = None,
    orders: Annotated[_Text, text("How many random orders are averaged. Default: 100.")] = None,
    seed: options.Seed = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Run a model of classical conditioning on an experiment's design."""
    claim(files_in(out, "report.html", *(f"{n}.csv" for n in _TABLES)), overwrite)
    chosen = options.given(
        **{"us": us, "context": context, "configural": configural, "orders": orders},
        **{"beta": beta, "beta_off": beta_off, "alpha": alpha, "gamma": gamma, "lambda_": lambda_},
    )
    others = {
        **{"model": model, "representation": representation, "order": order, "seed": seed},
        "salience": salience and options.given(**_by_cue("salience", salience)),
        "initial": initial and options.given(**_by_cue("initial", initial)),
        "timing": timing and _by_cue("timing", timing),
    }
    chosen |= {name: value for name, value in others.items() if value not in (None, [])}
    result = td.condition(_joined(design), **options.assignments(setting, **chosen))
    if out:
        _write(result, out)
    if json:
        output.say_json(_as_record(result))
    else:
        _say(result, out)


def _joined(arguments: list[str]) -> str:
    """An argument with a name or with phases begins a group. Any other adds to the last."""
    gaps = ["\n" if ":" in each or "|" in each.strip("| ") else " " for each in arguments]
    return "".join(map(str.__add__, gaps, arguments, strict=True)).strip()


def _by_cue(name: str, written: list[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for wish in (each for several in written for each in re.split(r",(?=[^,]*=)", several)):
        cue, _, value = wish.rpartition("=")
        if not cue and name == "timing":
            raise InputError(f"Name the stimulus in --timing {wish}, as in A=0-25 or US=40.")
        values[cue.strip(" ()") or "*"] = value
    return values


def _write(result: Any, out: Path) -> None:
    from thorndike.files.writer import write_table

    for name in _TABLES:
        if len(table := getattr(result, name)):
            write_table(out / f"{name}.csv", {column: table[column] for column in table})
        else:
            (out / f"{name}.csv").unlink(missing_ok=True)  # It would pass for part of this result.
    td.report(result, out / "report.html")


def _as_record(result: Any) -> dict[str, Any]:
    return {
        "model": result.model.name,
        "settings": vars(result.model) | vars(result.order),
        "design": {group.name: str(group) for group in result.design.groups},
        "final": result.final,
        "findings": result.findings,
    } | {
        name: getattr(result, name).to_dict("records") for name in ("tests", "strengths", "trials")
    }


def _say(result: Any, out: Path | None) -> None:
    from thorndike.reports import conditioning_page as words

    output.say(f"{words.conditioning_title(result)}\n{words.conditioning_verdict(result)}")
    for listing in words.conditioning_listings(result):
        output.say(f"\n{listing.title}:")
        output.say_table(listing.columns, listing.total)
    for finding in result.findings:
        output.say(f"\n! {finding}")
    if out:
        output.say(f"\nReport: {out / 'report.html'}")
