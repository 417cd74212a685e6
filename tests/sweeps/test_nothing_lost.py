import ctypes
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import ModuleType, SimpleNamespace

import gymnasium as gym
import numba
import numpy as np
import pandas as pd
import pytest
from support.own_parts import own_world

import thorndike as td
from thorndike.api.comparing import sweep_of
from thorndike.problems.problem import digest
from thorndike.sweeps import batches, own_code, store
from thorndike.sweeps.contest import Contest
from thorndike.sweeps.scheduling import Scheduler
from thorndike.sweeps.store import Store

SWEEP = {"problem": "FrozenLake-v1", "agents": td.QLearning(), "steps": 1000, "workers": 1}


@pytest.fixture
def seeds_run(monkeypatch):
    seen, run = [], batches.Runner.run

    def noting(self, wanted, **limit):
        seen.extend(seed for _, seeds in wanted for seed in seeds)
        return run(self, wanted, **limit)

    monkeypatch.setattr(batches.Runner, "run", noting)
    return seen


@pytest.mark.parametrize(("how", "out"), [(signal.SIGKILL, ["--out", "out"]), (signal.SIGINT, [])])
def test_the_same_command_goes_on_where_it_stopped(command, seeds_run, how, out):
    arguments = [
        "compare",
        "FrozenLake-v1",
        "--agent",
        "q-learning",
        "--seeds",
        "300",
        "--steps",
        "3e6",
        "--workers",
        "1",
        *out,
    ]
    folder = Path("out" if out else os.environ["XDG_CACHE_HOME"])
    with subprocess.Popen(
        [sys.executable, "-m", "thorndike", *arguments],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not any(folder.rglob("*.batch")):
            time.sleep(0.01)
        process.send_signal(how)
    assert process.returncode in (130, -signal.SIGKILL)
    runs = command(*arguments, "--json")["runs"]
    assert (
        0 not in seeds_run and 299 in seeds_run and [run["seed"] for run in runs] == [*range(300)]
    )
    assert (
        runs[0]["start_value"] == td.train("FrozenLake-v1", td.QLearning(), steps=3e6).start_value
    )
    assert any(folder.rglob("*.batch")) == bool(out)


def test_a_full_disk_loses_only_what_it_could_not_take(tmp_path, monkeypatch, seeds_run):
    room = iter(range(2))

    def filling(_):
        if next(room, None) is None:
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(batches, "_BATCH_SECONDS", 0)
        patch.setattr(batches, "vectors_here", lambda: None)  # So batches are of four.
        patch.setattr(os, "fsync", filling)
        with pytest.raises(td.InputError, match="No space left"):
            td.compare(**SWEEP, out=tmp_path)
    time.sleep(0.2)  # Lets the abandoned batch end.
    seeds_run.clear()
    table = td.compare(**SWEEP, out=tmp_path).table
    assert seeds_run in ([4, 5, 6, 7], [8, 9])  # These two batches may be filed in either order.
    pd.testing.assert_frame_equal(table, td.compare(**SWEEP).table)


COMPARE = "compare", "FrozenLake-v1", "--agent", "q-learning", "--steps", 1000, "--out", "out"


@pytest.fixture
def quick_report(monkeypatch):
    monkeypatch.setattr(td, "report", lambda _, path: path.touch())


def test_a_failed_report_keeps_the_runs_and_overwrite_redoes_only_its_own(
    command, monkeypatch, seeds_run, quick_report
):
    def fail(*_):
        raise td.InputError("No space left on device")

    command(*COMPARE, "--alpha", 0.5)
    with monkeypatch.context() as patch:
        patch.setattr(td, "report", fail)
        command(*COMPARE, "--overwrite", code=2)
    assert not Path("out/report.html").exists()  # It was of the other sweep.
    for options, runs in [((), 0), ((), 10), (("--alpha", 0.5), 0)]:
        seeds_run.clear()
        command(*COMPARE, "--overwrite", *options)
        assert len(seeds_run) == runs


def test_abandoned_sweeps_leave_the_cache(monkeypatch):
    monkeypatch.setattr(store, "_GRACE_SECONDS", 0)
    old, recent = (Store(None).folder / name / "0-1.batch" for name in ("old", "recent"))
    for path in (old, recent):
        path.parent.mkdir(parents=True)
        path.touch()
    os.utime(old, (0, 0))
    td.compare(**SWEEP)
    assert sorted(Store(None).folder.rglob("*")) == [recent.parent, recent]


def test_runs_go_to_the_cache_after_a_second_or_when_the_sweep_fails(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0.0)
    monkeypatch.setattr(store, "time", clock)
    (cell,) = sweep_of("FrozenLake-v1", td.QLearning(), steps=10).cells
    with pytest.raises(KeyboardInterrupt), Store(None) as cache:
        for seed, now in enumerate([5.0, 5.5, 6.1]):
            clock.monotonic = lambda now=now: now
            cache.add(cell, range(seed, seed + 1), cell.empty_batch(1))
        assert [seeds for seeds, _ in cache.saved(cell, range(3))] == [range(1)]
        raise KeyboardInterrupt
    assert len(list(cache.saved(cell, range(3)))) == 3


def test_a_long_sweep_is_on_disk_before_its_settings_are_ranked(monkeypatch):
    cache, files = Store(None), []
    cache._began -= 60
    ranked = property(lambda c: files.append(len(list(cache.folder.glob("*/*")))) or c.entries)
    monkeypatch.setattr(Contest, "ranked", ranked)
    sweep = sweep_of("FrozenLake-v1", td.QLearning(), alpha=[0.1, 0.2], steps=10, seeds=1)
    sweep.run(Scheduler(cache, workers=1))
    assert files == [2]


def test_only_new_seeds_changed_settings_and_damaged_files_are_run(tmp_path, seeds_run):
    def runs(**changes):
        seeds_run.clear()
        td.compare(**SWEEP | {"seeds": 4} | changes, out=tmp_path)
        return len(seeds_run)

    assert [
        runs(),
        runs(),
        runs(seeds=6),
        runs(steps=999),
        runs(alpha=0.2),
        runs(time_limit=9),
    ] == [4, 0, 2, 4, 4, 4]
    for path in tmp_path.rglob("*.batch"):
        path.write_bytes(path.read_bytes()[:-40])
    assert runs() == 4


def test_a_change_to_own_code_is_a_changed_setting():
    keys = [sweep_of(own_world(prize), td.QLearning()).key for prize in (1.0, 1.0, 2.0)]
    assert keys[0] == keys[1] != keys[2]


def test_a_change_to_a_frame_in_an_own_environment_is_a_changed_setting():
    def key(prize):
        environment = gym.Wrapper(gym.make("FrozenLake-v1"))
        environment.prizes = pd.DataFrame({"prize": [prize]}, pd.to_datetime(["2020-01-01"]))
        return sweep_of(environment, td.QLearning()).key

    assert key(1.0) == key(1.0) != key(2.0)


OWN_ENVIRONMENT = """
import gymnasium as gym, sys
from thorndike.api.comparing import sweep_of

PRIZES = {"win": int(sys.argv[1])}

class Paying(gym.RewardWrapper):
    def reward(self, reward):
        return sum(PRIZES[name] for name in ["win"]) * reward

print(sweep_of(Paying(gym.make("FrozenLake-v1")), "q-learning").key)
"""


def test_own_environments_have_one_key_in_every_process_until_they_change():
    keys = [
        subprocess.check_output([sys.executable, "-c", OWN_ENVIRONMENT, prize]) for prize in "112"
    ]
    assert keys[0] == keys[1] != keys[2]


def test_a_small_sweep_leaves_the_work_of_a_larger_one(seeds_run):
    cache, sweep = Store(None), sweep_of("FrozenLake-v1", td.QLearning(), steps=1000)
    sweep.run(Scheduler(cache, workers=1))
    cache.flush(now=True)
    td.compare(**SWEEP, seeds=1)
    seeds_run.clear()
    td.compare(**SWEEP)
    assert not seeds_run


def test_the_digest_sees_into_jitted_functions_and_loads_no_library():
    def key(value):
        return digest(*own_code.ingredients([value, ctypes.cdll]))

    one, same, two = numba.njit(lambda: 1), numba.njit(lambda: 1), numba.njit(lambda: 2)
    assert key(one) == key(same) != key(two)


@pytest.mark.parametrize(
    ("body", "change"),
    [
        ("return LOW, HIGH, PAY", "PAY = HIGH"),
        ("return config.RATE", "config.RATE = 2"),
        ("from settings import RATE", "config.RATE = 2"),
    ],
)
def test_the_digest_follows_names_to_their_values(monkeypatch, body, change):
    monkeypatch.setitem(sys.modules, "settings", config := ModuleType("settings"))
    script = {"config": config}

    def key_after(lines):
        exec(lines, script)
        return digest(*own_code.ingredients(script["pay"]))

    first = key_after(f"LOW, HIGH = [1], [2]; PAY, config.RATE = LOW, 1\ndef pay(): {body}")
    assert first == key_after("") != key_after(change)


def test_own_code_may_use_a_package_installed_anywhere(monkeypatch):
    def key():
        return digest(*own_code.ingredients(lambda: np.sort(np.ones(2))))

    usual = key()
    monkeypatch.setattr(own_code, "_INSTALLED", ())
    assert key() == usual
    monkeypatch.setattr(own_code, "is_own", lambda definition: definition is len)
    assert list(own_code.ingredients(len)) == []  # As a function of one's own C extension.
