"""Sweeps written in TOML."""

import os
import tomllib
from pathlib import Path
from typing import Any

from thorndike.agents.catalog import parse
from thorndike.api import problems
from thorndike.errors import InputError

_TABLES = ".csv", ".tsv", ".txt", ".xlsx", ".xlsm"


def is_sweep_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".toml"


def read_sweep(path: Any) -> tuple[list[Any], Any, dict[str, Any]]:
    """The problems, the agents and the other settings."""
    from thorndike.files.cells import read_text  # Slow: imports pandas.

    text = "\n".join(read_text(path).splitlines())
    try:
        written = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct it there.") from None
    try:
        return _sweep_in(_folded(written), Path(path).parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _sweep_in(written: dict[str, Any], folder: Path) -> tuple[list[Any], Any, dict[str, Any]]:
    sources, agents = _entries(written, "problem"), _entries(written, "agent")
    if not sources:
        raise InputError('It names no problem. Add a line such as problems = ["Taxi-v4"].')
    settings = {key: _parsed(_located(value, folder)) for key, value in written.items()}
    agents = [_located(agent, folder) for agent in agents]
    return [_problem(source, folder) for source in sources], agents or None, settings


def _located(value: Any, folder: Path) -> Any:
    """With the names of tables, such as a policy or sales, taken from the file's folder."""
    if isinstance(value, dict):
        return {key: _located(each, folder) for key, each in value.items()}
    if isinstance(value, list):
        return [_located(each, folder) for each in value]
    is_table = isinstance(value, str) and value.lower().endswith(_TABLES)
    return str(folder / value) if is_table else value


def _parsed(value: Any) -> Any:
    if isinstance(value, dict):  # TOML's keys are always text.
        return {parse(key): each for key, each in value.items()}
    return parse(value) if isinstance(value, str) else value


def _entries(written: dict[str, Any], key: str) -> list[Any]:
    """Takes out what stands under the singular or the plural: one entry, or a list."""
    given = [written.pop(spelling, []) for spelling in (key, key + "s")]
    listed = [entry for some in given for entry in (some if isinstance(some, list) else [some])]
    return [_folded(entry) if isinstance(entry, dict) else entry for entry in listed]


def _folded(table: dict[str, Any]) -> dict[str, Any]:
    folded = {}
    for key, value in table.items():
        if (name := key.lower().replace("-", "_")) in folded:
            raise InputError(f"It sets {name} twice. Keep one.")
        folded[name] = value
    return folded


def _problem(source: Any, folder: Path) -> Any:
    options = dict(source) if isinstance(source, dict) else {"name": source}
    if not isinstance(name := options.pop("name", None), str):
        raise InputError(f"Each problem needs a name in quotes, not {source!r:.60}.")
    for key in options.keys() - {"item", "start"}:  # Those are names, whatever they look like.
        options[key] = _parsed(_located(options[key], folder))
    if "\n" not in name and Path(name).suffix:
        return problems.problem(folder / name, **options)
    if ":" in name and "\n" not in name:  # Gymnasium would import that module.
        raise InputError(
            f"A file may not name a module, as {name!r} does. Give it on the command line."
        )
    return problems.problem(name, **options)
