import warnings
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env

import thorndike as td
from thorndike.problems.catalog import PROBLEMS

CELLS = [[2, 0, 5], [0, 1, 3]]


def test_moves_and_rewards():
    env = td.env(td.Grid(CELLS, noise=0))
    assert env.reset(seed=0)[0] == 0
    moves = ["north", "east", "south", "east", "north", "south"]
    assert [env.step(move)[:3] for move in moves] == [
        (0, -1, False),
        (1, -1, False),
        (1, -1, False),
        (2, -100, False),
        (2, -1, False),
        (5, 1, True),
    ]


def test_slips_agree_between_the_world_and_its_model():
    grid = td.Grid(["...", ".S.", "..G"])
    env, counts = td.env(grid), Counter()
    env.reset(seed=1)
    for _ in range(4000):
        env.reset()
        counts[env.step(1)[0]] += 1 / 4000
    expected = {5: 0.85, 1: 0.05, 3: 0.05, 7: 0.05}
    assert counts == pytest.approx(expected, abs=0.02)
    row = grid.model.bellman.onward[[4 * 4 + 1]].toarray()[0]
    assert {state: row[state] for state in expected} == pytest.approx(expected)


def test_the_time_limit_is_ten_thousand_steps():
    run = td.train(td.Grid(["S#G"]), td.QLearning(), steps=25_000)
    assert run.lengths.tolist() == [10_000, 10_000]


@pytest.mark.parametrize(
    "text",
    [
        "2,0,5\n0,1,3\n",
        "\ufeff2;0;5\r\n\r\n0;1;3\r\n;;\r\n",
        "My little world\n2\t0\t5\n0\t1\t3",
        "2.0, 0.0, 5.0,\n0.0, 1.0, 3.0,\n",
        "2 0 5\n0 1 3\n",
        "Robot maze: step cost 1, goal reward 10\n2,0E+00,5\n0,1,3",
        "S.Q\n.#G\n",
        "Level one\n\nsfq\nf#g\n",
    ],
)
def test_files_as_people_save_them(write, text):
    assert td.problem(write(text)).cells.tolist() == CELLS == td.Grid(write(text)).cells.tolist()


def test_workbooks_and_arrays(tmp_path):
    pd.DataFrame(CELLS).to_excel(
        tmp_path / "w.xlsx", header=False, index=False, startrow=2, startcol=1
    )
    assert (
        td.problem(tmp_path / "w.xlsx").cells.tolist()
        == CELLS
        == td.Grid(np.array(CELLS)).cells.tolist()
        == td.Grid(pd.DataFrame(CELLS)).cells.tolist()
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2,0,7\n0,1,3", "line 1, column 3: '7' is no cell"),
        ("2,0,0\n\n0,3", "line 3 has 2 cells, but line 1 has 3"),
        ("2,,0\n0,0,3", "line 1, column 2"),
        (".,o,.\nS,.,G", "line 1, column 2: 'o'"),
        ("0,NaN,0\n2,0,3", "line 1, column 2: 'NaN'"),
        (".ooo.\nS...G", "line 1, column 2"),
        ("S   G\n#   #", "line 1, column 2"),
        ("0,1,2,3\n2,0,0,3", "line 1 looks like column numbers"),
        ("0,0\n0,3", "no start"),
        ("Zustand;Aktion\ngut;warten", "A model needs the headings"),
        ("S.\n..", "no goal"),
        ("\n\n", "is empty"),
    ],
)
def test_a_malformed_map_names_the_place(write, text, message):
    with pytest.raises(td.InputError, match=message):
        td.train(write(text))


@pytest.mark.parametrize(("name", "value"), [("cliff", -13), ("windy", -15)])
def test_shortest_paths_of_the_book(name, value):
    assert td.solve(name, gamma=1).start_value == pytest.approx(value)


def test_the_dyna_maze_takes_fourteen_steps():
    assert td.solve("dyna-maze", gamma=0.95).start_value == pytest.approx(0.95**13)


def test_frozen_lake_letters_and_rules_give_frozen_lake():
    rules = {"noise": 1, "sideways": True, "step_reward": 0, "hole_reward": 0}
    ours = td.solve(td.Grid(["SFFF", "FHFH", "FFFH", "HFFG"], **rules), gamma=0.99)
    assert ours.values.array == pytest.approx(td.solve("FrozenLake-v1", gamma=0.99).values.array)


@pytest.mark.parametrize("name", PROBLEMS)
def test_every_built_in_passes_the_gymnasium_checker(name):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env := td.env(name), skip_render_check=True)
    assert td.problem(env) is env.problem


def test_a_row_of_one_unknown_letter_is_no_title():
    with pytest.raises(td.InputError, match="'T'"):
        td.Grid("TTTT\nS..G")
