"""The outside names that users' compiled code reads. Compiling fixes their values for good."""

import contextlib
import dis
import functools
import hashlib
from collections.abc import Hashable
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from thorndike.errors import InputError

MARK = "_reminder"
"""An attribute of users' inline functions."""
_MOST_COPIED_BYTES = 10**6  # Numba reads a larger array where it lies.
_PLAIN = int, float, complex, str, np.generic
_when_compiled: dict[Hashable, dict[str, Any]] = {}


def note_compiled(key: Hashable, function: Any) -> None:
    """`key` is the function, or a method's class and name, as unpickling may replace the method."""
    _when_compiled.setdefault(key, _constants_of(function))


def require_unchanged(key: Hashable, function: Any, callers: tuple[Any, ...] = ()) -> None:
    """In the functions that it calls too."""
    if before := _when_compiled.get(key):
        for name, likeness in _constants_of(function).items():
            if likeness != before.get(name):
                raise InputError(
                    f"{name} has changed since {function.__qualname__} was compiled, which fixed "
                    "its value. Run again the definitions that use it, or make it a field."
                )
    for value in _outside(function).values():
        if _is_inline(value) and value not in callers:
            require_unchanged(value, value, (*callers, value))


def _constants_of(function: Any, callers: tuple[Any, ...] = ()) -> dict[str, Any]:
    return {name: _likeness(value, callers) for name, value in _outside(function).items()}


def _likeness(value: Any, callers: tuple[Any, ...]) -> Any:
    if _is_inline(value) and value not in callers:
        code, inner = value.__code__, (*callers, value)
        defaults = _likeness(value.__defaults__, inner)
        return code.co_code, code.co_names, code.co_consts, defaults, _constants_of(value, inner)
    if isinstance(value, np.ndarray):
        sample = value.flat[:: 1 if value.nbytes <= _MOST_COPIED_BYTES else 1 + value.size // 1000]
        return value.shape, value.dtype, hashlib.sha256(sample.tobytes()).digest()
    if isinstance(value, tuple):
        return [_likeness(each, callers) for each in value]
    return repr(value) if isinstance(value, _PLAIN) else None


def _is_inline(value: Any) -> bool:
    """Of a user's. Other functions are not followed, as they may keep any state."""
    return isinstance(value, FunctionType) and MARK in vars(value)


def _outside(function: Any) -> dict[str, Any]:
    code, scope = function.__code__, function.__globals__
    found = {name: scope[name] for name in _globals_in(code) if name in scope}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # It is yet to be assigned.
            found[name] = cell.cell_contents
    return found


@functools.cache
def _globals_in(code: CodeType) -> list[str]:
    """Not `co_names`, which lists attributes too."""
    own = [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"]
    nested = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return own + [name for inner in nested for name in _globals_in(inner)]
