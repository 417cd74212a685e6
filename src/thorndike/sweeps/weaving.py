"""A table laid out for a GPU, which fetches 64 bytes at a time, and neighbouring ones soonest.

No row straddles two such lines, and the same line of a group of runs lies together.
"""

from typing import NamedTuple

import numpy as np

from thorndike.engine.contracts import Actions
from thorndike.engine.parts import part
from thorndike.engine.registers import MOST_BYTES_IN_REGISTERS
from thorndike.engine.spaces import every_action
from thorndike.engine.stacking import LINE
from thorndike.engine.tree import arrays_of, rebuilt
from thorndike.experiments.interaction import Interaction
from thorndike.sweeps.kernels import Member
from thorndike.values.choices import Choices, choices_from
from thorndike.values.table import Table

GROUP = 32
LINE_WORDS = LINE // 8
_MOST_BYTES = 2**20  # A group takes all its room, even with one run in it.


@part
class WovenTable(NamedTuple):
    padded: Table
    actions: Actions
    group: int

    def at(self, state: int) -> Choices:
        first = self._row(state) * self.padded.actions.size()
        return choices_from(self.padded.cells, first, self.actions, state)

    def value(self, state: int, action: int) -> float:
        return self.padded.value(self._row(state), action)

    def move_toward(self, state: int, action: int, target: float, step_size: float) -> None:
        self.padded.move_toward(self._row(state), action, target, step_size)

    def _row(self, state: int) -> int:
        within_line = state & LINE_WORDS // self.padded.actions.size() - 1
        return (state - within_line) * self.group + within_line


def runs_a_group(member: Member) -> int:
    values: object = member.values
    return values.group if isinstance(values, WovenTable) else 1


def can_weave(interaction: Interaction) -> bool:
    """Whether all but one table fits in single lines, which weaving leaves whole."""
    table = interaction.agent.learner.values
    large = [array for array in arrays_of(interaction).values() if array.nbytes > LINE]
    return (
        isinstance(table, Table)
        and table.actions.size() <= LINE_WORDS
        and MOST_BYTES_IN_REGISTERS < table.cells.nbytes <= _MOST_BYTES
        and len(large) == 1
    )


def woven(interaction: Interaction) -> Interaction:
    table = interaction.agent.learner.values
    assert isinstance(table, Table)
    rows, actions = table.table(), table.actions.size()
    width = 1 << (actions - 1).bit_length()
    cells = np.zeros((len(rows), width))
    cells[:, :actions] = rows
    instead = WovenTable(Table(cells.ravel(), every_action(width)), table.actions, GROUP)
    return rebuilt(interaction, lambda _, piece: instead if isinstance(piece, Table) else piece)
