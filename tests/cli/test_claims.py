import os
import subprocess
import sys
from pathlib import Path

import pytest

WRITER = """
import sys
from pathlib import Path
from thorndike.cli.claims import claim
from thorndike.files.atomic import atomic_file

claim([Path("out/report.html")], False)
with atomic_file("out/report.html"):
    print("writing", flush=True)
    sys.stdin.read()
"""
SOLVE = "solve", "cliff", "--gamma", 0.9, "--out"


@pytest.fixture
def rival(command):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", WRITER], **pipes) as process:
        process.stdout.readline()
        yield process


@pytest.mark.parametrize("name", ["solve", "train", "compare"])
def test_a_place_that_another_command_will_write_is_refused(command, rival, name):
    Path("link").symlink_to("out")
    refusal = command(name, "cliff", "--out", "link", "--overwrite", code=2).err
    assert "Another command will write link/report.html" in refusal
    rival.communicate()
    assert [path.name for path in Path("out").iterdir()] == ["report.html"]


def test_a_killed_command_leaves_no_lock_and_no_draft(command, rival):
    rival.kill()
    rival.wait()
    assert any(Path("out").glob("*.draft"))
    command(*SOLVE, "out")
    assert not any(Path("out").glob("*.draft"))
    assert not any(Path(os.environ["XDG_CACHE_HOME"]).glob("*/locks/*"))


def test_a_command_works_without_a_cache(command, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    command(*SOLVE, "out")
    assert Path("out/report.html").exists()
