"""Sweeps written in TOML."""

import os
import tomllib
from pathlib import Path
from typing import Any

from thorndike.api import problems
from thorndike.errors import InputError


def is_sweep_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".toml"


def read_sweep(path: Any) -> tuple[list[Any], Any, dict[str, Any]]:
    """The problems, the agents and the other settings."""
    from thorndike.files.cells import read_text  # Slow: imports pandas.

    try:
        written = _folded(tomllib.loads("\n".join(read_text(path).splitlines())))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct it there.") from None
    sources = written.pop("problems", None) or written.pop("problem", None)
    if not sources:
        raise InputError(f'{path} names no problem. Add a line such as problems = ["Taxi-v4"].')
    found = [
        _problem(source, Path(path))
        for source in (sources if isinstance(sources, list) else [sources])
    ]
    agents = written.pop("agents", None) or written.pop("agent", None)
    return (
        found,
        [_folded(a) if isinstance(a, dict) else a for a in agents]
        if isinstance(agents, list)
        else agents,
        written,
    )


def _folded(table: dict[str, Any]) -> dict[str, Any]:
    return {key.lower().replace("-", "_"): value for key, value in table.items()}


def _problem(source: Any, path: Path) -> Any:
    options = _folded(source) if isinstance(source, dict) else {"name": source}
    if not isinstance(name := options.pop("name", None), str):
        raise InputError(f"{path}: each problem needs a name in quotes, not {source!r}.")
    if ":" in name and not Path(name).suffix:  # Gymnasium would import that module.
        raise InputError(
            f"{path}: a file may not name a module, as {name!r} does. Give it on the command line."
        )
    return problems.problem(path.parent / name if Path(name).suffix else name, **options)
