"""Finished runs on disk, filed under a digest of all that decided them."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from thorndike.errors import InputError
from thorndike.files.archive import read_archive, write_archive
from thorndike.sweeps.cell import Batch, Cell

_KIND = "batch of runs"
_GRACE_SECONDS = 1.0


class Store:
    """Without a folder it uses the user's cache, and tidies up once the sweep is whole."""

    def __init__(self, folder: Path | None) -> None:
        self._is_temporary = folder is None
        self.folder = folder or platformdirs.user_cache_path("thorndike") / "sweeps"
        self._unsaved: list[tuple[Path, Batch]] = []
        self._used: set[Path] = set()
        self._began = time.monotonic()

    def saved(self, cell: Cell, seeds: range) -> Iterator[tuple[range, Batch]]:
        for path in sorted((self.folder / cell.key).glob("*.batch")):
            with contextlib.suppress(
                InputError, TypeError, ValueError
            ):  # A damaged one is run again.
                batch, first = (
                    Batch(**read_archive(path, _KIND)[1]),
                    int(path.stem.partition("-")[0]),
                )
                if batch.readings.shape[1:] == cell.empty_batch(0).readings.shape[1:]:
                    if first in seeds and first + len(batch.readings) <= seeds.stop:
                        self._used.add(path)
                    yield range(first, first + len(batch.readings)), batch

    def add(self, cell: Cell, seeds: range, batch: Batch) -> None:
        self._unsaved.append(
            (self.folder / cell.key / f"{seeds.start}-{seeds.stop - 1}.batch", batch)
        )
        self.flush()

    def flush(self, now: bool = False) -> None:
        """A sweep that is over within a second leaves the cache alone."""
        if self._is_temporary and not now and time.monotonic() - self._began < _GRACE_SECONDS:
            return
        # No sweep fails for want of a cache that nobody asked for.
        with contextlib.suppress(*[InputError] * self._is_temporary):
            while self._unsaved:
                path, batch = self._unsaved.pop(0)
                write_archive(path, _KIND, {}, vars(batch))
                self._used.add(path)

    def finish(self) -> None:
        """Another sweep may be waiting on the same folders, so only what this one used goes."""
        for path in self._used if self._is_temporary else []:
            with contextlib.suppress(OSError):
                path.unlink()
                path.parent.rmdir()

    def discard(self) -> None:
        for path in self.folder.glob("*/*.batch"):
            path.unlink(missing_ok=True)
