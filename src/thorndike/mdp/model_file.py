"""Models from tables with one row an outcome."""

from difflib import get_close_matches
from typing import Any

import numpy as np

from thorndike.engine.names import Names
from thorndike.errors import InputError, suggestion
from thorndike.files.cells import Cells
from thorndike.files.table import MOST_TITLE_ROWS, read_table
from thorndike.mdp.model import Model
from thorndike.mdp.outcomes import grouped

COLUMNS = {
    "state": ["from", "from state", "current state"],
    "action": ["decision"],
    "next_state": ["next", "to", "to state", "new state"],
    "probability": ["prob", "p", "chance", "transition probability"],
    "reward": ["rewards"],
    "cost": ["costs"],
    "terminated": ["terminal", "done"],
}


def is_model(sheets: list[Cells]) -> bool:
    """Whether a file is meant as a model rather than a grid: some row of it reads like a header."""
    opening = [" ".join(row) for sheet in sheets for row in sheet.text[:MOST_TITLE_ROWS]]
    words = "state", "action", "decision", "next", "prob", "reward", "cost"
    return any(sum(word in row.lower() for word in words) >= 2 for row in opening)


def read_model(source: Any, start: Any = None) -> Model:
    """A model from a CSV file, a workbook or a data frame. It starts in its first row's state."""
    table = read_table(source, COLUMNS)
    costs = "cost" in table.columns
    if costs and "reward" in table.columns:
        raise InputError(f"{table.source} has both reward and cost. Net them into one column.")
    payoff = "cost" if costs else "reward"
    table.require("state", "action", "next_state", "probability", payoff)
    if "terminated" not in table.columns and (
        near := get_close_matches("terminated", list(map(str.lower, table.columns)), cutoff=0.7)
    ):
        raise InputError(
            f"{table.source} has a column {near[0]!r}. "
            "Name it terminated, or something unlike that."
        )
    (state, next_state), states = table.labels("state", "next_state")
    (action,), actions = table.labels("action")
    probability, reward = table.numbers("probability", payoff)
    terminated = table.flags("terminated") if "terminated" in table.columns else state < 0
    with_rows = int(state.max()) + 1  # States with rows come first among the labels.
    # A next state without rows is more often a slip of the pen than an end.
    for row in np.flatnonzero((next_state >= with_rows) & ~terminated & (probability != 0))[:1]:
        stray = states[next_state[row]]
        raise InputError(
            f"{table.place(row)}: state {states[state[row]]!r}, action {actions[action[row]]!r}: "
            f"the next state {stray!r} has no rows of its own."
            f"{suggestion(stray, states[: min(with_rows, 10_000)])} "
            "If the episode ends there, say true in a column named terminated."
        )
    columns = state, action, next_state, probability, reward, terminated
    outcomes, rows = grouped(Names(states), Names(actions), *columns)
    return Model.from_outcomes(outcomes, start, costs, lambda outcome: table.place(rows[outcome]))
