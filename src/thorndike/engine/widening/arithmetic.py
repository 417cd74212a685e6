"""Operations on values: one number for all lanes, or a list of vectors with a number for each."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from llvmlite import ir
from numba.core.cgutils import get_or_insert_function

from thorndike.engine.widening.halves import HIGH_PRODUCT
from thorndike.engine.widening.listing import CannotWiden

_INDEX = ir.IntType(32)
_PLAIN = {"add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "freeze"}
_PLAIN |= {"fadd", "fsub", "fmul", "fdiv", "fneg"}
_CASTS = {"zext", "sext", "trunc", "bitcast", "sitofp", "uitofp", "fptosi"}
_COMPARISONS = {"icmp": ir.ICMPInstr, "fcmp": ir.FCMPInstr}
_EXACT_FUNCTIONS = {
    f"llvm.{name}" for name in ["smin", "smax", "umin", "umax", "fshr", "ceil", "fabs"]
}


def varies(value: Any) -> bool:
    return isinstance(value, list)


class Lanes(NamedTuple):
    """A processor works on several vectors while it waits for the first."""

    total: int
    width: int  # Of one vector: 4 or 8.


class Arithmetic:
    def __init__(self, builder: ir.IRBuilder, lanes: Lanes) -> None:
        self.builder, self.width, self._vectors = builder, lanes.width, lanes.total // lanes.width

    def spread(self, value: Any) -> list[Any]:
        if varies(value):
            return list(value)
        one = self.builder.insert_element(ir.VectorType(value.type, 1)(None), value, _INDEX(0))
        return [self.pick(one, one, [0] * self.width)] * self._vectors

    def each(self, emit: Callable[..., Any], *values: Any) -> Any:
        """`emit` for each vector, or just once if no value varies."""
        if not any(map(varies, values)):
            return emit(*values)
        return [emit(*vectors) for vectors in zip(*map(self.spread, values), strict=True)]

    def select(self, condition: Any, if_true: Any, if_false: Any) -> Any:
        return self.each(self.builder.select, condition, if_true, if_false)

    def anywhere(self, mask: Any) -> Any:
        if not varies(mask):
            return mask
        bits = self.builder.bitcast(
            functools.reduce(self.builder.or_, mask), ir.IntType(self.width)
        )
        return self.builder.icmp_unsigned("!=", bits, bits.type(0))

    def apply(self, operation: str, kind: ir.Type, operands: list[Any]) -> Any:
        """`kind` is the type of one lane's result."""
        kind = ir.VectorType(kind, self.width) if any(map(varies, operands)) else kind
        return self.each(functools.partial(self._emit, operation, kind), *operands)

    def pick(self, first: Any, second: Any, positions: Sequence[int]) -> Any:
        """Elements of two vectors laid end to end."""
        order = ir.VectorType(_INDEX, len(positions))(list(positions))
        return self.builder.shuffle_vector(first, second, order)

    def call(self, name: str, kind: ir.Type, *operands: Any) -> Any:
        """One of LLVM's own functions. Its parser corrects the suffix, which need only differ."""
        signature = ir.FunctionType(kind, [operand.type for operand in operands])
        suffix = "".join(filter(str.isalnum, str(signature)))
        function = get_or_insert_function(self.builder.module, signature, f"{name}.{suffix}")
        return self.builder.call(function, operands)

    def _emit(self, operation: str, kind: ir.Type, *operands: Any) -> Any:
        builder, (family, _, test) = self.builder, operation.partition(" ")
        if operation == "select":
            return builder.select(*operands)
        if operation == HIGH_PRODUCT:
            return self._high_product(*operands)
        if operation in _EXACT_FUNCTIONS:
            return self.call(operation, kind, *operands)
        if operation in _CASTS and operands[0].type == kind:
            return operands[0]
        if operation in _CASTS:
            made = ir.CastInstr(builder.block, operation, operands[0], kind)
        elif operation in _PLAIN:
            made = ir.Instruction(builder.block, kind, operation, operands)
        elif family in _COMPARISONS:
            made = _COMPARISONS[family](builder.block, test, *operands)
        else:
            raise CannotWiden(operation)
        builder._insert(made)
        return made

    def _high_product(self, x: Any, y: Any, x_high: Any, y_high: Any) -> Any:
        """By pieces of 32 bits, which is all that vectors offer. Terms that are 0 fold away."""
        b, half, low_half = self.builder, x.type(32), x.type(2**32 - 1)
        (x0, x1), (y0, y1) = ((b.and_(n, low_half), b.lshr(n, half)) for n in (x, y))
        middle = b.add(b.mul(x1, y0), b.lshr(b.mul(x0, y0), half))
        other = b.add(b.mul(x0, y1), b.and_(middle, low_half))
        high = b.add(b.add(b.mul(x1, y1), b.lshr(middle, half)), b.lshr(other, half))
        return b.add(high, b.add(b.mul(x, y_high), b.mul(y, x_high)))
