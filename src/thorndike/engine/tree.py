"""Walks over a part and everything inside it, from Python and from compiled code."""

import functools
from annotationlib import Format, get_annotations
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, cast

import numpy as np
from numba import types
from numba.core.cgutils import false_bit, gep_inbounds, pointer_add, unpack_tuple

from thorndike.engine.index_checks import distrusted, is_distrusted
from thorndike.engine.parts import Part, PartType, part
from thorndike.engine.targets import primitive
from thorndike.errors import InputError


@part
class Sealed(NamedTuple):
    """`notify` does not look inside. Its holder tells `inner` of other states than the loop's."""

    inner: Any


def walk(value: Any, path: str = "", stop: type | None = None) -> list[tuple[str, Any]]:
    """`value` and all that it holds outside any `stop`, innermost first, with dotted paths."""
    found = []
    if isinstance(value, tuple) and type(value) is not stop:
        for inner, field in zip(_paths(type(value), len(value), path), value, strict=True):
            found += walk(field, inner, stop) if isinstance(field, tuple) else [(inner, field)]
    found.append((path, value))
    return found


def rebuilt[T](value: T, change: Callable[[str, Any], Any], path: str = "") -> T:
    """A copy in which `change(path, field)` replaces every field, innermost first."""
    if isinstance(value, tuple):
        paths = _paths(type(value), len(value), path)
        fields = [
            rebuilt(field, change, p) if isinstance(field, tuple) else change(p, field)
            for p, field in zip(paths, value, strict=True)
        ]
        return cast(T, change(path, getattr(type(value), "_make", tuple)(fields)))
    return cast(T, change(path, value))


@functools.lru_cache(4096)
def _paths(kind: type, size: int, path: str) -> list[str]:
    names = getattr(kind, "_fields", None) or range(size)
    return [f"{path}.{name}" if path else str(name) for name in names]


def arrays_of(root: Any) -> dict[str, np.ndarray]:
    """Everything about `root` that can change: its writable arrays, each under its first path."""
    found: dict[int, tuple[str, np.ndarray]] = {}
    for path, field in walk(root):
        if isinstance(field, np.ndarray) and field.flags.writeable:
            found.setdefault(id(field), (path, field))
    return dict(found.values())


def restored[T](
    root: T, arrays: Mapping[str, np.ndarray], keeping: Any = None, distrust: bool = False
) -> T:
    """`root` holding copies of `arrays`, which came from `arrays_of` and may have grown.

    It goes on sharing the arrays that are in `keeping`.
    """
    copies, kept = {}, {id(array) for array in arrays_of(keeping).values()}
    for path, fresh in arrays_of(root).items():
        if id(fresh) in kept:
            continue
        saved = arrays.get(path)
        if saved is None or (saved.dtype, saved.shape[1:]) != (fresh.dtype, fresh.shape[1:]):
            raise InputError(f"The saved {path} does not fit this problem and agent.")
        if saved.shape < fresh.shape:
            raise InputError(f"The saved {path} is too small for this problem and agent.")
        copies[id(fresh)] = distrusted(saved) if distrust else saved.copy()
    return rebuilt(root, lambda _, field: copies.get(id(field), field))


def holds_distrusted(root: Any) -> bool:
    return any(is_distrusted(field) for _, field in walk(root))


def coerced[T](root: T) -> T:
    """`root` with floats in the fields annotated `float`: an int there would change results."""

    def coerce(_: str, value: Any) -> Any:
        if not (isinstance(value, Part) and (floats := _float_fields(type(value)))):
            return value
        return value._replace(**{n: float(getattr(value, n)) for n in floats})  # type: ignore[attr-defined]

    return rebuilt(root, coerce)


@functools.cache
def _float_fields(cls: type) -> list[str]:
    declared = next(c for c in cls.__mro__ if "_fields" in vars(c))
    hints = get_annotations(declared, format=Format.FORWARDREF)
    return [n for n, h in hints.items() if getattr(h, "__forward_arg__", h) in (float, "float")]


def serviced[T](root: T) -> T:
    """`root` after each part that `needs_service()` has replaced itself by its `service()`."""

    def serve(_: str, value: Any) -> Any:
        return value.service() if _has(value, "needs_service") and value.needs_service() else value

    return rebuilt(root, serve)


def _has(value: Any, hook: str) -> bool:
    return isinstance(value, Part) and callable(getattr(type(value), hook, None))


def notify(root: Any, hook: str, arguments: tuple[Any, ...]) -> bool:
    """Call the method `hook` of each part in `root` that has one. True if any returns true.

    Compiled, the search is done once, by type: parts without the hook cost nothing.
    """
    answers = [getattr(p, hook)(*arguments) for _, p in walk(root, "", Sealed) if _has(p, hook)]
    return any(answers)


def typed_walk(
    kind: Any, path: tuple[int, ...] = (), stop: type | None = None
) -> Iterator[tuple[tuple[int, ...], Any]]:
    if isinstance(kind, types.BaseTuple) and getattr(kind, "instance_class", tuple) is not stop:
        for index, field in enumerate(kind):
            yield from typed_walk(field, (*path, index), stop)
    yield path, kind


def part_classes(kind: Any) -> list[type]:
    """The classes of the named tuples inside a Numba type."""
    kind = kind.instance_type if isinstance(kind, types.TypeRef) else kind
    return [k.instance_class for _, k in typed_walk(kind) if isinstance(k, types.BaseNamedTuple)]


def _type_notify(typing: Any, root: Any, hook: Any, arguments: Any) -> Any:
    if not isinstance(hook, types.StringLiteral):
        return None
    calls = []
    for path, kind in typed_walk(root, (), Sealed):
        name = hook.literal_value
        if isinstance(kind, PartType) and callable(getattr(kind.instance_class, name, None)):
            method = typing.resolve_getattr(kind, name)
            calls.append((path, method, method.get_call_type(typing, tuple(arguments), {})))

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        answer = false_bit
        for path, method, signature in calls:
            receiver = builder.extract_value(values[0], path) if path else values[0]
            call = context.get_function(method, signature)
            result = call(builder, [receiver, *unpack_tuple(builder, values[2], len(arguments))])
            if isinstance(signature.return_type, types.Boolean):
                answer = builder.or_(answer, result)
        return answer

    return types.boolean(root, hook, arguments), generate


primitive(
    notify, _type_notify, lambda call: lambda root, hook, arguments: call(root, hook, arguments)
)


def borrow[T](root: T) -> T:
    """`root` without reference counts, which would cost a loop 10x.

    For an entry point's arguments only: never store or return the result.
    """
    return root


def load_fields(builder: Any, root: Any, pointer: Any) -> Any:
    """Emit a load of each field. The optimiser leaves whole a load of a part with gaps in it."""
    value = pointer.type.pointee(None)
    for path, kind in typed_walk(root):
        if not isinstance(kind, types.BaseTuple):
            field = builder.load(gep_inbounds(builder, pointer, 0, *path))
            value = builder.insert_value(value, field, path)
    return value


def with_arrays(
    context: Any, builder: Any, root: Any, value: Any, change: Callable[[Any, Any], None]
) -> Any:
    """Emit a copy of `value` in which `change(type, array)` has edited each array's fields."""
    for path, kind in typed_walk(root):
        if isinstance(kind, types.Array):
            array = context.make_array(kind)(context, builder, builder.extract_value(value, path))
            change(kind, array)
            value = builder.insert_value(value, array._getvalue(), path)
    return value


def without_counts(context: Any, builder: Any, root: Any, value: Any, shift: Any = None) -> Any:
    """Emit code that disowns the arrays in `value`, and moves the writable ones `shift` bytes."""

    def disown(kind: Any, array: Any) -> None:
        array.meminfo = array.meminfo.type(None)
        if shift is not None and kind.mutable:
            array.data = pointer_add(builder, array.data, shift)

    value = with_arrays(context, builder, root, value, disown)
    if context.enable_nrt:
        context.nrt.incref(builder, root, value)  # Other counted fields are returned owned.
    return value


def _type_borrow(_: Any, root: Any) -> Any:
    return root(root), lambda context, builder, _, values: without_counts(
        context, builder, root, values[0]
    )


primitive(borrow, _type_borrow, lambda call: lambda root: call(root))
