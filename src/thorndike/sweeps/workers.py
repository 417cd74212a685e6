"""Batches in other processes, whose own imports miss what the user has since edited or set."""

import functools
import pickle
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError
from uuid import UUID, uuid4

import cloudpickle
import numpy as np

from thorndike.engine.compile import source_digest
from thorndike.errors import InputError
from thorndike.experiments.interrupts import stoppable
from thorndike.sweeps.batches import Runner, Wanted
from thorndike.sweeps.cell import Batch, Cell


class Doubtful(Batch):
    """From a worker with other code or data. The difference may be harmless, as in a counter."""


def for_workers(family: list[Cell]) -> Callable[[Wanted], tuple[Batch, float]]:
    cell = family[0]
    try:
        pickled = cloudpickle.dumps(family, protocol=5)  # This keeps shared arrays read-only.
    except (NameError, TypeError, pickle.PicklingError) as error:  # The first, from an annotation.
        raise InputError(
            f"{type(cell.agent).__name__} on {cell.problem.name} cannot be sent to other "
            f"processes: {error}. Quote annotations that name what is not yet defined, or put your "
            "own classes in a module that the workers can import."
        ) from error
    return functools.partial(run_pickled, source_digest(), cell.key, uuid4(), pickled)


def run_pickled(
    source: str, key: str, sending: UUID, family: bytes, wanted: Wanted
) -> tuple[Batch, float]:
    """The family is this sweep's own `cloudpickle`, never a file's."""
    if source != source_digest():
        raise InputError("A worker has another version of thorndike. Install the same one on all.")
    key_here, runner = _unpickled(sending, family)
    batch, seconds = runner.run(wanted)
    return batch if key_here == key else Doubtful(**vars(batch)), seconds


@functools.lru_cache(8)
def _unpickled(sending: UUID, family: bytes) -> tuple[str, Runner]:
    """Anew for each sending, as others may have overwritten the classes of the same bytes."""
    cells = pickle.loads(family)
    return cells[0].key, Runner(cells)


class Audit:
    """Repeats here one doubtful run for each problem and kind of agent."""

    def __init__(self, interrupted: threading.Event) -> None:
        self._interrupted, self._checked = interrupted, set[Hashable]()

    def check(self, cell: Cell, seed: int, batch: Batch) -> None:
        """The first row of `batch` is of this cell and seed."""
        kind = id(cell.problem), type(cell.agent)
        if not isinstance(batch, Doubtful) or kind in self._checked:
            return
        self._checked.add(kind)
        here = self._repeat(cell, seed)
        # Code that draws random numbers of its own repeats nowhere.
        if not _agree(here, batch) and _agree(here, self._repeat(cell, seed)):
            raise InputError(
                f"Seed {seed} of {type(cell.agent).__name__} on {cell.problem.name} gives another "
                "result in a worker, which imports your modules for itself. Restart the workers "
                "after an edit, and pass what you set in a module or class as a field instead."
            )

    def _repeat(self, cell: Cell, seed: int) -> Batch:
        try:
            return stoppable(Runner([cell]).run, self._interrupted)([(0, range(seed, seed + 1))])[0]
        except CancelledError:
            raise KeyboardInterrupt from None


def _agree(first: Batch, second: Batch) -> bool:
    """Another processor may round differently."""
    pairs = zip(vars(first[:1]).values(), vars(second[:1]).values(), strict=True)
    return all(np.allclose(*pair, rtol=1e-9, atol=0, equal_nan=True) for pair in pairs)
