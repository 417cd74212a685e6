"""Ctrl-C, held back until the work in hand is whole, and chunks of work short enough for it."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from types import SimpleNamespace
from typing import Any

CHUNK_SECONDS = 0.05


class _ThisThread(threading.local):
    stops: tuple[threading.Event, ...] = ()


_this_thread = _ThisThread()


def stoppable[T, R](job: Callable[[T], R], stop: threading.Event) -> Callable[[T], R]:
    """`job` for a thread that does not hear Ctrl-C.

    It raises `CancelledError` after its next chunk once `stop` is set, or the caller is stopped.
    """
    stops = (*_this_thread.stops, stop)

    def run(item: T) -> R:
        before, _this_thread.stops = _this_thread.stops, stops
        try:
            stop_if_asked()
            return job(item)
        finally:
            _this_thread.stops = before

    return run


def within[T, R](seconds: float, job: Callable[[T], R], item: T) -> R | None:
    """None if `job` was given up, after the first chunk that ended too late."""
    end = time.perf_counter() + seconds
    deadline: Any = SimpleNamespace(is_set=lambda: time.perf_counter() > end)
    try:
        return stoppable(job, deadline)(item)
    except CancelledError:
        stop_if_asked()
        return None


def stop_if_asked() -> None:
    if any(stop.is_set() for stop in _this_thread.stops):
        raise CancelledError


class Pace:
    """How many steps to take in the next chunk."""

    def __init__(self, steps: int = 1, seconds: float | None = None) -> None:
        self.steps, self._seconds = steps, seconds or CHUNK_SECONDS
        self.restart()

    def restart(self) -> None:
        """The time since the last chunk went on something else."""
        self._began = time.perf_counter()

    def took(self, steps: int) -> None:
        stop_if_asked()
        began, self._began = self._began, time.perf_counter()
        fitting = int(self._seconds * steps / (self._began - began + 1e-9))
        self.steps = max(1, min(16 * self.steps, fitting))


@contextlib.contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """The first Ctrl-C sets the event. A second one interrupts at once."""
    pressed = threading.Event()

    def note(*_: Any) -> None:
        if pressed.is_set():
            raise KeyboardInterrupt
        pressed.set()

    is_ours_to_handle = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    if is_ours_to_handle:
        signal.signal(signal.SIGINT, note)
    try:
        yield pressed
    finally:
        if is_ours_to_handle:
            signal.signal(signal.SIGINT, signal.default_int_handler)
