"""A worker imports modules once, for itself, and so misses what the user edits or sets in them."""

import contextlib
from argparse import Namespace
from collections.abc import Iterator
from itertools import islice
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

from thorndike.engine.constants import owners_in
from thorndike.engine.likeness import likeness, methods_of, read_by
from thorndike.errors import InputError
from thorndike.sweeps.cell import Cell
from thorndike.sweeps.own_code import is_own

Key = tuple[str, str]
"""A function or class, and a name that it reads."""
Constants = dict[Key, set[str]]
"""Several functions may have one name."""
_CODE = ""
_MOST_LEVELS, _MOST_ENTRIES = 3, 1000
_changing = set[Key]()


def constants_of(cell: Cell) -> Constants:
    """Of all the user's code that its runs might call."""
    interaction, _, outside = cell.example
    roots = interaction, *_code_of(cell.agent), *_code_of(outside)
    found, owners = Constants(), [*dict.fromkeys(owners_in(roots))]
    for owner in filter(is_own, owners):
        entries = [*_attributes_of(owner)] if isinstance(owner, type) else []
        for function in dict(methods_of(owner)).values() if isinstance(owner, type) else [owner]:
            if is_own(function):
                entries += _read_by(function)
                inner = dict.fromkeys(owners_in(tuple(read_by(function).values())))
                owners += [each for each in inner if each not in owners]
        for key, value in entries:
            found.setdefault(key, set()).add(value)
    return found


@contextlib.contextmanager
def requiring(wanted: Constants, cell: Cell) -> Iterator[None]:
    """For a worker's runs. What they change themselves, such as a counter, is no constant."""
    before = constants_of(cell)
    yield
    after = constants_of(cell)
    _changing.update(key for key in before | after if before.get(key) != after.get(key))
    for place, name in sorted((after.keys() & wanted.keys()) - _changing):
        if after[place, name] - wanted[place, name]:
            raise InputError(
                f"A worker has another version of {place}. Restart the workers with this one."
                if name == _CODE
                else f"{name}, which {place} reads, has another value in a worker, as workers "
                "import modules for themselves. Make it a field, or restart them after an edit."
            )


def _code_of(root: Any) -> list[Any]:
    """The classes and functions in an agent, or in an environment and its wrappers."""
    objects = {id(root): root}
    for each in (pending := [root]):
        for inner in getattr(each, "__dict__", {}).values():
            is_code = isinstance(inner, FunctionType) or is_own(type(inner))
            if (is_code or hasattr(type(inner), "unwrapped")) and id(inner) not in objects:
                pending.append(objects.setdefault(id(inner), inner))
    return [each if isinstance(each, FunctionType) else type(each) for each in pending]


def _read_by(function: Any) -> Iterator[tuple[Key, str]]:
    yield (function.__qualname__, _CODE), repr(likeness(function.__code__))
    yield from _settings(function.__qualname__, read_by(function))


def _attributes_of(cls: type) -> Iterator[tuple[Key, str]]:
    for base in filter(is_own, cls.__mro__):
        public = {name: value for name, value in vars(base).items() if not name.startswith("_")}
        yield from _settings(base.__qualname__, public)


def _settings(place: str, values: dict[str, Any]) -> Iterator[tuple[Key, str]]:
    for name, value in values.items():
        for label, each in islice(_entries(name, value, _MOST_LEVELS), _MOST_ENTRIES):
            is_data = not (callable(each) or isinstance(each, ModuleType))
            if is_data and (form := likeness(each)) is not None:
                yield (place, label), repr(form)


def _entries(label: str, value: Any, levels: int) -> Iterator[tuple[str, Any]]:
    """Each goes by its own name, so two caches that hold different ones still agree."""
    yield label, value
    if not levels or callable(value):
        return
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _entries(f"{label}[{key!r}]", each, levels - 1)
    elif isinstance(value, SimpleNamespace | Namespace) or is_own(type(value)):
        for key, each in getattr(value, "__dict__", {}).items():
            yield from _entries(f"{label}.{key}", each, levels - 1)
