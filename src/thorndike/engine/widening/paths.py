"""The ways through a listing that return. A branch toward an error becomes a line that checks."""

from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from llvmlite import ir
from numba.core.controlflow import CFGraph

from thorndike.engine.widening.listing import BIT, Block, CannotWiden, Line

REQUIRE = "require"
"""An operation: its two operands must be equal."""


class Paths(NamedTuple):
    blocks: dict[str, Block]
    """Each comes after those that lead to it, other than round a loop."""
    same_lanes: dict[str, str]
    """For some blocks, an earlier one that just the same lanes pass."""
    latches: dict[str, str]
    """For the first block of each loop, the last."""


def paths_of(blocks: dict[str, Block]) -> Paths:
    graph = _graph_of(blocks := _joined(_returning(blocks)))
    above, below = graph.dominators(), graph.post_dominators()
    sources = {name: _sources(blocks, name) for name in blocks}
    back = [(name, each) for name in blocks for each in sources[name] if name in above[each]]
    if len(latches := dict(back)) < len(back):
        raise CannotWiden("a loop with two ways back")
    forward = {name: [s for s in sources[name] if s != latches.get(name)] for name in blocks}
    try:
        blocks = {name: blocks[name] for name in TopologicalSorter(forward).static_order()}
    except CycleError:
        raise CannotWiden("a loop with two ways in") from None
    same_lanes = {n: e for n, e in graph.immediate_dominators().items() if n != e and n in below[e]}
    return Paths(blocks, same_lanes, latches)


def _returning(blocks: dict[str, Block]) -> dict[str, Block]:
    found = {name for name, block in blocks.items() if not block.next}
    while more := {name for name in blocks.keys() - found if found.intersection(blocks[name].next)}:
        found |= more
    return {name: _checking(block, found) for name, block in blocks.items() if name in found}


def _checking(block: Block, returning: set[str]) -> Block:
    onward = [target for target in block.next if target in returning]
    if block.condition is None or onward == block.next:
        return block
    check = Line("", REQUIRE, ir.VoidType(), [block.condition, BIT(int(onward == block.next[:1]))])
    return block._replace(lines=[*block.lines, check], condition=None, next=onward)


def _joined(blocks: dict[str, Block]) -> dict[str, Block]:
    """Longer blocks have more loads to make together, and more to pass over."""
    blocks = dict(blocks)
    for name in list(blocks):
        while name in blocks and (only := _sequel(blocks, name)):
            first, second = blocks[name], blocks.pop(only)
            blocks[name] = second._replace(phis=first.phis, lines=first.lines + second.lines)
            for target in second.next:
                phis = [
                    phi._replace(incoming=phi.incoming | {name: phi.incoming[only]})
                    for phi in blocks[target].phis
                ]
                blocks[target] = blocks[target]._replace(phis=phis)
    return blocks


def _sequel(blocks: dict[str, Block], name: str) -> str | None:
    match blocks[name].next:
        case [only] if _sources(blocks, only) == [name] and not blocks[only].phis:
            return only
    return None


def _sources(blocks: dict[str, Block], name: str) -> list[str]:
    return [each for each in blocks if name in blocks[each].next]


def _graph_of(blocks: dict[str, Block]) -> CFGraph:
    graph = CFGraph()
    for name in blocks:
        graph.add_node(name)
    for name, block in blocks.items():
        for target in block.next:
            graph.add_edge(name, target)
    graph.set_entry_point(next(iter(blocks)))
    graph.process()
    return graph
