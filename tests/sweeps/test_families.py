"""Settings that share a stack, and those that must not."""

import gc
import multiprocessing
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numba
import numpy as np
import pandas as pd
import pytest
from support.models import loop

import thorndike as td
from thorndike.api.comparing import sweep_of
from thorndike.engine.compile import kernel
from thorndike.engine.floats import floats_of, with_floats
from thorndike.sweeps import batches
from thorndike.sweeps.families import family_of
from thorndike.sweeps.lockstep import WIDE

LAKE = "FrozenLake-v1"
GRID = {"alpha": [0.1, 0.5], "epsilon": [0.2, 0.9], "initial": [0.0, 0.3]}


@pytest.fixture
def batch_sizes(monkeypatch):
    """The number of settings in each batch."""
    sizes, run = [], batches.Runner.run

    def noting(self, wanted, **limit):
        sizes.append(len(wanted))
        return run(self, wanted, **limit)

    monkeypatch.setattr(batches.Runner, "run", noting)
    return sizes


def assert_rows_are_trains(result, **budget):
    for runs in result.contests[0].entries:
        cell = runs.setting.cell
        for row, seed in enumerate(runs.seeds):
            alone = td.train(cell.problem, cell.agent, seed=seed, **budget)
            found = [runs.scores[name][row] for name in ("steps", "episodes", "start_value")]
            assert found == [alone.steps, alone.episodes, alone.start_value]


@pytest.mark.parametrize("vectors", [WIDE, None])
@pytest.mark.parametrize("grid", [GRID, GRID | {"initial": "random"}])
def test_each_run_of_a_batch_has_its_own_setting(monkeypatch, batch_sizes, vectors, grid):
    monkeypatch.setattr(batches, "vectors_here", lambda: vectors)
    result = td.compare(LAKE, td.QLearning(), steps=3000, seeds=3, workers=1, **grid)
    assert batch_sizes == [len(result.summary), 1]
    assert_rows_are_trains(result, steps=3000)


@pytest.mark.parametrize("agent", [td.QLearning(), td.SarsaLambda(), td.DynaQ()])
def test_settings_whose_runs_differ_in_length_share_batches(batch_sizes, monkeypatch, agent):
    monkeypatch.setattr(batches, "_BATCH_SECONDS", 1000)
    result = td.compare(LAKE, agent, episodes=200, seeds=2, workers=1, **GRID)
    assert max(batch_sizes) > 4
    assert_rows_are_trains(result, episodes=200)


def test_only_a_setting_that_has_been_timed_gets_a_large_batch():
    runner = batches.Runner(sweep_of(LAKE, td.QLearning(), episodes=9, **GRID).cells)
    wary = batches.Limits(32, seconds=batches._BATCH_SECONDS)
    assert runner.limits(0, 10**4, 2).runs == 1
    runner.learn_pace([(0, range(8))], batches._BATCH_SECONDS / 64)
    assert [runner.limits(place, 10**4, 2) for place in (0, 1)] == [batches.Limits(512, 1), wary]
    runner.learn_pace([(0, range(7)), (1, range(1))], batches._BATCH_SECONDS / 64)
    assert runner.limits(1, 10**4, 2) == wary


@pytest.mark.parametrize("agent", [td.QLearning(), td.DynaQ()])
def test_a_batch_that_takes_too_long_is_redone_run_by_run(batch_sizes, monkeypatch, agent):
    monkeypatch.setattr(batches.Runner, "limits", lambda *_: batches.Limits(4, seconds=0))
    result = td.compare(LAKE, agent, episodes=200, seeds=2, workers=1, alpha=[0.1, 0.5])
    assert batch_sizes[:5] == [2, 1, 1, 1, 1]
    assert_rows_are_trains(result, episodes=200)


@td.part
class Listed(NamedTuple):
    values: Any
    rates: Any

    def act(self, state, random):
        return self.values.at(state).any(random.bits())

    def learn(self, step, random):
        self.rates[0] *= 0.999
        target = step.reward + step.discount(0.9) * self.values.at(step.next_state).best
        self.values.move_toward(step.state, step.action, target, self.rates[0])


@dataclass(frozen=True, kw_only=True)
class Listing(td.ValueAgent):
    def build(self, setup):
        return Listed(self.build_values(setup), numba.typed.List([self.alpha]))


def test_no_two_runs_share_a_list():
    result = td.compare(LAKE, Listing(), alpha=np.linspace(0.1, 1, 8), steps=3000, seeds=3)
    assert_rows_are_trains(result, steps=3000)


def test_lone_runs_that_are_mostly_python_take_turns(monkeypatch):
    has_turn, batch_of = [], batches.Runner._batch_of

    def noting(self, runs):
        has_turn.append(batches._turn.locked())
        return batch_of(self, runs)

    monkeypatch.setattr(batches.Runner, "_batch_of", noting)
    for seconds in 0, np.inf:
        monkeypatch.setattr(batches, "_SECONDS_WORTH_A_THREAD", seconds)
        has_turn.clear()
        td.compare(LAKE, td.DynaQ(), steps=100, seeds=6, workers=1)
        assert has_turn[0] is False and set(has_turn[1:]) == {bool(seconds)}


def test_a_diverging_setting_leaves_its_batch_mates_as_they_were(batch_sizes):
    sweep = {"problem": loop(reward=1e307), "agents": td.QLearning(), "time_limit": 3, "seeds": 2}
    with np.errstate(all="ignore"):
        table = td.compare(**sweep, alpha=[1e-9, 1, 2e-9], steps=100, workers=1, by="steps").table
    assert batch_sizes[0] == 3
    assert table.status.tolist() == ["ok"] * 2 + ["diverged"] * 2 + ["ok"] * 2


def test_the_few_missing_runs_are_shared_among_the_workers(batch_sizes, tmp_path):
    sweep = {"problem": LAKE, "agents": td.QLearning(), "steps": 10, "out": tmp_path, **GRID}
    td.compare(**sweep, seeds=4, seed=1, workers=1)
    batch_sizes.clear()
    td.compare(**sweep, seeds=5, workers=4)
    assert batch_sizes[:4] == [2, 2, 2, 2]


def test_a_sweep_keeps_no_learner_for_each_setting():
    problem = td.problem("dyna-maze", taller=10, wider=10)
    sweep = {"problem": problem, "agents": td.QLearning(), "steps": 10, "seeds": 1, "points": 1}
    td.compare(**sweep, alpha=[0.1, 0.2], by="steps")
    tracemalloc.start()
    result = td.compare(**sweep, alpha=np.linspace(0.01, 1, 100), by="steps", workers=1)
    gc.collect()
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(result.table) == 100 and kept < 20 * problem.spaces.num_states * 4 * 8


def test_a_larger_sweep_fills_the_gaps_in_many_settings(batch_sizes, tmp_path):
    sweep = {"problem": LAKE, "agents": td.QLearning(), "steps": 500, "workers": 1}
    td.compare(**sweep, alpha=0.5, seed=1, seeds=1, out=tmp_path)
    larger = td.compare(**sweep, alpha=[0.1, 0.5, 0.9], seeds=3, out=tmp_path)
    assert batch_sizes[1] == 4
    assert_rows_are_trains(larger, steps=500)


def test_a_family_runs_in_another_process():
    sweep = {"problem": LAKE, "agents": td.QLearning(), "steps": 3000, "seeds": 1, **GRID}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        there = td.compare(**sweep, executor=pool)
    pd.testing.assert_frame_equal(there.curves, td.compare(**sweep).curves, check_exact=True)


@pytest.mark.parametrize(
    ("agent", "options", "families"),
    [
        (td.QLearning(), GRID, 1),
        (td.QLearning(), {"epsilon": [td.Decay(1, 0.9), td.Decay(0.5, 0.99, 0.1)]}, 1),
        (td.SarsaLambda(), {"lambda_": [0.8, 0.8001]}, 1),
        (td.QLearning(), {"gamma": [0.9, 0.99]}, 2),
        (td.QLearning(), {"initial": [0.0, "random"]}, 2),
        (td.QLearning(), {"epsilon": [0.1, td.Decay(1, 0.9), td.Decay(1, 0.9, per="episode")]}, 3),
        (td.NStepSarsa(), {"n": [2, 3]}, 2),
        (td.DynaQ(model="latest"), {"planning_steps": [1, 2], "alpha": [0.1, 0.2]}, 2),
        (td.OptimisticPlanner(), {"gamma": [0.9, 0.99]}, 2),
        (td.DynaQ(model="replay"), {"capacity": [10, 20]}, 2),
        (td.QLearning(), {"exploration": [td.EpsilonGreedy(0.1, ng) for ng in (False, True)]}, 2),
    ],
)
def test_only_floats_and_tables_may_differ(agent, options, families):
    cells = sweep_of(LAKE, agent, by="mean_return", **options).cells
    assert len({family_of(cell) for cell in cells}) == families


def test_problems_of_one_form_stay_apart():
    lakes = [td.problem("lake", noise=noise) for noise in (0.1, 0.2)]
    assert len({family_of(cell) for cell in sweep_of(lakes, td.QLearning()).cells}) == 2


@td.part
class Mixed(NamedTuple):
    count: int
    pair: tuple
    narrow: np.float32
    table: np.ndarray
    last: float


def _fields_with(mixed, floats):
    count, pair, narrow, table, last = with_floats(mixed, floats)
    return count, pair, narrow, table[0], last


@pytest.mark.parametrize("fields_with", [_fields_with, kernel(_fields_with)])
def test_only_float_fields_are_replaced(fields_with):
    mixed = Mixed(1, (2.0, np.float64(3)), np.float32(4), np.array([5.0]), 6.0)
    assert floats_of(mixed).tolist() == [2, 3, 6]
    assert fields_with(mixed, -floats_of(mixed)) == (1, (-2, -3), 4, 5, -6)
