"""Tells the files that this user saved here from those that anyone could have written."""

import contextlib
import hmac
import json
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from thorndike.files.cache import cache_folder

_KEY_BYTES = 32


def signature_of(record: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> str | None:
    """None where no key can be kept. Losing it costs only speed, so it lives in the cache."""
    path = cache_folder() / "key"
    if not (key := _kept_key(path) or _new_key(path)):
        return None
    forms = [(name, str(array.dtype), array.shape) for name, array in arrays.items()]
    signer = hmac.new(key, json.dumps([record, forms]).encode(), "sha256")
    for array in arrays.values():
        signer.update(array.ravel().view(np.uint8).data)
    return signer.hexdigest()


def _kept_key(path: Path) -> bytes | None:
    with contextlib.suppress(OSError):
        if len(key := path.read_bytes()) == _KEY_BYTES:
            return key
    return None


def _new_key(path: Path) -> bytes | None:
    from filelock import FileLock  # Slow to import.

    with contextlib.suppress(OSError, NotImplementedError), FileLock(path.with_suffix(".lock")):
        if not _kept_key(path):  # Another process may have come first.
            path.unlink(missing_ok=True)
            path.touch(0o600)
            path.write_bytes(secrets.token_bytes(_KEY_BYTES))
    return _kept_key(path)
