"""Straight lines of code, for the lanes in a mask."""

from itertools import takewhile
from typing import Any

from llvmlite import ir

from thorndike.engine.widening.arithmetic import Arithmetic
from thorndike.engine.widening.listing import BIT, Line, Operand
from thorndike.engine.widening.memory import Field, Memory, row_of
from thorndike.engine.widening.paths import REQUIRE


class Lines:
    def __init__(self, arithmetic: Arithmetic, every_line: list[Line]) -> None:
        self._arithmetic, self._memory = arithmetic, Memory(arithmetic)
        self._named: dict[Operand, Line] = {line.name: line for line in every_line}
        self.values: dict[str, Any] = {}

    def value(self, operand: Operand) -> Any:
        return self.values[operand] if isinstance(operand, str) else operand

    def step_of(self, operand: Operand) -> tuple[Operand, int]:
        """A whole number, as another plus a constant."""
        match self._named.get(operand):
            case Line(_, "add", _, [base, ir.Constant() as step]):
                base, earlier = self.step_of(base)
                return base, earlier + step.constant
        return operand, 0

    def emit(self, lines: list[Line], mask: Any) -> None:
        for number, (name, operation, kind, operands) in enumerate(lines):
            given = list(map(self.value, operands)) if operation != "load" else []
            if operation == "store":
                self._memory.store(given[0], given[1], mask)
            elif operation == REQUIRE:
                self._give_up_where(self._arithmetic.apply("xor", BIT, given), mask)
            elif operation != "load":
                self.values[name] = self._arithmetic.apply(operation, kind, given)
            elif name not in self.values:
                self._load_with_neighbours(lines[number:], mask)

    def _give_up_where(self, fails: Any, mask: Any) -> None:
        arithmetic = self._arithmetic
        anywhere = arithmetic.anywhere(arithmetic.select(mask, fails, BIT(0)))
        with arithmetic.builder.if_then(anywhere, likely=False):
            arithmetic.builder.ret(BIT(0))

    def _load_with_neighbours(self, lines: list[Line], mask: Any) -> None:
        """The first line is a load. Those from the same base, up to the next store, join it.

        Past a check, they join only if that reads no more memory.
        """
        base = self.step_of(lines[0].operands[0])[0]
        fields, more = (
            self._fields(lines, base, ends) for ends in (("store", REQUIRE), ("store",))
        )
        if (row := row_of([*fields.values()])) and row == row_of([*more.values()]):
            fields = more
        values = self._memory.load(self.value(base), [*fields.values()], mask)
        self.values |= zip(fields, values, strict=True)

    def _fields(self, lines: list[Line], base: Operand, ends: tuple[str, ...]) -> dict[str, Field]:
        ahead = takewhile(lambda line: line.operation not in ends, lines)
        loads = [(e, *self.step_of(e.operands[0])) for e in ahead if e.operation == "load"]
        return {load.name: (at, load.type) for load, start, at in loads if start == base}
