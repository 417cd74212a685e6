"""Saved results: a sealed zip of one JSON record and NumPy arrays, with a version and no pickle."""

import contextlib
import hashlib
import json
import os
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from thorndike.errors import InputError
from thorndike.files.atomic import PathLike, atomic_file

FORMAT_VERSION = 1
_RECORD, _SEAL = "record.json", "seal"
_MOST_DEFLATED = 2**18  # Small arrays are mostly empty buffers. Large ones would take too long.
_MOST_GROWTH = 2**27


def write_archive(
    path: PathLike, kind: str, record: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> None:
    text = json.dumps({"kind": kind, "version": FORMAT_VERSION, **record}).encode()
    with atomic_file(path) as file, zipfile.ZipFile(file, "w") as archive:
        with _new_member(archive, _RECORD, len(text)) as member:
            member.write(text)
        for name, array in arrays.items():
            with _new_member(archive, f"{name}.npy", array.nbytes) as member:
                np.save(member, array, allow_pickle=False)
        archive.writestr(zipfile.ZipInfo(_SEAL), _seal_of(archive.infolist()))


def _new_member(archive: zipfile.ZipFile, name: str, size: int) -> IO[bytes]:
    member = zipfile.ZipInfo(name)
    is_small = size <= _MOST_DEFLATED and sum(m.file_size for m in archive.filelist) < 2**26
    member.compress_type = zipfile.ZIP_DEFLATED if is_small else zipfile.ZIP_STORED
    return archive.open(member, "w", force_zip64=not is_small)


def _seal_of(members: Iterable[zipfile.ZipInfo]) -> bytes:
    """A zip tool that edits a member renews its checksum."""
    listed = sorted((m.filename, m.file_size, m.CRC) for m in members if m.filename != _SEAL)
    return hashlib.sha256(json.dumps(listed).encode()).hexdigest().encode()


def read_archive(path: PathLike, kind: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    try:
        with Path(path).open("rb") as file:
            record, arrays = _contents(file)
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Give the saved file in it.") from None
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check the path.") from None
    except PermissionError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Change its permissions.") from None
    except MemoryError:
        raise InputError(
            f"{path} does not fit in free memory. Open it where there is more."
        ) from None
    except Exception as error:  # Damaged bytes surface as a dozen kinds of error.
        raise damaged(path, kind) from error
    if record["version"] > FORMAT_VERSION:
        raise InputError(
            f"{path} is in format {record['version']}, from a newer thorndike. Upgrade to open it."
        )
    if record.get("kind") != kind:
        raise InputError(f"{path} holds a {record.get('kind')!s:.40}, not a {kind}.")
    return record, arrays


def _contents(file: IO[bytes]) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    with _opened(file) as archive:
        record = json.loads(archive.open(_RECORD).read(archive.getinfo(_RECORD).file_size + 1))
        if record["version"] > FORMAT_VERSION:
            return record, {}
        if archive.open(_SEAL).read(100) != _seal_of(archive.infolist()):
            raise ValueError("it was edited")
        names = [name for name in archive.namelist() if name not in (_RECORD, _SEAL)]
        return record, {name.removesuffix(".npy"): _read_array(archive, name) for name in names}


def _opened(file: IO[bytes]) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(file)
    if unpacked_size(archive) > os.fstat(file.fileno()).st_size + _MOST_GROWTH:
        raise ValueError("it unpacks to too much")
    return archive


def unpacked_size(archive: zipfile.ZipFile) -> int:
    """The most that reading it in pieces can yield."""
    if {m.compress_type for m in archive.filelist} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise ValueError("zipfile does not bound this kind of compression")
    return sum(member.file_size for member in archive.filelist)


def kind_of(path: PathLike) -> Any:
    """What the file says that it holds. None if it cannot say, which reading it will explain."""
    with contextlib.suppress(Exception), Path(path).open("rb") as file, _opened(file) as archive:
        return json.loads(archive.open(_RECORD).read(40).partition(b",")[0] + b"}")["kind"]
    return None


def _read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(name) as file:
        array: np.ndarray = np.lib.format.read_array(file, allow_pickle=False)
        if file.read(1):  # The checksum is verified only at the end.
            raise ValueError("bytes follow the array")
    return array


def damaged(path: PathLike, kind: str) -> InputError:
    return InputError(
        f"{path} is damaged or edited, or is not a saved {kind}. Use another copy, or remake it."
    )
