"""Where a training command keeps its work."""

from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path
from typing import NoReturn

import typer

from thorndike.cli import output
from thorndike.cli.claims import claim, files_in
from thorndike.errors import InputError


def claim_saves(
    name: str,
    others: Iterable[str],
    out: Path | None,
    save: Path | None,
    resume: Path | None,
    overwrite: bool,
    log: Path | None = None,
) -> list[Path]:
    """The files to save to. Resuming may replace the resumed file, and the results beside it."""
    in_out, named = files_in(out, name), [save] if save else []
    results, logs = files_in(out, *others), [log] if log else []
    taken = {path.resolve() for path in in_out + named}
    for path in results + logs:
        if path.resolve() in taken:
            raise InputError(f"Two results would be written to {path}. Give each its own file.")
        taken.add(path.resolve())
    claim(logs, overwrite)
    for saved, files in ((in_out, results), (named, [])):
        continues = resume is not None and any(path.resolve() == resume.resolve() for path in saved)
        claim([*saved, *files], overwrite or continues)
    return [*in_out, *named]


def keep_and_exit(
    save: Callable[[Path], None], saves: list[Path], suffix: str, done: str
) -> NoReturn:
    spare = (Path(f"interrupted-{number}{suffix}") for number in count(1))
    save(path := saves[0] if saves else next(path for path in spare if not path.exists()))
    output.complain(f"Stopped after {done}. To go on, repeat the command with --resume {path}")
    raise typer.Exit(130)
