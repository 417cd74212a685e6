"""A table whose rows straddle no line of 64 bytes, which is what a GPU fetches at a time."""

from typing import NamedTuple

import numpy as np

from thorndike.agents.q_learning import QLearning
from thorndike.agents.sarsa import ExpectedSarsa, Sarsa
from thorndike.engine.contracts import Actions
from thorndike.engine.parts import part
from thorndike.engine.spaces import every_action
from thorndike.engine.tree import rebuilt
from thorndike.experiments.interaction import Interaction
from thorndike.sweeps.cell import Cell
from thorndike.sweeps.stacked import is_all_ours
from thorndike.values.choices import Choices, choices_from
from thorndike.values.table import Table

_PADDED_WIDTH = {3: 4, 5: 8, 6: 8, 7: 8}


@part
class PaddedTable(NamedTuple):
    wider: Table
    actions: Actions

    def at(self, state: int) -> Choices:
        first = state * self.wider.actions.size()
        return choices_from(self.wider.cells, first, self.actions, state)

    def value(self, state: int, action: int) -> float:
        return self.wider.value(state, action)

    def move_toward(self, state: int, action: int, target: float, step_size: float) -> None:
        self.wider.move_toward(state, action, target, step_size)


def can_pad(cell: Cell) -> bool:
    """These learners hold one table, and reach it by those three methods alone."""
    table = cell.example[0].agent.learner.values
    is_plain = type(cell.agent) in (QLearning, Sarsa, ExpectedSarsa) and is_all_ours(cell)
    return is_plain and isinstance(table, Table) and table.actions.size() in _PADDED_WIDTH


def padded(interaction: Interaction) -> Interaction:
    table = interaction.agent.learner.values
    assert isinstance(table, Table)
    rows, actions = table.table(), table.actions.size()
    cells = np.zeros((len(rows), _PADDED_WIDTH[actions]))
    cells[:, :actions] = rows
    instead = PaddedTable(Table(cells.ravel(), every_action(cells.shape[1])), table.actions)
    return rebuilt(
        interaction, lambda _, p: instead if type(p) is Table and p.cells is table.cells else p
    )
