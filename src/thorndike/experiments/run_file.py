"""Runs on disk."""

from dataclasses import asdict, fields
from typing import Any

import numpy as np

from thorndike.engine.names import names_from_json
from thorndike.engine.spaces import Box
from thorndike.experiments.episode_log import EPISODE
from thorndike.experiments.run_record import Checkpoint, RunRecord, Summary
from thorndike.experiments.scores import Exact, SavedScores
from thorndike.files.archive import damaged, read_archive, write_archive
from thorndike.files.atomic import PathLike
from thorndike.files.signing import signature_of
from thorndike.problems.problem import Panel

KIND = "run"
_ARRAYS = (
    "table",
    "estimates",
    "visits",
    "episode_log",
    "snapshot_steps",
    "snapshots",
    "measure_curves",
)
_CHECKPOINT = "checkpoint/"


def write_run(run: RunRecord, path: PathLike, score: bool) -> None:
    arrays = {name: getattr(run, name) for name in _ARRAYS}
    arrays |= {_CHECKPOINT + name: array for name, array in run.checkpoint.arrays.items()}
    record = {
        "summary": asdict(run.summary),
        "states": _split(run.states, "box/", arrays)
        if isinstance(run.states, Box)
        else run.states.to_json(),
        "played": run.played,
        "actions": run.actions.to_json(),
        "checkpoint": run.checkpoint.record,
        "panels": [
            _split(panel, f"panel{n}/", arrays) for n, panel in enumerate(run.source.panels)
        ],
        "exact": _split(run.exact, "exact/", arrays) if score and run.exact else None,
    }
    signature = None if run.checkpoint.is_foreign else signature_of(record, arrays)
    write_archive(path, KIND, {**record, "signature": signature}, arrays)


def read_run(path: PathLike) -> dict[str, Any]:
    """The fields of a run."""
    record, arrays = read_archive(path, KIND)
    try:
        signed = {key: record[key] for key in record if key not in ("kind", "version", "signature")}
        signature = record.get("signature")
        is_foreign = not signature or signature != signature_of(signed, arrays)
        panels = [
            Panel(**kept, **_under(f"panel{n}/", arrays)) for n, kept in enumerate(record["panels"])
        ]
        exact = Exact(**record["exact"], **_under("exact/", arrays)) if record["exact"] else None
        run: dict[str, Any] = {
            "summary": Summary(**record["summary"]),
            "states": names_from_json(record["states"])
            if record["states"]
            else Box(**_under("box/", arrays)),
            "played": [float(total) for total in record["played"]],
            "actions": names_from_json(record["actions"]),
            "checkpoint": Checkpoint(record["checkpoint"], _under(_CHECKPOINT, arrays), is_foreign),
            "source": SavedScores(tuple(panels), exact, record["summary"]["agent"]),
            **{name: arrays[name] for name in _ARRAYS},
        }
        _check_sizes(RunRecord(**run))
    except (LookupError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise damaged(path, KIND) from error
    return run


def _split(record: Any, prefix: str, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    """The plain fields of a dataclass. Its arrays are added to `arrays`."""
    values = {field.name: getattr(record, field.name) for field in fields(record)}
    arrays |= {
        prefix + name: value for name, value in values.items() if isinstance(value, np.ndarray)
    }
    return {name: value for name, value in values.items() if not isinstance(value, np.ndarray)}


def _under(prefix: str, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    return {
        name.removeprefix(prefix): array
        for name, array in arrays.items()
        if name.startswith(prefix)
    }


def _check_sizes(run: RunRecord) -> None:
    states, actions = 0 if isinstance(run.states, Box) else len(run.states), len(run.actions)
    readings, columns = len(run.snapshot_steps), actions if states else 0
    shapes = [
        (run.table, (states, run.table.shape[-1] if run.summary.predicts else columns)),
        (run.estimates, (states,)),
        (run.visits, (states,)),
        (run.snapshots, (readings, states)),
        (run.measure_curves, (readings, len(run.summary.measure_names))),
    ]
    if not readings or any(array.shape != shape for array, shape in shapes):
        raise ValueError("the arrays do not fit together")
    if run.episode_log.dtype != EPISODE:
        raise ValueError("the episodes have other fields")
    if not run.summary.predicts and ((run.snapshots < -1) | (run.snapshots >= actions)).any():
        raise ValueError("a policy names no action")
