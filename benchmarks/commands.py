"""Whole commands, from the start of the process to its end."""

import os
import signal
import subprocess
import sys
import tempfile
import time

from benchmarks.timing import fastest, header, row

COMMANDS = [
    "--help",
    "train warehouse --agent q-learning --out out --overwrite",
    "train Taxi-v4 --agent dyna-q --out out --overwrite",
    "train Taxi-v4 --out out --overwrite",
    "solve car-rental --gamma 0.9 --out out --overwrite",
]


def start(command, folder):
    environment = os.environ | {"NUMBA_CACHE_DIR": folder}
    arguments = [sys.executable, "-m", "thorndike", *command.split()]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(arguments, cwd=folder, env=environment, **quiet)


def finish(command, folder):
    if start(command, folder).wait():
        raise RuntimeError(f"`{command}` failed")


def seconds_to_stop(command, folder):
    process = start(command, folder)
    time.sleep(8)
    process.send_signal(signal.SIGINT)
    return fastest(process.wait, repeats=1)[0]


def main():
    header("Command", "First time, s", "Later, s")
    for command in COMMANDS:
        with tempfile.TemporaryDirectory() as folder:
            times = [
                fastest(lambda c=command, f=folder: finish(c, f), repeats=n)[0] for n in (1, 3)
            ]
        row(f"`{command.removesuffix(' --overwrite')}`", *times)
    with tempfile.TemporaryDirectory() as folder:
        stop = seconds_to_stop("train lake -o size=1000 --agent q-learning --steps 1e12", folder)
    row("Ctrl-C on a 1000x1000 grid, until saved and ended", "-", stop)
