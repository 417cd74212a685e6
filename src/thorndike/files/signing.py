"""Tells the files that this user saved here from those that anyone could have written."""

import contextlib
import hmac
import json
import secrets
from collections.abc import Mapping
from typing import Any

import numpy as np
import platformdirs

from thorndike.errors import InputError
from thorndike.files.atomic import atomic_file

_KEY_BYTES = 32


def signature_of(record: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> str:
    forms = [(name, str(array.dtype), array.shape) for name, array in arrays.items()]
    signer = hmac.new(_key(), json.dumps([record, forms]).encode(), "sha256")
    for array in arrays.values():
        signer.update(array.ravel().view(np.uint8).data)
    return signer.hexdigest()


def _key() -> bytes:
    """Losing it costs only speed, so it lives in the cache, and need not be kept at all."""
    path, fresh = platformdirs.user_cache_path("thorndike") / "key", secrets.token_bytes(_KEY_BYTES)
    with contextlib.suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        if len(kept := path.read_bytes()) == _KEY_BYTES:
            return kept
        with atomic_file(path) as file:
            file.write(fresh)
    return fresh
