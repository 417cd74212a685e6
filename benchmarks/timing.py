"""Timing, and Markdown tables of the results."""

import time


def fastest(*jobs, repeats=3):
    """The least seconds of each job. They take turns, so a slow spell hits them all alike."""
    times = [[] for _ in jobs]
    for _ in range(repeats):
        for job, record in zip(jobs, times, strict=True):
            began = time.perf_counter()
            job()
            record.append(time.perf_counter() - began)
    return [min(record) for record in times]


def header(*names):
    print()
    row(*names)
    print("|" + "---|" * len(names))


def row(*cells):
    print(
        "| " + " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells) + " |",
        flush=True,
    )
