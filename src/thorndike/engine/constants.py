"""The outside names that users' compiled code reads. Compiling fixes their values for good."""

import contextlib
import dis
import functools
import hashlib
from enum import Enum
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.extending import is_jitted

from thorndike.errors import InputError

MARK = "_reminder"
"""An attribute of users' inline functions."""
_MOST_COPIED_BYTES = 10**6  # Numba reads a larger array where it lies.
_PLAIN = int, float, complex, str, bytes, Enum, np.generic, np.dtype
_when_compiled: dict[Any, dict[str, dict[str, Any]]] = {}


def note_compiled(owner: Any, method: str, function: Any) -> None:
    """`owner` is an inline function, or a method's class, as unpickling may replace the method."""
    if method not in (noted := _when_compiled.setdefault(owner, {})):
        noted[method] = _constants_of(function)


def require_unchanged(owner: Any, callers: tuple[Any, ...] = ()) -> None:
    """In the functions and the parts that it names too."""
    for method, before in _when_compiled.get(owner, {}).copy().items():
        function = getattr(owner, method) if method else owner
        for name, value in _outside(function).items():
            if _likeness(value, ()) != before.get(name):
                raise InputError(
                    f"{name} has changed since {function.__qualname__} was compiled, which fixed "
                    "its value. Run again the definitions that use it, or make it a field."
                )
            for inner in _owners_in(value):
                if inner not in callers:
                    require_unchanged(inner, (*callers, inner))


def _owners_in(value: Any) -> list[Any]:
    if isinstance(value, tuple):
        return [type(value), *(owner for each in value for owner in _owners_in(each))]
    return [value] if isinstance(value, type | FunctionType) else []


def _constants_of(function: Any, callers: tuple[Any, ...] = ()) -> dict[str, Any]:
    return {name: _likeness(value, callers) for name, value in _outside(function).items()}


def _likeness(value: Any, callers: tuple[Any, ...]) -> Any:
    """Equal for a function that is defined again in the same words."""
    if (_is_inline(value) or is_jitted(value)) and value not in callers:
        function, inner = getattr(value, "py_func", value), (*callers, value)
        code, defaults = function.__code__, _likeness(function.__defaults__, inner)
        constants = _constants_of(function, inner)
        return code.co_code, code.co_names, code.co_consts, defaults, constants
    if isinstance(value, np.ndarray):
        sample = value.flat[:: 1 if value.nbytes <= _MOST_COPIED_BYTES else 1 + value.size // 1000]
        return value.shape, value.dtype, hashlib.sha256(sample.tobytes()).digest()
    if isinstance(value, tuple):
        return [type(value), *(_likeness(each, callers) for each in value)]
    if isinstance(value, type):
        return value
    return repr(value) if isinstance(value, _PLAIN) else getattr(value, "__name__", None)


def _is_inline(value: Any) -> bool:
    """Of a user's. Other plain functions are not followed, as they may keep any state."""
    return isinstance(value, FunctionType) and MARK in vars(value)


def _outside(function: Any) -> dict[str, Any]:
    """With what it reads from modules, under dotted names."""
    found = outside_names(function)
    for name, *attributes in _chains_in(function.__code__):
        value = found.get(name)
        for attribute in attributes:
            if isinstance(value, ModuleType):
                name, value = f"{name}.{attribute}", getattr(value, attribute, None)
                found[name] = value
    return found


def outside_names(function: Any) -> dict[str, Any]:
    """The globals that it reads, and the variables that it encloses."""
    code, scope = function.__code__, function.__globals__
    found = {name: scope[name] for name, *_ in _chains_in(code) if name in scope}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # It is yet to be assigned.
            found[name] = cell.cell_contents
    return found


@functools.cache
def _chains_in(code: CodeType, locals_: frozenset[str] = frozenset()) -> list[list[str]]:
    """Each outside name that is read, and the attributes that are then read from it in turn."""
    chains: list[list[str]] = []
    chain, locals_ = list[str](), locals_.union(code.co_cellvars)
    for step in dis.get_instructions(code):
        is_enclosed = step.opname == "LOAD_DEREF" and step.argval not in locals_
        if is_enclosed or step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            chains.append(chain := [step.argval])
        elif step.opname == "LOAD_ATTR":
            chain.append(step.argval)
        elif step.opname != "EXTENDED_ARG":
            chain = []
    nested = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return chains + [chain for inner in nested for chain in _chains_in(inner, locals_)]
