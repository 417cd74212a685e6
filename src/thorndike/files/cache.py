"""The user's folder for what may be lost."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """It may not be writable. A user with no home gets one that never is."""
    try:
        return platformdirs.user_cache_path("thorndike")
    except RuntimeError:
        return Path(os.devnull)
