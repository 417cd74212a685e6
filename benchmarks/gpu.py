"""Sweeps through `td.compare` on a GPU, against JAX on the same GPU and against all the cores."""

import os

import numpy as np

import thorndike as td
from benchmarks.sweeps import jax_sweep, peak_of_many_runs
from benchmarks.timing import fastest, header, row
from thorndike.sweeps.cuda import card

RUNS = 2**16


def rate(problem, agent, seeds, steps, device="cuda", repeats=1, **options):
    """Billions of steps a second, with the curves scored and the table made."""

    def sweep(seeds, steps):
        return td.compare(problem, agent, seeds=seeds, steps=steps, device=device, **options).table

    settings = len(sweep(64, 1000)) // 64
    seconds = fastest(lambda: sweep(seeds, steps), repeats=repeats)[0]
    return settings * seeds * steps / seconds / 1e9


def best_in_jax(name):
    def rate_of(runs):
        steps = max(300, 2**28 // runs // 100 * 100)
        sweep = jax_sweep(name, runs, steps, "gpu")
        return runs * steps / fastest(sweep, repeats=2)[0] / 1e9

    return max(map(rate_of, (2**14, 2**16, 2**17, 2**18, 2**20)))


def main():
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    try:
        card()
    except td.InputError as error:
        print(error)
        return
    header("Billion steps a second", "Steps a run", "thorndike", "JAX, best batch", "Ratio")
    for name in ("FrozenLake8x8-v1", "Taxi-v4"):
        in_jax = best_in_jax(name)
        for power, repeats in (7, 1), (6, 2), (5, 2):
            ours = rate(name, td.QLearning(), RUNS, 10**power, repeats=repeats)
            row(name, f"10^{power}", ours, in_jax, ours / in_jax)
    header("Billion steps a second", "Seeds", "Steps", "GPU", "All cores")
    grid = {name: np.linspace(0.01, 0.5, 32).tolist() for name in ("alpha", "epsilon")}
    for title, problem, agent, seeds, steps, options in (
        ("Q-learning, cliff", "cliff", td.QLearning(), 256, 10**6, {}),
        ("Q-learning, cliff", "cliff", td.QLearning(), 4096, 10**6, {}),
        ("Q-learning, Taxi, 1,024 settings", "Taxi-v4", td.QLearning(), 16, 10**6, grid),
        ("Dyna-Q, Dyna maze", "dyna-maze", td.DynaQ(), 4096, 10**5, {}),
        ("UCB, bandit", "bandit", td.UCB(), RUNS, 10**4, {}),
    ):
        speeds = (rate(problem, agent, seeds, steps, d, **options) for d in ("cuda", "cpu"))
        row(title, f"{seeds:,}", f"{steps:,}", *speeds)
    header("Measure", "Result")
    row("100,000 runs on Taxi", f"{peak_of_many_runs('cuda')} MB of the host's at the peak")
