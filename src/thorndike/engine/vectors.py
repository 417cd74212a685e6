"""Arithmetic on a whole row of an array with WIDTH columns at once. CPU only.

Numba vectorises long loops, and not eight numbers side by side. Each column rounds as it would
alone, on any processor. In plain Python a vector is a NumPy array.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

WIDTH = 8
_MACHINE_TYPE = ir.VectorType(ir.DoubleType(), WIDTH)


def load(rows: np.ndarray, row: int) -> np.ndarray:
    return np.array(rows[row])


def store(rows: np.ndarray, row: int, vector: np.ndarray) -> None:
    rows[row] = vector


def zero_vector() -> np.ndarray:
    return np.zeros(WIDTH)


def ones_where_zero(vector: np.ndarray) -> np.ndarray:
    return np.where(vector == 0, 1.0, 0.0)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Vector")


_VECTOR = _VectorType()
_ROWS = types.Array(types.float64, 2, "C")
register_model(_VectorType)(lambda kinds, kind: models.PrimitiveModel(kinds, kind, _MACHINE_TYPE))


def _define(function: Any, takes: tuple[Any, ...], gives: Any, emit: Callable[..., Any]) -> None:
    infer_global(function)(type("Template", (ConcreteTemplate,), {"cases": [gives(*takes)]}))
    lower_builtin(function, *takes)(lambda context, builder, _, got: emit(context, builder, *got))


def _address(context: Any, builder: Any, rows: Any, row: Any) -> Any:
    data = cgutils.create_struct_proxy(_ROWS)(context, builder, rows).data
    return builder.gep(builder.bitcast(data, _MACHINE_TYPE.as_pointer()), [row])


def _load(context: Any, builder: Any, rows: Any, row: Any) -> Any:
    return builder.load(_address(context, builder, rows, row), align=8)


def _store(context: Any, builder: Any, rows: Any, row: Any, vector: Any) -> Any:
    builder.store(vector, _address(context, builder, rows, row), align=8)
    return context.get_dummy_value()


def _ones_where_zero(_: Any, builder: Any, vector: Any) -> Any:
    return builder.uitofp(builder.fcmp_ordered("==", vector, _MACHINE_TYPE(None)), _MACHINE_TYPE)


_define(load, (_ROWS, types.intp), _VECTOR, _load)
_define(store, (_ROWS, types.intp, _VECTOR), types.none, _store)
_define(zero_vector, (), _VECTOR, lambda *_: _MACHINE_TYPE(None))
_define(ones_where_zero, (_VECTOR,), _VECTOR, _ones_where_zero)
_define(operator.add, (_VECTOR, _VECTOR), _VECTOR, lambda _, builder, *two: builder.fadd(*two))
_define(operator.mul, (_VECTOR, _VECTOR), _VECTOR, lambda _, builder, *two: builder.fmul(*two))
_define(operator.truediv, (_VECTOR, _VECTOR), _VECTOR, lambda _, builder, *two: builder.fdiv(*two))
