"""Compiling fixes a global's value, so a later change is refused."""

import numpy as np
import pytest

import thorndike as td

HELPER = """
@td.inline
def pay(): return PRIZE + BONUS[0]
"""
WORLD = """
@td.part
class Till(NamedTuple):
    num_states: int = 1
    num_actions: int = 1
    def reset(self, random): return self.num_states - 1
    def step(self, state, action, random): return 0, pay(), True
"""


def test_a_changed_global_is_refused_until_its_users_are_defined_again():
    notebook = {"__name__": "notebook", "td": td, "PRIZE": 1.0, "BONUS": np.zeros(1)}

    def paid_after(cell):
        exec(cell, notebook)
        return td.train(notebook["Till"](), td.QLearning(alpha=1), steps=1).q.item()

    assert paid_after("from typing import NamedTuple" + HELPER + WORLD) == 1
    assert paid_after("num_states, PRIZE = 9, 1.0" + HELPER) == 1
    for cell in "BONUS[0] = 2", "BONUS[0], PRIZE = 0, 7.0", HELPER:
        with pytest.raises(td.InputError, match=r"pay has changed since Till\.step was compiled"):
            paid_after(cell)
    assert paid_after(WORLD) == 7
    with pytest.raises(td.InputError, match="PRIZE has changed since pay was compiled"):
        paid_after("PRIZE = 8.0" + WORLD)
