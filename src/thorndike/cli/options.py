"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from thorndike.errors import InputError


def text(meaning: str, *names: str, kind: str = "NUMBER") -> Any:
    """An option that the library reads and checks, so that 1e6 and Decay(1, 0.99) both pass."""
    return typer.Option(*names, help=meaning, metavar=kind, show_default=False)


Problem = Annotated[
    str, typer.Argument(help="A built-in name, a Gymnasium id, or a grid or model file.")
]
ProblemOptions = Annotated[
    list[str] | None,
    text(
        "An option of the problem, such as noise=0. Repeatable.",
        "--option",
        "-o",
        kind="NAME=VALUE",
    ),
]
AgentOptions = Annotated[
    list[str] | None,
    text("Any option of the agent, such as model=replay. Repeatable.", "--set", kind="NAME=VALUE"),
]
Gamma = Annotated[str | None, text("The discount for each step.")]
Steps = Annotated[str | None, text("Stop after this many steps. Default: 1e6.")]
Episodes = Annotated[str | None, text("Stop after this many episodes.")]
TimeLimit = Annotated[str | None, text("The most steps in an episode.")]
Seed = Annotated[int | None, text("The same seed gives the same result. Default: 0.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Out = Annotated[Path | None, text("Write report.html and CSV files to this folder.", kind="DIR")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier result.")]


def given(**options: str | None) -> dict[str, Any]:
    """The options that were given, as values."""
    from thorndike.agents.catalog import parse

    return {name: parse(value) for name, value in options.items() if value is not None}


def assignments(written: list[str] | None, **flags: Any) -> dict[str, Any]:
    """NAME=VALUE pairs as values, together with those of any `flags` that were given."""
    texts, flags = {}, {name: value for name, value in flags.items() if value is not None}
    for name, equals, value in (assignment.partition("=") for assignment in written or []):
        if not equals:
            raise InputError(f"Write the option {name!r} as NAME=VALUE.")
        if (name := name.strip().replace("-", "_")) in texts or name in flags:
            raise InputError(
                f"{name} is given twice. Give it once, with commas between any values."
            )
        texts[name] = value
    # An item's code, such as 1.10 or 10-2, is no number.
    names = {name: texts[name].strip("\"'") for name in texts.keys() & {"item"}}
    return flags | given(**texts) | names
