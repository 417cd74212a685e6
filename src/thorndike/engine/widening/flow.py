"""Branches, as masks. All lanes pass every block, and each keeps what its own path gave it."""

import functools
from typing import Any

from llvmlite import ir

from thorndike.engine.widening.arithmetic import Arithmetic, varies
from thorndike.engine.widening.lines import Lines
from thorndike.engine.widening.listing import BIT, CannotWiden, Line
from thorndike.engine.widening.paths import Paths

_ALL, _NONE = BIT(1), BIT(0)
_FEW_LINES = 8  # So few are done sooner than it is found that no lane needs them.


class Flow:
    def __init__(self, paths: Paths, arithmetic: Arithmetic, arguments: dict[str, Any]) -> None:
        self._paths, self._arithmetic, self._builder = paths, arithmetic, arithmetic.builder
        self._lines = Lines(arithmetic, [e for block in paths.blocks.values() for e in block.lines])
        self._lines.values |= arguments
        self._masks: dict[str, Any] = {}
        self._arrivals: dict[str, dict[str, Any]] = {name: {} for name in paths.blocks}
        self._loop_starts: dict[str, ir.Block] = {}

    def emit(self) -> None:
        for name, block in self._paths.blocks.items():
            mask = self._masks[name] = self._enter(name)
            if name in self._paths.latches:
                self._open_loop(name)
            touches_memory = any(line.operation in ("load", "store") for line in block.lines)
            if mask is not _ALL and (touches_memory or len(block.lines) > _FEW_LINES):
                mask = self._emit_if_needed(block.lines, mask)
            else:
                self._lines.emit(block.lines, mask)
            self._leave(name, mask)

    def _enter(self, name: str) -> Any:
        """Returns the mask of the lanes that come this way."""
        select, arrivals = self._arithmetic.select, self._arrivals[name]
        for phi, _, incoming in self._paths.blocks[name].phis:
            first, *others = arrivals
            merged = self._lines.value(incoming[first])
            for source in others:
                if incoming[source] != incoming[first]:
                    merged = select(arrivals[source], self._lines.value(incoming[source]), merged)
            self._lines.values[phi] = merged
        if name in self._paths.same_lanes:
            return self._masks[self._paths.same_lanes[name]]
        if not arrivals:
            return _ALL
        return functools.reduce(lambda one, other: select(one, _ALL, other), arrivals.values())

    def _leave(self, name: str, mask: Any) -> None:
        block, ways = self._paths.blocks[name], [mask]
        if block.condition is not None:
            holds = self._lines.value(block.condition)
            fails = self._arithmetic.apply("xor", BIT, [holds, _ALL])
            ways = [self._arithmetic.select(mask, side, _NONE) for side in (holds, fails)]
        for target, way in zip(block.next, ways, strict=False):
            if self._paths.latches.get(target) == name:
                self._close_loop(target, name, way)
            else:
                self._arrivals[target][name] = way

    def _emit_if_needed(self, lines: list[Line], mask: Any) -> Any:
        """Returns `mask` in a form that does not wait for it where the lines are passed over."""
        builder, values = self._builder, self._lines.values
        is_needed, outside = self._arithmetic.anywhere(mask), builder.block
        with builder.if_then(is_needed):
            self._lines.emit(lines, mask if varies(mask) else _ALL)
            inside = builder.block

        def joined(otherwise: Any, value: Any) -> Any:
            phi = self._phi(value, inside)
            phi.add_incoming(value.type(otherwise), outside)
            return phi

        for name in (line.name for line in lines if line.name):
            values[name] = self._arithmetic.each(
                functools.partial(joined, ir.Undefined), values[name]
            )
        return self._arithmetic.each(functools.partial(joined, None), mask)

    def _open_loop(self, name: str) -> None:
        """Only a counter is known to stay the same in all lanes."""
        builder, values, latch = self._builder, self._lines.values, self._paths.latches[name]
        phis = self._paths.blocks[name].phis
        for phi, _, incoming in phis:
            if self._lines.step_of(incoming[latch])[0] != phi:
                values[phi] = self._arithmetic.spread(values[phi])
        before, self._loop_starts[name] = builder.block, builder.append_basic_block()
        builder.branch(self._loop_starts[name])
        builder.position_at_end(self._loop_starts[name])
        for phi, *_ in phis:
            values[phi] = self._arithmetic.each(lambda start: self._phi(start, before), values[phi])

    def _close_loop(self, name: str, latch: str, again: Any) -> None:
        builder = self._builder
        if varies(again) or self._masks[name] is not _ALL or self._masks[latch] is not _ALL:
            raise CannotWiden("a loop that lanes may leave at different times")
        for phi, _, incoming in self._paths.blocks[name].phis:
            self._arithmetic.each(
                lambda joint, value: joint.add_incoming(value, builder.block),
                self._lines.values[phi],
                self._lines.value(incoming[latch]),
            )
        after = builder.append_basic_block()
        builder.cbranch(again, self._loop_starts[name], after)
        builder.position_at_end(after)

    def _phi(self, value: Any, source: ir.Block) -> Any:
        phi = self._builder.phi(value.type)
        phi.add_incoming(value, source)
        return phi
