"""Branches, as masks. All lanes pass every block, and each keeps what its own path gave it."""

from functools import partial
from typing import Any

from llvmlite import ir

from thorndike.engine.widening.arithmetic import Arithmetic, varies
from thorndike.engine.widening.lines import Lines
from thorndike.engine.widening.listing import BIT, Block, CannotWiden
from thorndike.engine.widening.paths import Paths

_ALL, _NONE = BIT(1), BIT(0)
_FEW_LINES = 6  # So few are done sooner than it is found that no lane needs them.


class Flow:
    def __init__(self, paths: Paths, arithmetic: Arithmetic, arguments: dict[str, Any]) -> None:
        self._paths, self._arithmetic, self._builder = paths, arithmetic, arithmetic.builder
        self._lines = Lines(arithmetic, [e for block in paths.blocks.values() for e in block.lines])
        self._lines.values |= arguments
        self._masks: dict[str, Any] = {}
        """By block, the lanes that are known so far to come that way."""
        self._loop_starts: dict[str, ir.Block] = {}

    def emit(self) -> None:
        for name, block in self._paths.blocks.items():
            mask = self._masks.get(self._paths.same_lanes.get(name, name), _ALL)
            self._masks[name] = mask
            if name in self._paths.latches:
                self._open_loop(name)
            if mask is not _ALL and self._is_worth_skipping(block):
                self._emit_if_needed(name, mask)
            else:
                self._emit_block(name, mask)

    def _is_worth_skipping(self, block: Block) -> bool:
        merges = sum(len(self._paths.blocks[target].phis) for target in block.next)
        touches_memory = any(line.operation in ("load", "store") for line in block.lines)
        return touches_memory or len(block.lines) + merges > _FEW_LINES

    def _emit_block(self, name: str, mask: Any) -> None:
        block, ways = self._paths.blocks[name], [mask]
        self._lines.emit(block.lines, mask)
        if block.condition is not None:
            holds = self._lines.value(block.condition)
            fails = self._arithmetic.apply("xor", BIT, [holds, _ALL])
            ways = [self._arithmetic.select(mask, side, _NONE) for side in (holds, fails)]
        for target, way in zip(block.next, ways, strict=False):
            if self._paths.latches.get(target) == name:
                self._close_loop(target, name, way)
            else:
                self._arrive(target, name, way)

    def _arrive(self, name: str, source: str, way: Any) -> None:
        """The lanes in `way` join those that came before, and bring their values."""
        select, values, masks = self._arithmetic.select, self._lines.values, self._masks
        for phi, _, incoming in self._paths.blocks[name].phis:
            value = self._lines.value(incoming[source])
            earlier = values.get(phi, value)
            values[phi] = value if earlier is value else select(way, value, earlier)
        masks[name] = select(masks[name], _ALL, way) if name in masks else way

    def _emit_if_needed(self, name: str, mask: Any) -> None:
        """Where the block is passed over, what follows waits neither for `mask` nor for merges."""
        builder, values, masks = self._builder, self._lines.values, self._masks
        old_values, old_masks = dict(values), dict(masks)
        is_needed, outside = self._arithmetic.anywhere(mask), builder.block
        with builder.if_then(is_needed):
            self._emit_block(name, mask if varies(mask) else _ALL)
            inside = builder.block

        def joined(blank: Any, new: Any, old: Any = None) -> Any:
            phi = self._phi(new, inside)
            phi.add_incoming(old or new.type(blank), outside)
            return phi

        for now, before, blank in (values, old_values, ir.Undefined), (masks, old_masks, None):
            for key, new in now.items():
                if new is not before.get(key):
                    old = [before[key]] if key in before else []
                    with builder.goto_block(outside):
                        old = list(map(self._arithmetic.spread, old)) if varies(new) else old
                    now[key] = self._arithmetic.each(partial(joined, blank), new, *old)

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
