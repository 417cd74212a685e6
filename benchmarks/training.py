"""One run through `td.train`, against C and against the usual Python loop."""

import tracemalloc

import gymnasium as gym
import numpy as np

import thorndike as td
from benchmarks import baselines
from benchmarks.timing import fastest, header, row

STEPS, SLOW_STEPS, PLANNING = 10**8, 10**5, 20


def large_grid(side=1000):
    cells = np.random.default_rng(0).choice([0, 1, 5], (side, side), p=[0.88, 0.1, 0.02])
    cells[-2:, :2] = cells[:2, -2:] = 0
    cells[-1, 0], cells[0, -1] = 2, 3
    return cells


def one_run(label, make, in_c):
    real_steps = STEPS // PLANNING
    ours, c, planning, not_planning = fastest(
        lambda: td.train(make(), td.QLearning(), steps=STEPS),
        lambda: in_c(STEPS),
        lambda: td.train(make(), td.DynaQ(planning_steps=PLANNING), steps=real_steps),
        lambda: td.train(make(), td.DynaQ(planning_steps=0), steps=real_steps),
    )
    speeds = STEPS / ours / 1e6, STEPS / c / 1e6, c / ours
    if label in gym.registry:
        (usual,) = fastest(lambda: baselines.gymnasium_loop(gym.make(label), SLOW_STEPS))
        against_usual = SLOW_STEPS / usual / 1e6, f"{usual / SLOW_STEPS / (ours / STEPS):.0f}"
    else:
        against_usual = "-", "-"
    row(label, *speeds, *against_usual, (planning - not_planning) / ours)


def calls(step, count=10**6):
    def repeat():
        for state in range(count):
            step(state & 63, -1.0)

    return fastest(repeat)[0] / count * 1e6


def peak_bytes(steps):
    tracemalloc.start()
    run = td.train("FrozenLake8x8-v1", td.QLearning(), steps=steps)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak, run.episodes


def main():
    header(
        "Million steps a second",
        "thorndike",
        "C",
        "Ratio",
        "Gymnasium loop",
        "Ratio",
        "Planning step / real step",
    )
    for name in ("FrozenLake8x8-v1", "Taxi-v4"):
        one_run(name, lambda name=name: name, baselines.c_on_table(name))
    cells = large_grid()
    one_run("1000x1000 grid", lambda: td.Grid(cells), baselines.c_on_grid(cells))

    header("Measure", "Result")
    course, stepper = td.QLearner(seed=0), td.Stepper(td.QLearning(), 100, 4, seed=0)
    course.querysetstate(0), stepper.start(0)
    row("`Stepper.step`", f"{calls(stepper.step):.2f} µs")
    row("`QLearner.query`", f"{calls(course.query):.2f} µs")
    env = gym.make("Taxi-v4", fickle_passenger=True)
    ours, usual = fastest(
        lambda: td.train(env, td.QLearning(), steps=SLOW_STEPS),
        lambda: baselines.gymnasium_loop(env, SLOW_STEPS),
    )
    row("Stepping a Python environment (fickle Taxi)", f"{usual / ours:.2f}x the Gymnasium loop")
    (short, few), (long, many) = peak_bytes(10**6), peak_bytes(10**8)
    row(
        "Peak memory, from 10^6 to 10^8 steps",
        f"{(long - short) / (many - few):.0f} bytes more an episode",
    )
