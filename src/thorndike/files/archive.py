"""Saved results: a zip of one JSON record and NumPy arrays, with a version and no pickle."""

import contextlib
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from thorndike.errors import InputError
from thorndike.files.atomic import PathLike, atomic_file

FORMAT_VERSION = 1
_RECORD = "record.json"


def write_archive(
    path: PathLike, kind: str, record: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> None:
    with atomic_file(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_RECORD, json.dumps({"kind": kind, "version": FORMAT_VERSION, **record}))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_archive(path: PathLike, kind: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    if not Path(path).is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if sum(member.file_size for member in members) > Path(path).stat().st_size:
                raise ValueError("it is compressed")
            record = json.loads(archive.read(_RECORD))
            version, found = int(record["version"]), record["kind"]
            arrays = {
                member.filename.removesuffix(".npy"): _read_array(archive, member)
                for member in members
                if member.filename != _RECORD
            }
    except Exception as error:  # Damaged bytes surface as a dozen kinds of error.
        raise damaged(path, kind) from error
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} is in format {version}, from a newer thorndike. Upgrade to open it."
        )
    if found != kind:
        raise InputError(f"{path} holds a {found}, not a {kind}.")
    return record, arrays


def kind_of(path: PathLike) -> Any:
    """What the file says that it holds. None if it cannot say, which reading it will explain."""
    with (
        contextlib.suppress(Exception),
        zipfile.ZipFile(path) as archive,
        archive.open(_RECORD) as record,
    ):
        return json.loads(record.read(40).partition(b",")[0] + b"}")["kind"]
    return None


def _read_array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray:
    with archive.open(member) as file:
        array: np.ndarray = np.lib.format.read_array(file, allow_pickle=False)
        if file.read(1):  # The checksum is verified only at the end.
            raise ValueError("bytes follow the array")
    return array


def damaged(path: PathLike, kind: str) -> InputError:
    return InputError(
        f"{path} is damaged, or is not a saved {kind}. Use another copy, or remake it."
    )
