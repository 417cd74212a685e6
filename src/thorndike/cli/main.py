"""The entry point. Commands import the library only when they run, which keeps help quick."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from thorndike.cli import (
    backtest,
    claims,
    compare,
    condition,
    improve,
    listing,
    paper,
    play,
    reproduce,
    solve,
    trade,
    train,
)
from thorndike.cli.output import complain, say
from thorndike.errors import InputError

app = typer.Typer(
    help="Learn or solve a decision problem, and see how far the result is from the best possible.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    train.train,
    solve.solve,
    compare.compare,
    trade.trade,
    backtest.backtest,
    paper.paper,
    play.play,
    improve.improve,
    condition.condition,
    reproduce.reproduce,
):
    app.command()(command)
app.command("list")(listing.listing)


def _say_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"thorndike {version('thorndike')}")
        raise typer.Exit


@app.callback()
def _before_any(
    version: Annotated[
        bool, typer.Option("--version", callback=_say_version, help="Show the version and exit.")
    ] = False,
) -> None: ...


def main() -> None:
    try:
        with claims.held:
            app(prog_name="thorndike")
    except InputError as error:
        complain(f"Error: {error}")
        sys.exit(2)


def run() -> None:
    """`main` as a whole process. Collecting garbage seldom, and not at the end, saves a seventh."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    main()
