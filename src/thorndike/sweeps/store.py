"""Finished runs on disk, filed under a digest of all that decided them."""

import contextlib
import time
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from thorndike.errors import InputError
from thorndike.files.archive import read_archive, write_archive
from thorndike.files.cache import cache_folder
from thorndike.sweeps.cell import Batch, Cell

_KIND = "batch of runs"
_GRACE_SECONDS = 1.0
_ABANDONED_AFTER_SECONDS = 30 * 24 * 3600


class Store:
    """Without a folder it uses the user's cache, and tidies up if its `with` block ends well."""

    def __init__(self, folder: Path | None) -> None:
        self._is_temporary = folder is None
        self.folder = folder or cache_folder() / "sweeps"
        self._unsaved: deque[tuple[float, Path, Batch]] = deque()
        self._used: set[Path] = set()
        self._began = time.monotonic()

    def saved(self, cell: Cell, seeds: range) -> Iterator[tuple[range, Batch]]:
        """The batches that hold any of `seeds`. A damaged one is left out, and so is run again."""
        for path in sorted((self.folder / cell.key).glob("*.batch")):
            with contextlib.suppress(TypeError, ValueError):
                first, last = map(int, path.stem.split("-"))
                if first < seeds.stop and last >= seeds.start:
                    batch = Batch(**read_archive(path, _KIND)[1])
                    if first in seeds and last in seeds:
                        self._used.add(path)
                    yield range(first, first + len(batch.readings)), batch

    def add(self, cell: Cell, seeds: range, batch: Batch) -> None:
        self._unsaved.append((time.monotonic(), self._path_of(cell, seeds), batch))
        self.flush()

    def withdraw(self, added: Iterable[tuple[Cell, range]]) -> None:
        self.flush(now=True)
        for cell, seeds in added:
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                self._path_of(cell, seeds).unlink()

    def _path_of(self, cell: Cell, seeds: range) -> Path:
        return self.folder / cell.key / f"{seeds.start}-{seeds.stop - 1}.batch"

    def flush(self, now: bool = False) -> None:
        """A batch for the cache waits a second, in which the sweep may come to its end."""
        due = time.monotonic() - (_GRACE_SECONDS if self._is_temporary and not now else 0)
        # No sweep fails for want of a cache that nobody asked for.
        with contextlib.suppress(*[InputError] * self._is_temporary):
            while self._unsaved and self._unsaved[0][0] <= due:
                _, path, batch = self._unsaved.popleft()
                write_archive(path, _KIND, {}, vars(batch))
                self._used.add(path)

    def settle(self) -> None:
        """Before slow work with no `flush` in it. Only a sweep's first second is left waiting."""
        self.flush(now=time.monotonic() - self._began > _GRACE_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type | None, *_: object) -> None:
        if error:
            self.flush(now=True)
        else:
            self._tidy()

    def _tidy(self) -> None:
        """Other sweeps may be waiting in the cache, so only this one's files and old ones go."""
        for path in list(self.folder.glob("*/*")) if self._is_temporary and self._used else []:
            with contextlib.suppress(OSError):
                age = time.time() - path.stat().st_mtime
                if path in self._used or age > _ABANDONED_AFTER_SECONDS:
                    path.unlink()
                    path.parent.rmdir()

    def discard(self, cells: Iterable[Cell]) -> None:
        for cell in cells:
            for path in (self.folder / cell.key).glob("*.batch"):
                path.unlink(missing_ok=True)
