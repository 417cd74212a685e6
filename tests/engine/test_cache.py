import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import thorndike as td
from thorndike.engine import compile
from thorndike.engine.code_file import CodeFile

SCRIPT = """
from thorndike.engine import compile
from thorndike.engine.probe import probe
print(compile.compiled(probe)(), bool(compile._dispatcher(probe, (), False).stats.cache_hits))
"""


def test_the_disk_cache_is_shared_never_stale_pruned_and_optional(tmp_path):
    library = shutil.copytree(
        Path(td.__file__).parent, tmp_path / "thorndike", ignore=lambda *_: ["__pycache__"]
    )
    (library / "engine/probe.py").write_text("from .other import N\ndef probe(): return N")

    def run(number, processes=1, **environment):
        (library / "engine/other.py").write_text(f"N = {number}")
        plain = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
        options = {"cwd": tmp_path, "env": plain | environment, "stdout": subprocess.PIPE}
        arguments = [sys.executable, "-B", "-c", SCRIPT]
        started = [subprocess.Popen(arguments, text=True, **options) for _ in range(processes)]
        return [word for process in started for word in process.communicate()[0].split()]

    assert run(1, processes=2)[::2] == ["1", "1"]
    assert run(1) == ["1", "True"]
    (old,) = library.rglob("*.code")
    os.utime(old, (0, 0))
    assert run(2) == ["2", "False"] and not old.exists()

    shutil.rmtree(library / "engine/__pycache__")
    (library / "engine/__pycache__").touch()  # No folder can be made here, even by root.
    nowhere = str(library / "engine/__pycache__/home")
    assert run(3, HOME=nowhere, XDG_CACHE_HOME=nowhere) == ["3", "False"]


def test_damaged_code_is_never_loaded(tmp_path):
    file, code = CodeFile(tmp_path, "name"), np.random.default_rng(0).bytes(200)
    file.save("one processor", code)
    assert (file.load("one processor"), file.load("another")) == (code, None)
    (path,) = tmp_path.iterdir()
    whole = path.read_bytes()
    for at in range(0, len(whole), 3):
        flipped = whole[:at] + bytes([whole[at] ^ 16]) + whole[at + 1 :]
        for damaged in (whole[:at], flipped, whole[:at].ljust(len(whole), b"\0")):
            path.write_bytes(damaged)
            assert file.load("one processor") in (None, code)


@pytest.mark.skipif(compile.numba.config.DISABLE_JIT, reason="Nothing is compiled.")
def test_a_full_disk_loses_only_the_cache_entry(tmp_path, monkeypatch):
    def fill(path, content):
        path.touch()
        raise OSError(28, "No space left on device")

    def seven():
        return 7

    seven.__module__ = "thorndike.probe"
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(Path, "write_bytes", fill)
    assert compile.compiled(seven)() == 7
    (folder,) = tmp_path.iterdir()
    assert not any(folder.iterdir())
