"""Hints to the compiler and questions for it, which change no result."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.core.cpu import CPUContext

from thorndike.engine.targets import primitive


def seldom() -> None:
    """This branch is seldom taken, so the other gets the registers and the straight path."""


def _type_seldom(_: Any) -> Any:
    def generate(context: Any, builder: Any, *_: Any) -> Any:
        if isinstance(context, CPUContext):
            kind = ir.FunctionType(ir.VoidType(), [])
            call = builder.call(get_or_insert_function(builder.module, kind, "llvm.sideeffect"), [])
            set.add(call.attributes, "cold")  # llvmlite does not list this attribute for calls.
        return context.get_dummy_value()

    return types.none(), generate


primitive(seldom, _type_seldom, lambda call: lambda: call())


def writes_are_dear() -> bool:
    """True on a GPU, where a write to a large table costs more than testing if it is needed."""
    return False


def _type_writes_are_dear(_: Any) -> Any:
    return types.boolean(), lambda context, *_: context.get_constant(
        types.boolean, not isinstance(context, CPUContext)
    )


primitive(writes_are_dear, _type_writes_are_dear, lambda call: lambda: call())


def checks_indices() -> bool:
    """Whether this code has bounds checks, as it does when users' code calls it."""
    return True


def _type_checks_indices(_: Any) -> Any:
    return types.boolean(), lambda context, *_: context.get_constant(
        types.boolean, bool(context.enable_boundscheck)
    )


primitive(checks_indices, _type_checks_indices, lambda call: lambda: call())
