"""A stacked part's small arrays, copied to where a thread reaches them fastest.

Left in the stack, each generator and counter costs a GPU as much as a look-up in a table.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import alloca_once, unpack_tuple
from numba.core.cpu import CPUContext

from thorndike.engine.targets import primitive
from thorndike.engine.tree import walk, with_arrays

Layout = tuple[tuple[int, int] | None, ...]
"""For each array, in the order of `walk`: None, or the number of its copy and its size in words."""

_MOST_BYTES = 256
_WORD = ir.IntType(64)
_VECTOR_BYTES = 16
_GLOBAL_MEMORY = 1


def layout_of(root: Any, most_items: float = np.inf) -> Layout:
    numbers: dict[int, int] = {}
    return tuple(
        (numbers.setdefault(id(array), len(numbers)), -(-array.nbytes // 8))
        if array.flags.writeable and array.nbytes <= _MOST_BYTES and 0 < array.size <= most_items
        else None
        for _, array in walk(root)
        if isinstance(array, np.ndarray)
    )


@functools.cache
def in_registers(
    layout: Layout, method: str, is_aligned: bool
) -> Callable[[Any, tuple[Any, ...]], None]:
    """`call(root, arguments)`, which runs a method of `root` on such copies, and writes them back.

    `is_aligned` promises that every array starts at a multiple of 16 bytes.
    """

    def call(root: Any, arguments: tuple[Any, ...]) -> None:
        getattr(root, method)(*arguments)

    def type_call(typing: Any, root: Any, arguments: Any) -> Any:
        bound = typing.resolve_getattr(root, method)
        signature = bound.get_call_type(typing, tuple(arguments), {})

        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            places, copies = iter(layout), dict[int, tuple[Any, Any, int]]()

            def move(kind: Any, array: Any) -> None:
                data = builder.bitcast(array.data, _WORD.as_pointer())
                data = _aligned(context, builder, data) if is_aligned else data
                if place := next(places):
                    number, words = place
                    if number not in copies:
                        copies[number] = data, alloca_once(builder, _WORD, words), words
                        _copy(builder, *copies[number])
                    data = copies[number][1]
                array.data = builder.bitcast(data, array.data.type)

            moved = with_arrays(context, builder, root, values[0], move)
            rest = unpack_tuple(builder, values[1], len(arguments))
            context.get_function(bound, signature)(builder, [moved, *rest])
            for home, copy, words in copies.values():
                _copy(builder, copy, home, words)
            return context.get_dummy_value()

        return types.none(root, arguments), generate

    primitive(call, type_call, lambda emit: lambda root, arguments: emit(root, arguments))
    return call


def _aligned(context: Any, builder: Any, pointer: Any) -> Any:
    """The same address, in a form that lets the compiler load two numbers at once."""
    address = builder.and_(builder.ptrtoint(pointer, _WORD), _WORD(-_VECTOR_BYTES))
    if isinstance(context, CPUContext):
        return builder.inttoptr(address, _WORD.as_pointer())
    in_global = builder.inttoptr(address, _WORD.as_pointer(_GLOBAL_MEMORY))
    return builder.addrspacecast(in_global, _WORD.as_pointer())


def _copy(builder: Any, source: Any, target: Any, words: int) -> None:
    for word in range(words):
        number = builder.load(builder.gep(source, [_WORD(word)]))
        builder.store(number, builder.gep(target, [_WORD(word)]))
