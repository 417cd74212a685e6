"""Batches in other processes, whose own imports miss what the user has since edited or set."""

import contextlib
import functools
import pickle
import sys
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import cloudpickle
import numpy as np

from thorndike.engine.compile import source_digest
from thorndike.errors import InputError
from thorndike.experiments.interrupts import stoppable
from thorndike.problems.problem import digest
from thorndike.sweeps.batches import Runner, Wanted
from thorndike.sweeps.cell import Batch, Cell
from thorndike.sweeps.own_code import is_own
from thorndike.sweeps.store import Store

_SPARE_SECONDS = 2

_first_seen: dict[str, tuple[ModuleSpec, str | None]] = {}


class Doubtful(Batch):
    """From a worker with other code or data. The difference may be harmless, as in a counter."""


def for_workers(family: list[Cell]) -> Callable[..., tuple[Batch | None, float]]:
    cell = family[0]
    try:
        # This protocol keeps shared arrays read-only.
        pickled = cloudpickle.dumps((family, _own_sources()), protocol=5)
    except (NameError, TypeError, pickle.PicklingError) as error:  # The first, from an annotation.
        raise InputError(
            f"{type(cell.agent).__name__} on {cell.problem.name} cannot be sent to other "
            f"processes: {error}. Quote annotations that name what is not yet defined, or put your "
            "own classes in a module that the workers can import."
        ) from error
    return functools.partial(run_pickled, source_digest(), cell.key, uuid4(), pickled)


def run_pickled(
    source: str, key: str, sending: UUID, family: bytes, wanted: Wanted, most_seconds: float
) -> tuple[Batch | None, float]:
    """The family is this sweep's own `cloudpickle`, never a file's."""
    if source != source_digest():
        raise InputError("A worker has another version of thorndike. Install the same one on all.")
    key_here, edited, runner = _unpickled(sending, family)
    if key_here != key and edited:
        raise InputError(
            f"A worker has imported another version of your module {edited[0]}. Give the workers "
            "the same file, then restart them and reload it here."
        )
    batch, seconds = runner.run(wanted, most_seconds)
    return Doubtful(**vars(batch)) if batch and key_here != key else batch, seconds


@functools.lru_cache(8)
def _unpickled(sending: UUID, family: bytes) -> tuple[str, list[str], Runner]:
    """Anew for each sending, as others may have overwritten the classes of the same bytes."""
    cells, sent = pickle.loads(family)
    key = cells[0].key  # First, as it may import more.
    edited = [name for name, source in _own_sources().items() if sent.get(name, source) != source]
    return key, edited, Runner(cells)


def _own_sources() -> dict[str, str]:
    """A digest of each of the user's modules, as it was when first seen since its last import."""
    for name, module in sys.modules.copy().items():
        spec = getattr(module, "__spec__", None)
        if spec and spec.name == name and _first_seen.get(name, [None])[0] is not spec:
            _first_seen[name] = spec, None
            if str(spec.origin).endswith(".py") and is_own(module):
                with contextlib.suppress(OSError):
                    _first_seen[name] = spec, digest(Path(spec.origin).read_bytes().splitlines())
    return {name: source for name, (_, source) in _first_seen.copy().items() if source}


class Audit:
    """Repeats here one doubtful run of each setting, or of as many as take a share of the time."""

    def __init__(self, store: Store) -> None:
        self._store, self._began = store, time.perf_counter()
        self._accepted: list[tuple[Cell, range]] = []
        self._checked: set[Cell] = set()
        self._seconds: dict[Hashable, float] = {}

    def check(self, cell: Cell, seeds: range, batch: Batch, interrupted: threading.Event) -> None:
        kind, began = (id(cell.problem), type(cell.agent)), time.perf_counter()
        is_first, spent = kind not in self._seconds, self._seconds.get(kind, 0.0)
        if cell not in self._checked and spent < _SPARE_SECONDS + (began - self._began) / 4:
            self._checked.add(cell)
            if _differs(cell, seeds[0], batch, interrupted):
                self._store.withdraw(self._accepted)
                raise InputError(
                    f"Seed {seeds[0]} of {type(cell.agent).__name__} on {cell.problem.name} gives "
                    "another result in a worker, which imports your modules for itself. Restart "
                    "the workers after an edit, pass what you set in a module or class as a "
                    "field, and use no random numbers but the seeded ones."
                )
            # The first has had to compile.
            self._seconds[kind] = 0.0 if is_first else spent + time.perf_counter() - began
        self._accepted.append((cell, seeds))


def _differs(cell: Cell, seed: int, batch: Batch, interrupted: threading.Event) -> bool:
    def repeat() -> Any:
        return stoppable(Runner([cell]).run, interrupted)([(0, range(seed, seed + 1))])[0]

    try:
        # Code that draws random numbers of its own repeats nowhere.
        return not _agree(here := repeat(), batch) and _agree(here, repeat())
    except CancelledError:
        raise KeyboardInterrupt from None
    except Exception:  # It needs what only workers have, such as data from a pool's initializer.
        return False


def _agree(first: Batch, second: Batch) -> bool:
    """Another processor may round differently."""
    pairs = zip(vars(first[:1]).values(), vars(second[:1]).values(), strict=True)
    return all(np.allclose(*pair, rtol=1e-9, atol=0, equal_nan=True) for pair in pairs)
