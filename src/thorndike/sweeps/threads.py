"""Independent jobs on all cores. Compiled code releases the GIL, so threads are enough."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed

from thorndike.engine.cores import CORES
from thorndike.experiments.interrupts import stoppable


def in_threads[T, R](job: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """`job` of each item, in order. An error or Ctrl-C ends the others after their next chunk."""
    stop = threading.Event()
    with ThreadPoolExecutor(CORES) as pool:
        try:
            futures = [pool.submit(stoppable(job, stop), item) for item in items]
            for future in as_completed(futures):
                future.result()
            return [future.result() for future in futures]
        finally:
            stop.set()
