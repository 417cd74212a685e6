"""Parts: named tuples whose plain Python methods also run in compiled code."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, cast

from numba import types
from numba.core.cgutils import unpack_tuple
from numba.extending import models, register_jitable, typeof_impl

from thorndike.engine.index_checks import CheckingLikeItsCaller
from thorndike.engine.lending import LendingCompiler, PassedWhole
from thorndike.engine.likeness import MARK, methods_of
from thorndike.engine.targets import INLINE, choosing, function_type, teach
from thorndike.errors import InputError


class PartClass(type):
    """The class of part classes, by which Numba knows a call that builds a part."""


class Part(metaclass=PartClass):
    __slots__ = ()

    def __bool__(self) -> bool:
        return True  # A tuple without fields would be false.


def part[T](cls: type[T]) -> type[T]:
    """Make a `NamedTuple` of arrays, scalars and other parts usable in compiled code."""
    if not (issubclass(cls, tuple) and hasattr(cls, "_fields")):
        raise InputError(f"@part needs a NamedTuple: write `class {cls.__name__}(NamedTuple)`.")
    names = {key: getattr(cls, key) for key in ("__module__", "__qualname__", "__doc__")}
    made = PartClass(cls.__name__, (Part, cls), {**names, "__slots__": ()})
    _numba_class(made)
    return cast(type[T], made)


def inline[F: Callable[..., Any]](function: F) -> F:
    """Make a plain function callable from the methods of parts."""
    if not inspect.isfunction(function) or function.__code__.co_kwonlyargcount:
        raise InputError(
            f"{function!r} cannot be compiled. Give a plain function, made by def, with no "
            "keyword-only parameters."
        )

    def lesson(module: Any, options: dict[str, Any]) -> None:
        module.overload(function, jit_options=_checked(function, options), strict=False)(
            choosing(function, None if is_ours(function) else function)
        )

    teach(lesson)
    if not is_ours(function):
        vars(function)[MARK] = _Reminder(function)
    return function


class _Reminder:
    """Travels with a function that is pickled by value, and inlines it in the other process."""

    def __init__(self, function: Any) -> None:
        self._function = function

    def __reduce__(self) -> tuple[Any, ...]:
        return _inlined_again, (self._function, self._function.__defaults__)


def _inlined_again(function: Any, defaults: Any) -> Any:
    function.__defaults__ = defaults  # Unpickling would fill them in too late.
    return vars(inline(function))[MARK]


def called[F: Callable[..., Any]](function: F) -> F:
    """Like `inline`, but compiled once and truly called, as copies of a large one compile slowly.

    It must `borrow` its parts. CPU only.
    """
    options = {**INLINE, "forceinline": False, "pipeline_class": CheckingLikeItsCaller}
    return cast(F, register_jitable(**options)(function))


def _checked(definition: Any, options: dict[str, Any]) -> dict[str, Any]:
    """On the CPU, users' code gets bounds checks, and the full compiler, which `print` needs."""
    checked = {**INLINE, "boundscheck": True, "pipeline_class": LendingCompiler}
    return checked if _is_cpu(options) and not is_ours(definition) else options


def _is_cpu(options: dict[str, Any]) -> bool:
    return "pipeline_class" in options


def is_ours(definition: Any) -> bool:
    """Whether a class or function belongs to the library, and so is trusted and cached."""
    return str(definition.__module__).startswith("thorndike.")


class PartType(types.NamedTuple):  # type: ignore[misc]
    """Numba's type for a part. Each class has a subclass, so its methods bind to it alone."""

    def __bool__(self) -> bool:
        return True  # Numba would take a part without fields for "no type".

    def __reduce__(self) -> tuple[Any, ...]:
        return _numba_type, (self.instance_class, self.types)


@functools.cache
def _numba_class(cls: type) -> type:
    numba_class = type(f"{cls.__name__}Type", (PartType,), {})

    def lesson(module: Any, options: dict[str, Any]) -> None:
        module.register_model(numba_class)(PassedWhole if _is_cpu(options) else models.TupleModel)
        for name, method in methods_of(cls):
            module.overload_method(
                numba_class, name, strict=False, jit_options=_checked(cls, options)
            )(choosing(method, None if is_ours(cls) else cls, name))

    teach(lesson)
    return numba_class


def _numba_type(cls: type, fields: Any) -> Any:
    return _numba_class(cls)([types.unliteral(field) for field in fields], cls)


def _type_of_part(value: Any, context: Any) -> Any:
    fields = [typeof_impl(field, context) for field in value]
    for name, field, kind in zip(value._fields, value, fields, strict=True):
        if kind is None:
            raise InputError(
                f"{type(value).__name__}.{name} is a {type(field).__name__}, which compiled code "
                "cannot hold. Use a number, a NumPy array, a tuple or another part."
            )
    return _numba_type(type(value), fields)


@functools.cache
def _constructor_type(module: Any, cls: Any) -> Any:
    def construct(_: Any, *fields: Any) -> Any:
        kind = _numba_type(cls, fields)

        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            built = context.make_tuple(builder, kind, unpack_tuple(builder, arguments[0]))
            if context.enable_nrt:
                context.nrt.incref(builder, kind, built)
            return built

        return kind(types.StarArgTuple.from_types(kind.types)), generate

    return function_type(module, module.intrinsic(construct))


typeof_impl.register(Part, _type_of_part)
teach(
    lambda module, _: module.typeof_impl.register(
        PartClass, lambda cls, _: _constructor_type(module, cls)
    )
)
