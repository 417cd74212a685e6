import subprocess
import sys
import zlib
from pathlib import Path

import pytest

WRITER = """
import sys
from pathlib import Path
from thorndike.cli.claims import claim, held
from thorndike.files.atomic import atomic_file

claim([Path("out/report.html")], False)
with held, atomic_file("out/report.html"):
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


def test_a_killed_command_holds_no_place(command, rival):
    rival.kill()
    rival.wait()
    command(*SOLVE, "out")
    assert Path("out/report.html").exists() and not any(Path("out").glob("*.lock"))


def test_a_place_that_cannot_be_locked_is_named(command):
    Path(f"out/.{zlib.crc32(b'report.html'):08x}.lock").mkdir(parents=True)
    assert "Cannot write out/report.html: " in command(*SOLVE, "out", code=2).err


def test_a_command_that_fails_leaves_no_folder(command):
    assert "gamma" in command("solve", "cliff", "--out", "deep/out", code=2).err
    assert not any(Path().iterdir())
