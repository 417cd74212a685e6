"""Compiling fixes a global's value, so a later change is refused."""

from types import ModuleType
from typing import NamedTuple

import numba
import numpy as np
import pytest
from support.games import CompiledSticks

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


PURSE = """
@td.part
class Purse(NamedTuple):
    coins: int
    def worth(self): return self.coins * PRIZE
PURSE = Purse(1)
@numba.njit
def wage(): return 1.0 * PRIZE
"""


def notebook_paying(amount):
    config = ModuleType("config")
    config.prices = ModuleType("prices")
    config.RATE = config.prices.RATE = config.num_states = 1.0
    notebook = {"__name__": "notebook", "td": td, "numba": numba, "NamedTuple": NamedTuple}
    notebook |= {"config": config, "PRIZE": 1.0}
    exec(PURSE + WORLD.replace("pay()", amount), notebook)
    return notebook


@pytest.mark.parametrize(
    ("amount", "change", "message"),
    [
        ("config.RATE", "config.RATE = 2.0", "config.RATE has changed since Till.step"),
        ("config.prices.RATE", "config.prices.RATE = 2.0", "config.prices.RATE has changed"),
        ("Purse(1).worth()", "PRIZE = 2.0", "PRIZE has changed since Purse.worth"),
        ("Purse(1).worth()", PURSE.replace("PRIZE", "2.0"), "Purse has changed"),
        ("PURSE.worth()", "PRIZE = 2.0", "PRIZE has changed since Purse.worth"),
        ("wage()", PURSE.replace("1.0", "2.0"), "wage has changed"),
        ("wage()", "PRIZE = 2.0", "PRIZE has changed since wage"),
        ("(config if state else config).RATE", "config.RATE = 2.0", "config.RATE has changed"),
        ("1.0", "Till.step = Till.reset", "Till.step has been replaced"),
    ],
    ids=lambda text: "cell" if "\n" in text else text,
)
def test_whatever_compiling_fixed_is_watched(amount, change, message):
    notebook = notebook_paying(amount)
    problem = td.problem(notebook["Till"]())
    exec("config.num_states = 2", notebook)  # Till reads a field of that name, and not this.
    exec(PURSE, notebook)
    assert td.env(problem).reset(seed=0)[0] == 0
    exec(change, notebook)
    for use in td.env, lambda problem: td.train(problem, td.QLearning(), steps=1):
        with pytest.raises(td.InputError, match=message):
            use(problem)


def test_a_game_is_watched():
    most = 3

    @td.part
    class Sticks(CompiledSticks.__mro__[2]):
        def count_moves(self, position):
            return min(position[0], most)

    player = td.train_game(Sticks(), episodes=10)
    most = 2
    with pytest.raises(td.InputError, match=r"most has changed since .*Sticks\.count_moves"):
        player.against("random", "first")


def test_code_that_failed_to_compile_fixed_nothing():
    notebook = notebook_paying("WAGE")
    with pytest.raises(td.InputError, match="'WAGE' is not defined"):
        td.problem(notebook["Till"]())
    notebook["WAGE"] = 1.0
    td.env(notebook["Till"]())


def test_a_large_array_may_change_in_place():
    notebook = notebook_paying("WAGES[5]")
    notebook["WAGES"] = wages = np.ones(200_000)
    problem, wages[5] = td.problem(notebook["Till"]()), 2.0
    env = td.env(problem)
    env.reset()
    assert env.step(0)[1] == 2
    notebook["WAGES"] = np.ones(200_000)
    with pytest.raises(td.InputError, match="WAGES has changed"):
        td.env(problem)
