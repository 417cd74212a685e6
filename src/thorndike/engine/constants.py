"""The outside names that users' compiled code reads. Compiling fixes their values for good."""

from collections.abc import Iterator
from dataclasses import dataclass
from types import FunctionType
from typing import Any
from weakref import WeakKeyDictionary

from numba.core import event

from thorndike.engine.likeness import likeness, read_by, unjitted
from thorndike.errors import InputError


@dataclass
class _Note:
    likenesses: dict[str, Any]
    owners: list[Any]
    """The functions and classes that it named then, whatever has their names now."""
    has_compiled: bool = False


_notes = WeakKeyDictionary[Any, _Note]()
_copies: dict[Any, dict[Any, str]] = {}
"""By inline function or by class: the copies that are compiled, and of which methods."""


def note_compiling(owner: Any, method: str, copy: Any) -> None:
    _copies.setdefault(owner, {})[copy] = method
    _note_of(copy)


def _note_of(function: Any) -> _Note:
    if function not in _notes:
        outside = read_by(function)
        likenesses = {name: likeness(value) for name, value in outside.items()}
        _notes[function] = _Note(likenesses, [*_owners_in(tuple(outside.values()))])
    return _notes[function]


class _Outcomes(event.Listener):  # type: ignore[misc]
    """Notes what users compile by Numba itself, too. Code that fails to compile fixes nothing."""

    def on_start(self, _: Any) -> None:
        pass

    def on_end(self, ended: Any) -> None:
        dispatcher = ended.data["dispatcher"]
        function = dispatcher.py_func
        if str(function.__module__).partition(".")[0] in ("numba", "thorndike"):
            return
        if dispatcher.overloads:  # The event's `is_failed` says the opposite of its name.
            _note_of(function).has_compiled = True
        elif function in _notes and not _notes[function].has_compiled:
            del _notes[function]


event.register("numba:compile", _Outcomes())


def _owners_in(value: Any) -> Iterator[Any]:
    """The functions and classes whose code may run where `value` is used."""
    if isinstance(value, tuple):
        yield type(value)
        for each in value:
            yield from _owners_in(each)
    elif isinstance(value := unjitted(value), type | FunctionType):
        yield value


def _compiled_in(root: Any) -> Iterator[tuple[Any, Any]]:
    """Each of a user's functions that `root` may call and that is compiled, and its copy."""
    owners = [*dict.fromkeys(_owners_in(root))]
    for owner in owners:
        for copy, method in _copies.get(owner, {owner: ""}).copy().items():
            if note := _notes.get(copy):
                # Unpickling replaces a method by one with globals of its own.
                yield getattr(owner, method) if method else owner, copy
                owners += [inner for inner in dict.fromkeys(note.owners) if inner not in owners]


def require_unchanged(root: Any) -> None:
    """Refuse a user's part whose compiled code would not do what its source now says."""
    for function, copy in _compiled_in(root):
        if likeness(function.__code__) != likeness(copy.__code__):
            raise InputError(f"{copy.__qualname__} has been replaced. Define its class again.")
        for name, value in read_by(function).items():
            if likeness(value) != _note_of(copy).likenesses.get(name):
                raise InputError(
                    f"{name} has changed since {function.__qualname__} was compiled, which fixed "
                    "its value. Run again the definitions that use it, or make it a field."
                )
