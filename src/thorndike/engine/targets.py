"""What the engine teaches Numba, kept so that a GPU's compiler can be taught the same."""

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any

from numba import extending
from numba.core.registry import cpu_target

from thorndike.engine.constants import note_compiling
from thorndike.engine.link_only import LinkOnlyCompiler

INLINE = {"error_model": "numpy", "forceinline": True, "no_cfunc_wrapper": True}

Lesson = Callable[[Any, dict[str, Any]], Any]
"""Takes a compiler's `extending` module, and its options for inlined functions."""

_lessons: list[Lesson] = []
_targets: list[tuple[Any, dict[str, Any]]] = [
    (extending, {**INLINE, "pipeline_class": LinkOnlyCompiler})
]
_contexts: dict[Any, Any] = {extending: cpu_target}


def teach(lesson: Lesson) -> None:
    _lessons.append(lesson)
    for target in _targets:
        lesson(*target)


def add_target(module: Any, target: Any, options: dict[str, Any]) -> None:
    _targets.append((module, options))
    _contexts[module] = target
    for lesson in list(_lessons):
        lesson(module, options)


def primitive(
    function: Callable[..., Any], typer: Callable[..., Any], calling: Callable[[Any], Any]
) -> None:
    """In compiled code, let `typer` emit `function`. `calling(f)` is a lambda that just calls f."""

    def lesson(module: Any, options: dict[str, Any]) -> None:
        body = calling(module.intrinsic(typer))
        module.overload(function, jit_options=options, prefer_literal=True, strict=False)(
            choosing(body)
        )

    teach(lesson)


def choosing(body: Callable[..., Any], owner: Any = None, method: str = "") -> Callable[..., Any]:
    """An overload that answers `body` for all types. Its constants are noted for any `owner`."""
    bare = unannotated(body)

    @functools.wraps(bare)
    def choose(*_: Any, **__: Any) -> FunctionType:
        if owner:
            note_compiling(owner, method, bare)
        return bare

    return choose


def unannotated(function: Any) -> FunctionType:
    """A copy. Numba evaluates annotations, which may name what only a type checker imports."""
    code, defaults = function.__code__, function.__defaults__
    return FunctionType(
        code, function.__globals__, None, defaults, function.__closure__, function.__kwdefaults__
    )


def function_type(module: Any, function: Any) -> Any:
    """The type of a function that was defined in the midst of compiling."""
    context = _contexts[module].typing_context
    context.refresh()
    return context.resolve_value_type(function)
