"""Parts laid out in memory once, so that a compiled call takes an address and unpacks nothing."""

import functools
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from thorndike.engine.compile import kernel, type_of
from thorndike.engine.targets import primitive
from thorndike.engine.tree import load_fields, without_counts


class Pinned:
    """Pass `address` and `kind` to an entry point, which calls `unpin`.

    Keep this alive meanwhile.
    """

    def __init__(self, root: Any) -> None:
        self.root = self.address = root
        self.kind = None
        if not numba.config.DISABLE_JIT:
            self.kind = type_of(root)
            self.memory = np.zeros(_size_of(self.kind) // 8 + 1, np.int64)
            self.address = self.memory.ctypes.data
            _pin(root, self.address)


@functools.cache
def _size_of(kind: Any) -> int:
    context = cpu_target.target_context
    return int(context.get_abi_sizeof(context.get_value_type(kind)))


def unpin(address: Any, kind: Any, shift: int) -> Any:
    """The pinned part, with its writable arrays `shift` bytes further on, as in a `Stack`."""
    return address


def _type_load(_: Any, address: Any, kind: Any, shift: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer_type = context.get_value_type(kind.instance_type).as_pointer()
        root = load_fields(builder, kind.instance_type, builder.inttoptr(values[0], pointer_type))
        return without_counts(context, builder, kind.instance_type, root, values[2])

    return kind.instance_type(address, kind, types.int64), generate


def _type_store(_: Any, root: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[0], builder.inttoptr(values[1], values[0].type.as_pointer()))
        return context.get_dummy_value()

    return types.none(root, address), generate


primitive(unpin, _type_load, lambda call: lambda address, kind, shift: call(address, kind, shift))
_store = intrinsic(_type_store)


@kernel
def _pin(root: Any, address: int) -> None:
    _store(root, address)
