"""`improve` from a file to a verdict, and how that grows with the log."""

import tempfile
from pathlib import Path

import thorndike as td
from benchmarks.log_worlds import World, clinic, frame_of
from benchmarks.timing import fastest, header, row

WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
}


def verdict(source):
    return td.improve(source, gamma=1).verdict


def main(most=10**6):
    world = World(clinic(7, 100, 4), 1.0, 200)
    frame = frame_of(world.log(world.behaviour(1.0), most // 14, seed=0))
    verdict(frame.head(most // 20))
    sizes = [("csv", most // 4), ("csv", most // 2), *((kind, most) for kind in WRITERS)]
    header("Log of 700 states", "Rows", "Seconds", "Seconds a million rows")
    with tempfile.TemporaryDirectory() as folder:
        for kind, rows in sizes:
            path = Path(folder, f"log.{kind}")
            WRITERS[kind](frame.head(rows), path)
            (seconds,) = fastest(lambda path=path: verdict(path), repeats=2)
            row(kind, f"{rows:,}", seconds, seconds * 1e6 / rows)
