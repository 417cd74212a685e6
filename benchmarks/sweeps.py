"""Q-learning sweeps through `td.compare`, against scalar C and against JAX on the same cores."""

import os

import thorndike as td
from benchmarks import baselines
from benchmarks.baselines import ALPHA, EPSILON, GAMMA
from benchmarks.solving import peak_megabytes, slippery_grid
from benchmarks.timing import fastest, header, row

STEPS, CORES = 10**7, os.cpu_count()
SHAPES = (1, 32 * CORES), (1, 4 * CORES), (8 * CORES, 4)  # Settings and seeds.
JAX_BATCHES = [runs * CORES for runs in (1, 8, 32, 64, 128, 256, 512, 1024)]


def jax_sweep(name, runs, steps, platform="cpu"):
    """`scan` over steps of a `vmap` over runs, with a device for each core, or on one GPU."""
    os.environ.setdefault("XLA_FLAGS", f"--xla_force_host_platform_device_count={CORES}")
    import jax
    import jax.numpy as jnp

    devices = jax.local_devices(backend=platform)[: None if platform == "cpu" else 1]
    table, starts, limit = baselines.outcome_table(name)
    cumulative, reward, next_state, ended = (
        jnp.asarray(table[field]) for field in table.dtype.names
    )
    starts, (states, actions, _) = jnp.asarray(starts), table.shape

    def step(carry, draws):
        q, state, age = carry
        explores, pick, slip, restart = draws
        candidates = jnp.cumsum((q[state] == q[state].max()) | (explores < EPSILON))
        action = jnp.argmax(candidates > pick * candidates[-1])
        outcome = state, action, (slip >= cumulative[state, action, :-1]).sum()
        target = reward[outcome] + GAMMA * (1 - ended[outcome]) * q[next_state[outcome]].max()
        q = q.at[state, action].add(ALPHA * (target - q[state, action]))
        is_over = (ended[outcome] > 0) | (age + 1 >= limit)
        first = starts[(restart * len(starts)).astype(int)]
        return q, jnp.where(is_over, first, next_state[outcome]), jnp.where(is_over, 0, age + 1)

    def many(key):
        count = runs // len(devices)

        def block(carry, key):
            draws = jax.random.uniform(key, (100, count, 4))
            return jax.lax.scan(
                lambda carry, some: (jax.vmap(step)(carry, some), None), carry, draws
            )

        start = (
            jnp.zeros((count, states, actions)),
            jnp.full(count, starts[0]),
            jnp.zeros(count, int),
        )
        return jax.lax.scan(block, start, jax.random.split(key, steps // 100))[0][0]

    sweep = jax.pmap(many, devices=devices)
    keys = jax.random.split(jax.random.key(0), len(devices))
    assert sweep(keys).any()
    return lambda: sweep(keys).block_until_ready()


def race(name):
    """A row for each shape. All jobs take turns, as the machine's pace drifts."""

    def ours(settings, seeds, workers):
        agents = [td.QLearning(alpha=ALPHA * (1 + step / settings)) for step in range(settings)]

        def sweep():
            return td.compare(name, agents, seeds=seeds, steps=STEPS, workers=workers).table

        sweep()
        return sweep, (settings + (settings > 1)) * seeds * STEPS  # A winner runs again.

    def in_jax(runs):
        steps = 2**23 // runs // 100 * 100
        return jax_sweep(name, runs, steps), runs * steps

    in_c = baselines.c_on_table(name)
    jobs, steps = zip(
        (lambda: [in_c(STEPS, seed) for seed in range(6)], 6 * STEPS),
        *(ours(*shape, workers) for shape in SHAPES for workers in (1, CORES)),
        *map(in_jax, JAX_BATCHES),
        strict=True,
    )
    times = fastest(*jobs, repeats=5)
    c, *speeds = (count / seconds / 1e6 for count, seconds in zip(steps, times, strict=True))
    jax = max(speeds[-len(JAX_BATCHES) :])
    for (settings, seeds), one, every in zip(SHAPES, speeds[::2], speeds[1::2], strict=False):
        row(f"{name}, {settings} x {seeds}", c, one, every, jax, one / c, every / one, every / jax)


def scoring(label, source, agent):
    """On one core. A curve of one reading is the least that a sweep can score."""
    problem = td.problem(source)

    def sweep(points):
        return lambda: td.compare(problem, agent, seeds=32, steps=10**6, points=points, workers=1)

    row(label, *fastest(sweep(1), sweep(25)))


def peak_of_many_runs(device):
    return peak_megabytes(
        "import thorndike as td; r = td.compare('Taxi-v4', td.QLearning(), seeds=10**5, "
        f"steps=1000, device={device!r}); r.table, r.summary"
    )


def main():
    header(
        "Million steps a second, settings x seeds",
        "C",
        "One core",
        f"{CORES} cores",
        "JAX, best batch",
        "One core / C",
        "All cores / one",
        "All cores / JAX",
    )
    for name in ("FrozenLake8x8-v1", "Taxi-v4"):
        race(name)
    header("Seconds for 32 runs of 10^6 steps", "1 reading", "25 readings")
    for side in (20, 60, 100, 200):
        scoring(f"Noisy grid, {side}x{side}", slippery_grid(side), td.QLearning())
    scoring("access-control, by its average", "access-control", td.DifferentialSarsa())
    header("Measure", "Result")
    (tiny,) = fastest(
        lambda: td.compare("bandit", td.EpsilonBandit(), seeds=2000, steps=1000).table, repeats=5
    )
    row("2,000 bandit runs of 1,000 steps", f"{tiny:.3f} s")
    row("100,000 runs on Taxi", f"{peak_of_many_runs('cpu')} MB at the peak")
