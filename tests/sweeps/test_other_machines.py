import importlib
import multiprocessing
import site
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from support import games
from support.own_parts import own_agent, own_world

import thorndike as td
from thorndike.sweeps import batches, workers


@pytest.fixture(scope="module")
def pool():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield pool


def test_own_parts_run_in_other_processes(pool):
    sweep = {
        "problem": own_world(),
        "agents": own_agent(),
        "steps": 500,
        "seeds": 4,
        "by": "mean_return",
    }
    table = td.compare(**sweep, executor=pool).table
    assert (
        table.mean_return[3]
        == td.train(sweep["problem"], sweep["agents"], steps=500, seed=3).returns.mean()
    )


def test_what_was_set_in_a_module_here_is_missed_there(pool, monkeypatch):
    @td.part
    class Purse(NamedTuple):
        coins: np.ndarray

        def worth(self):
            return self.coins[0] * games.BAR

    purse = Purse(np.ones(1))

    @td.part
    class Till(NamedTuple):
        num_states: int = 1
        num_actions: int = 1

        def reset(self, random):
            return 0

        def step(self, state, action, random):
            return 0, purse.worth(), True

    monkeypatch.setattr(games, "BAR", 2)
    with pytest.raises(td.InputError, match="Seed 0 of QLearning on Till gives another result"):
        td.compare(Till(), td.QLearning(), steps=5, seeds=1, executor=pool)


CORRIDOR = """
import random
import gymnasium as gym

PRIZE, TRAPS, NOISE, STEPS = 1.0, [], 0.0, 0

def doubled(reward, factor=2):
    return factor * reward

class Corridor(gym.Env):
    observation_space = action_space = gym.spaces.Discrete(2)
    bonus = 0.0

    @property
    def prize(self):
        return PRIZE + self.bonus + NOISE * random.random()

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        global STEPS
        STEPS += 1
        return 1, self.prize - (action in TRAPS), True, False, {}
"""


@pytest.fixture
def corridor(pool, tmp_path, monkeypatch):
    """A module of the user's, and a sweep of its environment that a worker has run once."""
    name = f"corridor_{uuid4().hex}"
    (tmp_path / f"{name}.py").write_text(CORRIDOR)
    monkeypatch.syspath_prepend(tmp_path)
    pool.submit(site.addsitedir, str(tmp_path)).result()
    module = importlib.import_module(name)

    def sweep(**options):
        env = gym.wrappers.TransformReward(module.Corridor(), module.doubled)
        return td.compare(env, td.QLearning(), steps=20, seeds=2, by="mean_return", **options).table

    sweep(executor=pool)
    return module, sweep


@pytest.fixture
def repeats(monkeypatch):
    seeds, differs = [], workers._differs
    monkeypatch.setattr(
        workers, "_differs", lambda *given: seeds.append(given[1]) or differs(*given)
    )
    return seeds


def test_a_counter_may_differ_in_a_worker_and_costs_one_run(pool, corridor, repeats):
    _, sweep = corridor
    pd.testing.assert_frame_equal(sweep(executor=pool), sweep())
    assert len(repeats) == 1


def test_nothing_is_repeated_for_a_worker_with_the_same_code(pool, repeats):
    fickle = td.problem("Taxi-v4", fickle_passenger=True)
    assert len(td.compare(fickle, td.QLearning(), steps=20, seeds=2, executor=pool).table) == 2
    assert not repeats


def test_a_class_that_is_sent_by_value_follows_its_values_there_and_back(pool):
    class Till(gym.Env):
        observation_space = action_space = gym.spaces.Discrete(1)

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            return 0, {}

        def step(self, action):
            return 0, prize, True, False, {}

    for prize in 1.0, 2.0, 1.0:
        found = td.compare(Till(), td.QLearning(), steps=5, seeds=1, executor=pool)
        assert found.table.mean_return[0] == prize


def test_an_environment_that_runs_only_in_workers_is_not_refused(pool, corridor):
    module, sweep = corridor
    module.PRIZE = None
    assert sweep(executor=pool).mean_return.tolist() == [2, 2]


def test_a_difference_in_a_later_setting_discards_the_earlier_ones(
    pool, corridor, tmp_path, monkeypatch
):
    _, sweep = corridor
    filed = []

    def differs(cell, *_):
        filed.extend(tmp_path.rglob("*.batch"))
        return cell.agent.alpha == 0.9

    monkeypatch.setattr(workers, "_differs", differs)
    with pytest.raises(td.InputError, match="gives another result"):
        sweep(alpha=[0.1, 0.5, 0.9], executor=pool, out=tmp_path)
    assert filed and not any(tmp_path.rglob("*.batch"))


def test_an_environment_that_repeats_nowhere_is_not_refused(pool, corridor):
    module, sweep = corridor
    module.NOISE = 1.0
    assert len(sweep(executor=pool)) == 2


@pytest.mark.parametrize(
    "edit",
    [
        "PRIZE = 5.0",
        "TRAPS.extend([0, 1])",
        "Corridor.bonus = 1.0",
        "def doubled(reward, factor=3): return factor * reward",
    ],
)
def test_an_edit_that_a_worker_has_missed_is_refused_and_not_kept(pool, corridor, edit, tmp_path):
    module, sweep = corridor
    exec(edit, vars(module))
    with pytest.raises(td.InputError, match="Corridor gives another result in a worker"):
        sweep(executor=pool, out=tmp_path)
    assert not any(tmp_path.rglob("*.batch"))


def test_an_edited_file_is_refused_though_no_run_shows_it_until_the_worker_has_it(pool, corridor):
    module, sweep = corridor
    Path(module.__file__).write_text(CORRIDOR.replace("1.0, [],", "1.0, [7],"))
    before = sweep(executor=pool)  # Neither has imported the edit.
    importlib.reload(module)
    with pytest.raises(td.InputError, match=f"another version of your module {module.__name__}"):
        sweep(executor=pool)
    assert len(td.compare("cliff", td.QLearning(), steps=20, seeds=2, executor=pool).table) == 2
    pool.submit(exec, f"import importlib, {module.__name__} as m; importlib.reload(m)", {}).result()
    pd.testing.assert_frame_equal(sweep(executor=pool), before)


def test_a_dask_cluster_survives_a_killed_worker(tmp_path, monkeypatch):
    sweep = {"problem": "FrozenLake-v1", "agents": td.QLearning(), "steps": 10**6, "seeds": 60}
    expected = td.compare(**sweep).table
    monkeypatch.setattr(batches, "_BATCH_SECONDS", 0)
    monkeypatch.setattr(batches, "vectors_here", lambda: None)  # So batches are of four.
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with (
        LocalCluster(n_workers=0, processes=True, **loopback) as cluster,
        Client(cluster) as client,
    ):
        with pytest.raises(td.InputError, match="has no workers"):
            td.compare(**sweep, scheduler=cluster.scheduler_address)
        with pytest.raises(td.InputError, match="executor must be"):
            td.compare(**sweep, executor=client)
        start = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        start += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        started = [subprocess.Popen(start, stderr=subprocess.DEVNULL) for _ in range(2)]
        saved_at_kill = []

        def kill_midway():
            while len(list(tmp_path.rglob("*.batch"))) < 3 and started[1].poll() is None:
                time.sleep(0.005)
            started[0].kill()
            saved_at_kill.append(len(list(tmp_path.rglob("*.batch"))))

        try:
            client.wait_for_workers(2, timeout=120)
            threading.Thread(target=kill_midway, daemon=True).start()
            table = td.compare(**sweep, scheduler=cluster.scheduler_address, out=tmp_path).table
        finally:
            for worker in started:
                worker.kill()
                worker.wait()
    assert 3 <= saved_at_kill[0] < 20
    pd.testing.assert_frame_equal(table, expected)


def test_a_worker_of_another_version_is_refused():
    with pytest.raises(td.InputError, match="another version"):
        workers.run_pickled("another digest", "", uuid4(), b"", [(0, range(1))], np.inf)


def test_an_executor_and_a_scheduler_exclude_each_other():
    with ProcessPoolExecutor(1) as pool, pytest.raises(td.InputError, match="not both"):
        td.compare("cliff", td.QLearning(), executor=pool, scheduler="tcp://127.0.0.1:1")
