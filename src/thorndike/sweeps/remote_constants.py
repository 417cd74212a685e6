"""A worker imports modules afresh, and so misses what the user has since set in them."""

from collections.abc import Iterator
from typing import Any

from thorndike.engine.constants import compiled_in, owners_in
from thorndike.engine.likeness import likeness, methods_of, read_by
from thorndike.errors import InputError
from thorndike.sweeps.own_code import is_own

Constants = dict[tuple[str, str], set[str]]
"""By function and name. Several functions may have one name."""


def constants_of(root: Any) -> Constants:
    """Of all that might be compiled, as it may not have been here."""
    found, owners = Constants(), [*dict.fromkeys(owners_in(root))]
    for owner in filter(is_own, owners):
        for function in dict(methods_of(owner)).values() if isinstance(owner, type) else [owner]:
            for key, value in _data_read_by(function):
                found.setdefault(key, set()).add(value)
            inner = dict.fromkeys(owners_in(tuple(read_by(function).values())))
            owners += [each for each in inner if each not in owners]
    return found


def require_constants(root: Any, wanted: Constants) -> None:
    """For a worker, once it has compiled `root`."""
    for function, _ in compiled_in(root):
        for (place, name), value in _data_read_by(function):
            if value not in wanted.get((place, name), {value}):
                raise InputError(
                    f"{name}, which {place} reads, has another value in a worker, as workers "
                    "import modules afresh. Make it a field."
                )


def _data_read_by(function: Any) -> Iterator[tuple[tuple[str, str], str]]:
    for name, value in read_by(function).items():
        if not callable(value):
            yield (function.__qualname__, name), repr(likeness(value))
