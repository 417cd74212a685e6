"""Whether `improve` can be trusted: trials on logs from known models, against exact values.

python -m benchmarks.log_checks [--trials 100] [--method cautious] [--first-seed 0] [--coarse]
"""

import argparse
from itertools import product

import numpy as np

import thorndike as td
from benchmarks.log_worlds import World, clinic
from benchmarks.timing import header, row
from thorndike.logs.study import LogStudy

BEHAVIOURS = {"poor": 1.0, "near-optimal": 0.1}
EPISODES = 100, 1000, 20_000


def worlds():
    return {
        "Clinic, 7 states": World(clinic(), 1.0, 200),
        "Machine, 10 states": World(td.problem("machine-replacement").model, 0.9, 15),
        "FrozenLake, 16 states": World(td.problem("FrozenLake-v1").model, 0.95, 30),
        "Clinic, 700 states": World(clinic(7, 100, 4), 1.0, 200),
        "Rainy Taxi, 500 states": World(td.problem("Taxi-v4", is_rainy=True).model, 0.95, 25),
    }


def coarse_worlds():
    """Their logs merge neighbouring states, as bins do, so the model's assumption fails."""
    return {
        "Machine, 10 states as 3": World(
            td.problem("machine-replacement").model, 0.9, 15, lambda level: level // 4
        ),
        "Clinic, 7 states as 3": World(clinic(), 1.0, 200, lambda state: (state[0] + 1) // 3),
        "River swim, 6 states as 3": World(
            td.problem("river-swim").model, 0.95, 20, lambda place: place // 2
        ),
    }


def trials(world, epsilon, episodes, seeds, **options):
    """Arrays with an entry for each trial.

    Odd seeds log the probabilities, and even ones do not.
    """
    behaviour, results = world.behaviour(epsilon), []
    logged, best = world.value(behaviour), world.value(world.best)
    for seed in seeds:
        log = world.log(behaviour, episodes, [seed, episodes], with_probabilities=seed % 2)
        found = LogStudy(world.gamma, seed=seed, **options).improve(log)
        true = world.value(world.extended(log, found.model.chances, behaviour))
        (low, high), is_better = found.interval, found.verdict == "better"
        results.append(
            {
                "covers": low <= true <= high,
                "better": is_better,
                "wrong": is_better and true <= logged,
                "narrower": high - low < true - logged,
                "closed": (true - logged) / (best - logged),
            }
        )
    return {name: np.array([result[name] for result in results]) for name in results[0]}


def main(count=5, method="cautious", first_seed=0, coarse=False):
    print(f"\n{count} trials a row of the method {method}.")
    counted = "Interval covers", "`better`", "Wrongly `better`", "Narrower than the gain"
    header("Model", "Behaviour", "Episodes", *counted, "Mean gap closed", "Closes 80%")
    models, behaviours = (coarse_worlds(), ["poor"]) if coarse else (worlds(), BEHAVIOURS)
    for (name, world), behaviour, episodes in product(models.items(), behaviours, EPISODES):
        seeds = range(first_seed, first_seed + count)
        seen = trials(world, BEHAVIOURS[behaviour], episodes, seeds, method=method)
        counts = [int(seen[key].sum()) for key in ("covers", "better", "wrong", "narrower")]
        closed = f"{round(100 * seen['closed'].mean())}%", int((seen["closed"] >= 0.8).sum())
        row(name, behaviour, f"{episodes:,}", *counts, *closed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", dest="count", type=int, default=100)
    parser.add_argument("--method", default="cautious")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--coarse", action="store_true")
    main(**vars(parser.parse_args()))
