"""What a function reads from outside, in a form that stays equal while its meaning does."""

import contextlib
import dis
import functools
import hashlib
import inspect
from collections.abc import Callable, Iterator
from enum import Enum, EnumType
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.dispatcher import Dispatcher
from numba.np.ufunc.dufunc import DUFunc

MARK = "_reminder"
"""An attribute of users' inline functions."""
_MOST_COPIED_BYTES = 10**6
_PLAIN = int, float, complex, str, bytes, Enum, np.generic, np.dtype


def likeness(value: Any, callers: tuple[Any, ...] = ()) -> Any:
    """Equal for a function or a class that is defined again in the same words."""
    value = unjitted(value)
    if isinstance(value, FunctionType | type) and value not in callers:
        return [likeness(each, (*callers, value)) for each in _definition(value)]
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, likeness(value.co_consts)
    if isinstance(value, np.ndarray):
        return _ReadInPlace(value) if value.nbytes > _MOST_COPIED_BYTES else _contents(value)
    if isinstance(value, tuple):
        kind = [type(value)] if hasattr(value, "_fields") else []
        return [likeness(each, callers) for each in (*kind, *value)]
    return repr(value) if isinstance(value, _PLAIN) else getattr(value, "__name__", None)


def unjitted(value: Any) -> Any:
    return vars(value)["__wrapped__"] if isinstance(value, Dispatcher | DUFunc) else value


def _definition(value: Any) -> list[Any]:
    """Only an inline function's globals count, as any other may keep any state there."""
    if isinstance(value, FunctionType):
        outside = read_by(value) if MARK in vars(value) else _enclosed(value)
        return [value.__code__, value.__defaults__, *outside.values()]
    if isinstance(value, EnumType):
        return [*value]
    if hasattr(value, "_fields"):
        return [value._fields, *methods_of(value)]
    return [value.__name__]


def methods_of(cls: type) -> Iterator[tuple[str, Callable[..., Any]]]:
    for name, method in inspect.getmembers(cls, inspect.isfunction):
        if not name.startswith("__") and name not in ("_asdict", "_replace"):
            yield name, method


def _contents(array: np.ndarray) -> str:
    return f"{array.shape} {array.dtype} {hashlib.sha256(array.tobytes()).hexdigest()}"


class _ReadInPlace:
    """Numba does not copy a large array. This keeps it alive, too."""

    def __init__(self, array: np.ndarray) -> None:
        self._array = array

    def __repr__(self) -> str:
        return _contents(self._array)

    def __eq__(self, other: object) -> bool:
        return self._array is getattr(other, "_array", None) or repr(self) == repr(other)


def read_by(function: Any) -> dict[str, Any]:
    """Its globals, the variables that it encloses, and modules' attributes under dotted names."""
    chains, scope = _chains_in(function.__code__), function.__globals__
    found = {name: scope[name] for name, *_ in chains if name in scope} | _enclosed(function)
    for name, *attributes in chains:
        value = found.get(name)
        for attribute in attributes:
            if isinstance(value, ModuleType):
                name, value = f"{name}.{attribute}", getattr(value, attribute, None)
                found[name] = value
        if isinstance(value, ModuleType):  # It is given another name, and then read.
            members = vars(value).keys() & function.__code__.co_names
            found |= {f"{name}.{member}": vars(value)[member] for member in sorted(members)}
    return found


def _enclosed(function: Any) -> dict[str, Any]:
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # It is yet to be assigned.
            found[name] = cell.cell_contents
    return found


@functools.cache
def _chains_in(code: CodeType, own: frozenset[str] = frozenset()) -> list[list[str]]:
    """Each outside name that is read, and the attributes that are then read from it in turn."""
    chains: list[list[str]] = []
    chain, own = list[str](), own.union(code.co_cellvars)
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL" or (step.opname == "LOAD_DEREF" and step.argval not in own):
            chains.append(chain := [step.argval])
        elif step.opname == "LOAD_ATTR":
            chain.append(step.argval)
        elif step.opname != "EXTENDED_ARG":
            chain = []
    nested = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return chains + [chain for inner in nested for chain in _chains_in(inner, own)]
