import os
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import platformdirs
import pytest

import thorndike as td
from thorndike.engine.tree import holds_distrusted
from thorndike.files.archive import read_archive, write_archive
from thorndike.files.signing import signature_of
from thorndike.sweeps import store

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def saved(tmp_path):
    (tmp_path / "a.run").write_bytes((FIXTURES / "table-1.run").read_bytes())
    return tmp_path / "a.run"


@pytest.mark.parametrize("problem", ["warehouse", "blackjack", "machine-replacement"])
def test_a_loaded_run_is_the_same_run(tmp_path, problem):
    run = td.train(problem, td.QLearning(), steps=3000)
    run.save(tmp_path / "a.run")
    loaded = td.load(tmp_path / "a.run")
    for name in ("summary", "policy", "start_value", "optimal_value", "curve", "diagnostics"):
        assert getattr(loaded, name) == getattr(run, name)
    for name, result in (("first", run), ("second", loaded)):
        td.report(result, tmp_path / name)
    assert (tmp_path / "first").read_text() == (tmp_path / "second").read_text()


@pytest.mark.parametrize(
    ("name", "problem", "episodes", "earned", "worth"),
    [("table", "warehouse", 6, -6206, -104.0237135), ("planner", "lake", 63, 0, 0)],
)
def test_format_1_opens_and_resumes(name, problem, episodes, earned, worth):
    run = td.load(FIXTURES / f"{name}-1.run")
    assert (run.steps, run.episodes, run.returns.sum()) == (3000, episodes, earned)
    assert run.start_value == pytest.approx(worth)
    assert name == "table" or len(run.learned_model.next_state) == 620
    assert td.train(problem, resume=run, steps=4000).visits.sum() == 4000


def test_format_1_opens_with_tiles():
    run = td.load(FIXTURES / "tiles-1.run")
    assert (run.policy[-0.5, 0], run.values[-0.5, 0]) == ("coast", pytest.approx(-29.3269698))


def test_damage_is_one_message_or_harmless(saved):
    whole, q, random = saved.read_bytes(), td.load(saved).q, np.random.default_rng(0)
    flipped = [
        whole[:i] + bytes([whole[i] ^ 0x55]) + whole[i + 1 :]
        for i in random.integers(len(whole), size=150)
    ]
    refused = 0
    for data in [b"", b"not a run", whole[:1000], whole[:-10], *flipped]:
        saved.write_bytes(data)
        try:
            assert (td.load(saved).q == q).all()
        except td.InputError as error:
            refused += "damaged" in str(error)
    assert refused > 90


@pytest.mark.parametrize("name", ["table", "estimates", "visits", "snapshots", "measure_curves"])
def test_arrays_must_fit_together(saved, name):
    record, arrays = read_archive(saved, "run")
    write_archive(saved, "run", record, arrays | {name: arrays[name][1:]})
    with pytest.raises(td.InputError, match="damaged"):
        td.load(saved)


def resealed(path, name, value):
    record, arrays = read_archive(path, "run")
    write_archive(path, "run", record, arrays | {name: np.full_like(arrays[name], value)})


@pytest.mark.parametrize("steps_between", [None, 3000])
def test_a_forged_index_is_refused_and_never_followed(saved, steps_between):
    resealed(saved, "checkpoint/states.slots", 10**12)
    if steps_between:  # Saving it again, with no step taken, does not make it ours.
        td.train("warehouse", resume=saved, steps=steps_between).save(saved)
    with pytest.raises(td.InputError, match="tampered with: index is out of bounds"):
        td.train("warehouse", resume=saved, steps=4000)


def test_only_what_this_user_saved_is_trusted(tmp_path):
    path, run = tmp_path / "a.run", td.train("warehouse", td.QLearning(), steps=3000)
    run.save(path)
    assert not td.load(path).checkpoint.is_foreign
    (key,) = Path(os.environ["XDG_CACHE_HOME"]).rglob("key")
    assert key.stat().st_mode & 0o077 == 0 and key.read_bytes() not in path.read_bytes()

    key.write_bytes(b"")
    assert td.load(path).checkpoint.is_foreign and len(key.read_bytes()) == 32
    checked, trusted = (td.train("warehouse", resume=r, steps=9000) for r in (path, run))
    assert checked.checkpoint.is_foreign and (checked.q == trusted.q).all()

    run.save(path)
    resealed(path, "checkpoint/random.state", 1)
    assert td.load(path).checkpoint.is_foreign


def test_runs_are_saved_where_no_key_can_be_kept(tmp_path, saved, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(saved))  # No folder can be made in a file.
    run, one, other = td.train("warehouse", td.QLearning(), steps=10), *map(tmp_path.joinpath, "bc")
    run.save(one), run.save(other)
    assert td.load(one).checkpoint.is_foreign and one.read_bytes() == other.read_bytes()


def test_a_user_with_no_home_saves_runs_and_compares(saved, monkeypatch):
    def homeless(_):
        raise RuntimeError("Could not determine home directory.")

    monkeypatch.setattr(platformdirs, "user_cache_path", homeless)
    monkeypatch.setattr(store, "_GRACE_SECONDS", -1)
    td.train("warehouse", td.QLearning(), steps=10).save(saved)
    assert td.load(saved).summary.steps == 10
    assert len(td.compare("warehouse", td.QLearning(), steps=10, seeds=2).table) == 2


def test_those_who_need_a_first_key_at_once_share_it(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(secrets, "token_bytes", lambda size: time.sleep(0.05) or os.urandom(size))
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(signature_of, [{}] * 4, [{}] * 4)) == {signature_of({}, {})} != {None}


def test_a_run_whose_record_was_edited_is_distrusted_in_its_learner_too(tmp_path):
    td.train("warehouse", td.QLearning(), steps=10).save(path := tmp_path / "a.run")
    assert not holds_distrusted(td.load(path).learner_for())
    record, arrays = read_archive(path, "run")
    write_archive(path, "run", record | {"played": [1.0]}, arrays)
    assert holds_distrusted(td.load(path).learner_for())
