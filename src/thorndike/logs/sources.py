"""Parquet, JSON Lines and Minari as data frames, which the one table reader then takes."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from thorndike.errors import InputError

MINARI = "minari:"
_MOST_STATE_COLUMNS = 64


def name_of(source: Any) -> str:
    if isinstance(source, str | os.PathLike):
        return str(source)
    return str(source.id) if _is_dataset(source) else "The data frame"


def tabular(source: Any) -> Any:
    """A data frame, or the path of a text file or workbook."""
    if isinstance(source, pd.DataFrame):
        return source
    if isinstance(source, str) and source.startswith(MINARI):
        source = _load_dataset(source.removeprefix(MINARI))
    if _is_dataset(source):
        return _dataset_frame(source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"A log is a file, a data frame or a Minari dataset, not a {type(source).__name__}."
        )
    suffix = Path(source).suffix.lower()
    if suffix not in (".parquet", ".jsonl", ".ndjson"):
        return source
    try:
        with Path(source).open("rb") as file:  # Given a name, pandas would also fetch a URL.
            if suffix == ".parquet":
                return pd.read_parquet(file)
            return pd.read_json(
                file, lines=True, encoding="utf-8-sig", dtype=False, precise_float=True
            )
    except (OSError, ValueError, TypeError) as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        raise InputError(
            f"Cannot read {source}: {cause}. Check the path, or export it again."
        ) from None


def _is_dataset(source: Any) -> bool:
    return hasattr(source, "iterate_episodes")


def _load_dataset(name: str) -> Any:
    try:
        import minari

        return minari.load_dataset(name)
    except ImportError:
        raise InputError("Reading this needs Minari: pip install 'thorndike[minari]'.") from None
    except (OSError, ValueError):
        raise InputError(
            f"There is no local Minari dataset {name!r}. Fetch it with: minari download {name}"
        ) from None


def _dataset_frame(dataset: Any) -> pd.DataFrame:
    episodes = []
    for episode in dataset.iterate_episodes():
        if np.asarray(episode.actions).dtype.kind not in "iu" or np.ndim(episode.actions) != 1:
            raise InputError(f"The actions of {dataset.id} are not discrete. Use another dataset.")
        columns = {
            "episode": np.full(len(episode), episode.id),
            "action": episode.actions,
            "reward": episode.rewards,
            "terminated": episode.terminations,
        }
        for name, seen in _flattened("state", episode.observations).items():
            columns |= {name: seen[:-1], f"next_{name}": seen[1:]}
        episodes.append(columns)
    if not episodes:
        raise InputError(f"{dataset.id} has no episodes.")
    return pd.DataFrame({name: np.concatenate([e[name] for e in episodes]) for name in episodes[0]})


def _flattened(name: str, seen: Any) -> dict[str, np.ndarray]:
    """A column for each number of an observation."""
    if isinstance(seen, Mapping | tuple):
        parts = seen.items() if isinstance(seen, Mapping) else enumerate(seen)
        return {n: c for key, part in parts for n, c in _flattened(f"{name}_{key}", part).items()}
    if np.ndim(seen) == 1:
        return {name: np.asarray(seen)}
    if np.size(seen[0]) > _MOST_STATE_COLUMNS:
        raise InputError(
            f"An observation has over {_MOST_STATE_COLUMNS} numbers: too many for a table. "
            "Give a data frame with the few that matter."
        )
    return _flattened(name, tuple(np.reshape(seen, (len(seen), -1)).T))
