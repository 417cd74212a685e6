"""The places that a command will write, which are its own until it ends."""

import contextlib
import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from thorndike.errors import InputError

held = contextlib.ExitStack()


def claim(paths: Iterable[Path], overwrite: bool) -> None:
    """Refuse, before any work, places that cannot be written or that hold or await a result."""
    for path in paths:
        _hold(path)  # First, or a command that ends now could be overlooked.
        try:
            folder = next(parent for parent in path.absolute().parents if parent.exists())
            is_writable = folder.is_dir() and os.access(folder, os.W_OK)
            is_taken, is_file = path.exists(), path.is_file()
        except OSError:
            is_writable = False
        if not is_writable or (is_taken and not is_file):
            raise InputError(f"Cannot write {path}. Choose another place.")
        if is_taken and not overwrite:
            raise InputError(
                f"{path} holds an earlier result. Choose another place, or add --overwrite."
            )


def _hold(path: Path) -> None:
    from filelock import FileLock, Timeout  # Slow to import.

    from thorndike.files.atomic import remove_drafts
    from thorndike.files.cache import cache_folder

    name = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()
    lock = cache_folder() / "locks" / name
    try:
        held.enter_context(FileLock(lock, blocking=False, is_singleton=True))
    except Timeout:
        raise InputError(
            f"Another command will write {path}. Choose another place, or wait until it ends."
        ) from None
    except OSError:  # No command fails for want of a cache.
        return
    held.callback(_remove, lock)
    remove_drafts(path)


def _remove(lock: Path) -> None:
    with contextlib.suppress(OSError):
        lock.unlink()


def files_in(folder: Path | None, *names: str) -> list[Path]:
    return [folder / name for name in names] if folder else []
