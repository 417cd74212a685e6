"""All that a user's own objects are made of, code included, the same in every process."""

import dis
import functools
import hashlib
import inspect
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

_INSTALLED = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
_PLAIN = int, float, complex, str, bytes, np.generic, range, type(None)


def ingredients(value: Any, seen: dict[int, Any] | None = None) -> Iterator[Any]:
    """Pieces for a digest. Of an installed class or function it takes only the name and file."""
    seen = {} if seen is None else seen
    if isinstance(value, _PLAIN):
        yield value
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield from (value.dtype, value.shape, np.ascontiguousarray(value).reshape(-1).view("u1"))
    elif id(value) in seen:
        yield f"as number {seen[id(value)][0]}"
    else:
        seen[id(value)] = len(seen), value  # Held, so that its id is not used again.
        for inner in _inside(value):
            yield from ingredients(inner, seen)


def _inside(value: Any) -> list[Any]:
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if jitted := inspect.getattr_static(value, "py_func", None):  # `__getattr__` may do anything.
        return _definition(jitted)
    if isinstance(value, type | ModuleType) or inspect.isroutine(value):
        return _definition(value)
    if isinstance(value, Mapping):
        return [piece for item in value.items() for piece in item]
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, list | tuple):
        return [type(value), *value]
    if isinstance(value, property):
        return [value.fget]
    return [type(value), getattr(value, "__dict__", None), *_state(value)]


def _state(value: Any) -> list[Any]:
    """What a copy is made from. Frames, dates and the like keep nothing in `__dict__`."""
    try:
        pieces = value.__reduce_ex__(4)
        return [*pieces[:3], *(list(items or ()) for items in pieces[3:5])]
    except Exception:  # Locks, files and connections each refuse in their own way.
        return []


def _definition(value: Any) -> list[Any]:
    value = getattr(value, "__func__", value)
    if not is_own(value):
        name = getattr(value, "__qualname__", getattr(value, "__name__", ""))
        return [name, _contents(getattr(inspect.getmodule(value), "__file__", None))]
    if inspect.isfunction(value):
        scope, names = value.__globals__, _names_in(value.__code__)
        cells = [
            cell.cell_contents for cell in value.__closure__ or () if "empty" not in repr(cell)
        ]
        return [
            value.__code__,
            value.__defaults__,
            value.__kwdefaults__,
            *cells,
            *(scope[n] for n in names if n in scope),
            *filter(is_own, _imported_by(value.__code__)),
        ]
    members = {
        name: member
        for name, member in getattr(value, "__dict__", {}).items()
        if not name.startswith("__") or inspect.isfunction(member)
    }
    return [members, *getattr(value, "__bases__", ())]


@functools.cache
def _contents(file: str | None) -> bytes:
    is_source = file and file.endswith(".py") and Path(file).is_file()
    return hashlib.sha256(Path(str(file)).read_bytes()).digest() if is_source else b""


def _imported_by(code: CodeType) -> list[ModuleType]:
    names = (step.argval for step in dis.get_instructions(code) if step.opname == "IMPORT_NAME")
    return [sys.modules[name] for name in names if name in sys.modules]


def _names_in(code: CodeType) -> list[str]:
    """Attributes' too, as Python has many ways to reach a global."""
    nested = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [*code.co_names, *(name for inner in nested for name in _names_in(inner))]


def is_own(definition: Any) -> bool:
    module = inspect.getmodule(definition)
    if module is None:  # As in a script run by `runpy`.
        return isinstance(definition, type) or inspect.isfunction(definition)
    package = module.__name__.partition(".")[0]
    place = _place_of(module) or _place_of(sys.modules.get(package))
    is_installed = (
        (not place and package in sys.stdlib_module_names)
        or place.startswith(_INSTALLED)
        or not {"site-packages", "dist-packages"}.isdisjoint(Path(place).parts)
        or package == "thorndike"
    )
    return module.__name__ == "__main__" or not is_installed


def _place_of(module: Any) -> str:
    """A package without `__init__.py` has only a folder."""
    return getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), "")
