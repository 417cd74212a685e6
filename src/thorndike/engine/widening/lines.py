"""Straight lines of code, for the lanes in a mask."""

from itertools import takewhile
from typing import Any

from llvmlite import ir

from thorndike.engine.widening.arithmetic import Arithmetic
from thorndike.engine.widening.listing import BIT, Line, Operand
from thorndike.engine.widening.memory import Memory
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
        """The first line is a load. Those from the same base, up to the next store, join it."""
        ahead = takewhile(lambda line: line.operation != "store", lines)
        loads = [(e, *self.step_of(e.operands[0])) for e in ahead if e.operation == "load"]
        fields = {e.name: (at, e.type) for e, base, at in loads if base == loads[0][1]}
        values = self._memory.load(self.value(loads[0][1]), list(fields.values()), mask)
        self.values |= zip(fields, values, strict=True)
