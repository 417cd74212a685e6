"""Entry points: functions compiled for exact argument types, and kept on disk."""

import contextlib
import functools
import hashlib
import re
import time
from collections.abc import Callable, Hashable
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from thorndike.engine.code_file import SUFFIX, CodeFile, short_digest
from thorndike.engine.index_checks import is_distrusted
from thorndike.engine.lending import LendingCompiler
from thorndike.engine.parts import is_ours
from thorndike.engine.targets import unannotated
from thorndike.engine.tree import holds_distrusted, part_classes
from thorndike.errors import InputError

_LIBRARY = Path(__file__).parents[1]
_NOT_THEIRS = {_LIBRARY.resolve().parent, Path(numba.__file__).resolve().parents[1]}
_entry_points: dict[Hashable, Any] = {}
_types: dict[Hashable, Any] = {}
_brief: set[Callable[..., Any]] = set()
_STALE_AFTER_SECONDS = 3600  # Long enough for a process that runs the older source to load it.


def compiled[F: Callable[..., Any]](function: F, *examples: Any, pinned: Any = None) -> F:
    """`function` for exactly the types of `examples`. It checks no types.

    Bind it once, keep it private, and validate in a wrapper. It checks indices if any array in
    `examples`, or in the part that is `pinned` for it, is `distrusted`. It releases the GIL, unless
    it is `brief`.
    """
    if numba.config.DISABLE_JIT:
        return np.errstate(all="ignore")(function)
    key = function, _shape_of(examples), _shape_of(pinned)
    if key not in _entry_points:
        # Not the dispatcher: it tells named tuples apart by name only, and costs 2 µs a call.
        signature, checks = tuple(map(type_of, examples)), holds_distrusted((examples, pinned))
        with global_compiler_lock:  # Threads that ask at once share one compilation.
            _entry_points[key] = _dispatcher(function, signature, checks).get_overload(signature)
    return cast(F, _entry_points[key])


def brief[F: Callable[..., Any]](function: F) -> F:
    """Marks an entry point that keeps the GIL, as handing it over would take longer than a call."""
    _brief.add(function)
    return function


def type_of(value: Any) -> Any:
    if (shape := _shape_of(value)) not in _types:
        _types[shape] = numba.typeof(value)
    return _types[shape]


def _shape_of(value: Any) -> Any:
    """All that decides the code for `value`, found twenty times faster than its Numba type."""
    if isinstance(value, np.ndarray):
        flags = value.flags
        layout = flags.c_contiguous, flags.f_contiguous, flags.writeable
        return value.dtype, value.ndim, layout, is_distrusted(value)
    if isinstance(value, tuple):
        return type(value), *map(_shape_of, value)
    if isinstance(value, int):
        return type(value), value < 2**63
    if isinstance(value, float | np.number | np.bool_ | None):
        return type(value)
    if isinstance(value, numba.types.Type):
        return value._code  # Hashing a type walks all that it holds. Its code is as unique.
    try:
        return numba.typeof(value)  # Two jitted functions, say, have one class and two types.
    except ValueError:
        return type(value)  # The part that holds it will refuse it by name.


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Decorate a function that Python calls seldom: each call finds the code for its types."""

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        return compiled(function, *arguments)(*arguments)

    return cast(F, call)


def return_type(function: Callable[..., Any], *examples: Any) -> Any:
    """The Numba type of what `function` returns for such arguments."""
    signature = tuple(map(numba.typeof, examples))
    return _dispatcher(function, signature, False).overloads[signature].signature.return_type


@functools.cache
def _dispatcher(function: FunctionType, signature: tuple[Any, ...], checks: bool) -> Any:
    classes = [cls for kind in signature for cls in part_classes(kind)]
    trusted = all(map(is_ours, [function, *classes]))
    name = _file_name(function, (signature, checks), classes)
    copy = unannotated(function)
    copy.__qualname__ = name
    dispatcher = numba.njit(
        nogil=function not in _brief,
        error_model="numpy",
        no_cfunc_wrapper=True,
        boundscheck=checks,
        pipeline_class=LendingCompiler,
    )(copy)
    if trusted:
        with contextlib.suppress(RuntimeError):  # Raised when no folder at all is writable.
            dispatcher.enable_caching()
            dispatcher._cache._cache_file = CodeFile(Path(dispatcher.stats.cache_path), name)
    try:
        with contextlib.suppress(OSError):  # A full disk loses the cache entry, not the code.
            dispatcher.compile(signature)
    except (NumbaError, UnsupportedBytecodeError) as error:
        if trusted:
            raise
        raise InputError(
            f"{explain(error, classes)}\nMethods of a part may use numbers, NumPy arrays, tuples, "
            "other parts and functions marked @td.inline. Set NUMBA_DISABLE_JIT=1 to run them as "
            "plain Python."
        ) from None
    if dispatcher.stats.cache_path and dispatcher.stats.cache_misses:
        _prune(Path(dispatcher.stats.cache_path))
    return dispatcher


def kept_code[T](function: Any, kind: Any, facts: Any, make: Callable[[], T]) -> T:
    """What another compiler `make`s of `function` for this type and these facts, kept likewise."""
    classes = part_classes(kind)
    if not all(map(is_ours, classes)):
        return make()
    try:
        folder = Path(FunctionCache(function).cache_path)
    except RuntimeError:  # Raised when no folder at all is writable.
        return make()
    file = CodeFile(folder, _file_name(function, kind, classes))
    if not (code := file.load(facts)):
        code = make()
        with contextlib.suppress(OSError):
            file.save(facts, code)
        _prune(folder)
    return cast(T, code)


def _file_name(function: FunctionType, signature: Any, classes: list[type]) -> str:
    """With a name for each signature and version of the source, no stale code is ever found."""
    return f"{function.__name__}_{source_digest()}_{short_digest((signature, classes))}"


@functools.cache
def source_digest() -> str:
    sources = [path.read_bytes() for path in sorted(_LIBRARY.rglob("*.py"))]
    return short_digest((hashlib.sha256(b"".join(sources)).digest(), numba.config.BOUNDSCHECK))


def _prune(folder: Path) -> None:
    for path in folder.glob(f"*{SUFFIX}"):
        with contextlib.suppress(OSError):
            is_old = time.time() - path.stat().st_mtime > _STALE_AFTER_SECONDS
            if is_old and source_digest() not in path.name:
                path.unlink()


def explain(error: Exception, classes: list[type]) -> str:
    """The innermost cause and its line, out of Numba's pages of nested candidates."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    failures = [i for i, line in enumerate(lines) if re.search(r"Failed in \w+ mode", line)]
    raised = [i for i, line in enumerate(lines) if "raised a specific error" in line]
    start = max([-1, *failures, *raised]) + 1
    cause = lines[start].removesuffix(":")
    if cause.startswith("No implementation of function"):
        cause = "No implementation of " + lines[start + 1].removeprefix(">>> ")
    places = re.findall(r'File "(.+?)", line (\d+):', "\n".join(lines[start:]))
    theirs = [(f, n) for f, n in places if _NOT_THEIRS.isdisjoint(Path(f).resolve().parents)]
    where = f" at {theirs[0][0]}, line {theirs[0][1]}" if theirs else ""
    names = " or ".join(dict.fromkeys(cls.__name__ for cls in classes if not is_ours(cls)))
    return f"{names or 'Your code'} does not compile{where}: {cause[:300]}"
