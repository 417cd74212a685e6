import importlib
import multiprocessing
import site
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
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
from thorndike.sweeps import batches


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
    with pytest.raises(td.InputError, match=r"games\.BAR, which .*Purse\.worth reads, has another"):
        td.compare(Till(), td.QLearning(), steps=5, seeds=1, executor=pool)


CORRIDOR = """
import logging
import gymnasium as gym

class Dotted(dict):
    __getattr__ = dict.__getitem__

PRIZE, OPTIONS, SEEN, STEPS = 1.0, Dotted(costs=[0.0]), {}, 0
log = logging.getLogger("corridor")

def doubled(reward):
    return 2 * reward

class Corridor(gym.Env):
    observation_space = action_space = gym.spaces.Discrete(2)
    bonus = 0.0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        global STEPS
        STEPS += 1
        log.debug(SEEN.setdefault(STEPS, action))
        return 1, PRIZE * action + self.bonus - OPTIONS.costs[0], True, False, {}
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


def test_counters_caches_and_loggers_may_differ_in_a_worker(pool, corridor):
    module, sweep = corridor
    module.log.setLevel("ERROR")
    sweep()
    pd.testing.assert_frame_equal(sweep(), sweep(executor=pool))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("PRIZE = 5.0", "PRIZE, which Corridor.step reads, has another value"),
        ("OPTIONS.costs[0] = 0.5", r"OPTIONS\['costs'\]\[0\], which Corridor.step reads"),
        ("Corridor.bonus = 1.0", "bonus, which Corridor reads"),
        ("def doubled(reward): return 3 * reward", "another version of doubled"),
    ],
)
def test_an_edit_that_a_worker_has_missed_is_refused(pool, corridor, edit, message):
    module, sweep = corridor
    exec(edit, vars(module))
    with pytest.raises(td.InputError, match=message):
        sweep(executor=pool)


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
        workers = [subprocess.Popen(start, stderr=subprocess.DEVNULL) for _ in range(2)]
        saved_at_kill = []

        def kill_midway():
            while len(list(tmp_path.rglob("*.batch"))) < 3 and workers[1].poll() is None:
                time.sleep(0.005)
            workers[0].kill()
            saved_at_kill.append(len(list(tmp_path.rglob("*.batch"))))

        try:
            client.wait_for_workers(2, timeout=120)
            threading.Thread(target=kill_midway, daemon=True).start()
            table = td.compare(**sweep, scheduler=cluster.scheduler_address, out=tmp_path).table
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert 3 <= saved_at_kill[0] < 20
    pd.testing.assert_frame_equal(table, expected)


def test_a_worker_of_another_version_is_refused():
    with pytest.raises(td.InputError, match="another version"):
        batches.run_pickled("another digest", {}, b"", [(0, range(1))])


def test_an_executor_and_a_scheduler_exclude_each_other():
    with ProcessPoolExecutor(1) as pool, pytest.raises(td.InputError, match="not both"):
        td.compare("cliff", td.QLearning(), executor=pool, scheduler="tcp://127.0.0.1:1")
