"""The places that a command will write, which are its own until it ends."""

import contextlib
import os
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path

from thorndike.errors import InputError

held = contextlib.ExitStack()


def claim(paths: Iterable[Path], overwrite: bool) -> None:
    """Refuse, before any work, places that cannot be written or that hold or await a result."""
    for path in paths:
        try:
            folder = next(parent for parent in path.absolute().parents if parent.exists())
            is_writable = folder.is_dir() and os.access(folder, os.W_OK)
        except OSError:
            is_writable = False
        if not is_writable or (path.exists() and not path.is_file()):
            raise InputError(f"Cannot write {path}. Choose another place.")
        _hold(path)  # First, or a command that ends now could be overlooked.
        if path.exists() and not overwrite:
            raise InputError(
                f"{path} holds an earlier result. Choose another place, or add --overwrite."
            )


def _hold(path: Path) -> None:
    from filelock import FileLock, Timeout  # Slow to import.

    target = Path(os.path.realpath(path))
    lock = target.with_name(f".{zlib.crc32(os.fsencode(target.name)):08x}.lock")
    for folder in reversed([parent for parent in target.parents if not parent.exists()]):
        held.callback(_if_possible, folder.rmdir)
    try:
        held.enter_context(FileLock(lock, blocking=False, is_singleton=True))
    except Timeout:
        raise InputError(
            f"Another command will write {path}. Choose another place, or wait until it ends."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
    held.callback(_if_possible, lock.unlink)


def _if_possible(remove: Callable[[], None]) -> None:
    with contextlib.suppress(OSError):
        remove()


def files_in(folder: Path | None, *names: str) -> list[Path]:
    return [folder / name for name in names] if folder else []
