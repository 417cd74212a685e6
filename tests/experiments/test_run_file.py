import io
import os
import zipfile

import numpy as np
import pytest

import thorndike as td
from thorndike.files.archive import write_archive


@pytest.fixture
def saved(tmp_path):
    td.train("warehouse", td.QLearning(), steps=3000).save(tmp_path / "a.run")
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
    assert refused > 130


def test_a_pickle_is_never_opened(saved):
    payload = io.BytesIO()
    np.save(payload, np.array([print], object))
    with zipfile.ZipFile(saved, "a") as archive:
        archive.writestr("extra.npy", payload.getvalue())
    with pytest.raises(td.InputError, match="damaged"):
        td.load(saved)


def test_a_newer_format_asks_for_an_upgrade(saved):
    write_archive(saved, "run", {"version": 99}, {})
    with pytest.raises(td.InputError, match="newer thorndike"):
        td.load(saved)


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    before, run = saved.read_bytes(), td.train("warehouse", td.QLearning(), steps=10)
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(td.InputError, match="No space left"):
        run.save(saved)
    assert saved.read_bytes() == before and list(saved.parent.iterdir()) == [saved]
