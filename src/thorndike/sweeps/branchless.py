"""Epsilon-greedy without branches. A lone run loses by it, but a wrong guess stalls every lane."""

import functools
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numpy import uint64

from thorndike.agents.exploration import EpsilonChooser
from thorndike.agents.schedules import Rate
from thorndike.engine.memory import frozen
from thorndike.engine.parts import part
from thorndike.engine.random import Random, split
from thorndike.engine.spaces import FewActions
from thorndike.engine.targets import primitive
from thorndike.engine.tree import rebuilt
from thorndike.experiments.interaction import Interaction
from thorndike.values.choices import Choices

_MOST_ACTIONS = 8
_COUNT = 15


def _listed(members: int) -> list[int]:
    """The positions of the set bits, and at `_COUNT` how many there are."""
    positions = [bit for bit in range(_MOST_ACTIONS) if members >> bit & 1]
    return [*positions, *[0] * (_COUNT - len(positions)), len(positions)]


_LISTS = frozen([_listed(members) for members in range(2**_MOST_ACTIONS)], np.uint8)


def _highest(cells: np.ndarray, first: int, slots: tuple[int, ...]) -> int:
    """A bit for each of the highest among `len(slots)` cells, of which there are at least two."""
    row = cells[first : first + len(slots)]
    return sum(1 << int(position) for position in np.flatnonzero(row == row.max()))


def _type_highest(_: Any, cells: Any, first: Any, slots: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        """Two cells an instruction, which the compiler does not find by itself."""
        word, pair = ir.IntType(64), ir.VectorType(ir.DoubleType(), 2)
        row = builder.gep(
            context.make_array(cells)(context, builder, arguments[0]).data, [arguments[1]]
        )
        starts = sorted({*range(0, len(slots) - 1, 2), len(slots) - 2})
        places = [builder.bitcast(builder.gep(row, [word(n)]), pair.as_pointer()) for n in starts]
        pairs = [builder.load(place, align=8) for place in places]

        def larger(one: Any, other: Any) -> Any:
            return builder.select(builder.fcmp_ordered(">", one, other), one, other)

        best, swap = functools.reduce(larger, pairs), ir.VectorType(ir.IntType(32), 2)([1, 0])
        best, bits = larger(best, builder.shuffle_vector(best, best, swap)), word(0)
        for start, each in zip(starts, pairs, strict=True):
            equal = builder.bitcast(builder.fcmp_ordered("==", each, best), ir.IntType(2))
            bits = builder.or_(bits, builder.shl(builder.zext(equal, word), word(start)))
        return bits

    return types.int64(cells, types.int64, slots), generate


primitive(
    _highest, _type_highest, lambda call: lambda cells, first, slots: call(cells, first, slots)
)


@part
class BestOfAll(NamedTuple):
    actions: FewActions

    def bits(self, choices: Choices) -> int:
        return _highest(choices.cells, choices.first, self.actions.slots)


@part
class BestOfLegal(NamedTuple):
    def bits(self, choices: Choices) -> int:
        best = 0
        for action in range(choices.size()):
            best |= choices.is_best(action) << action
        return best


@part
class BranchlessChooser(NamedTuple):
    """Chooses just as `EpsilonChooser` does, by a look-up."""

    epsilon: Rate
    best: BestOfAll | BestOfLegal

    def choose(self, choices: Choices, random: Random) -> int:
        explores, bits = random.chance(self.epsilon.at(choices.state, 0))
        legal = 0
        for action in range(choices.size()):
            legal |= choices.allows(action) << action
        members = uint64(self.best.bits(choices) | legal & -int(explores))
        return int(_LISTS[members, uint64(split(bits, _LISTS[members, _COUNT])[0])])


@part
class CountingChooser(NamedTuple):
    """The same for vectors, where a look-up is slow: it counts the candidates."""

    epsilon: Rate

    def choose(self, choices: Choices, random: Random) -> int:
        explores, bits = random.chance(self.epsilon.at(choices.state, 0))
        least, count = -np.inf if explores else choices.best, 0
        for action in range(choices.size()):
            count += choices.value(action) >= least
        skip, chosen = split(bits, count)[0], choices.size() - 1
        for action in range(choices.size() - 1):
            skip -= choices.value(action) >= least
            chosen -= skip < 0
        return chosen


def counting(interaction: Interaction) -> Interaction:
    """The same run, which must have `FewActions`, with that chooser where it can stand in."""
    return rebuilt(
        interaction, lambda _, p: CountingChooser(p.epsilon) if type(p) is EpsilonChooser else p
    )


def branchless(interaction: Interaction) -> Interaction:
    """The same run, with this chooser where it can stand in."""
    actions = interaction.actions
    if not 2 <= actions.size() <= _MOST_ACTIONS:
        return interaction
    best = BestOfAll(actions) if isinstance(actions, FewActions) else BestOfLegal()
    return rebuilt(
        interaction,
        lambda _, p: BranchlessChooser(p.epsilon, best) if type(p) is EpsilonChooser else p,
    )
