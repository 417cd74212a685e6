"""Q-learning as it is otherwise written: in C, and as a loop over Gymnasium and NumPy."""

import ctypes
import subprocess
import tempfile
from pathlib import Path

import gymnasium as gym
import numpy as np

ALPHA, GAMMA, EPSILON = 0.1, 0.99, 0.1
_OUTCOME = np.dtype(
    [("cumulative", "f8"), ("reward", "f8"), ("next_state", "i4"), ("terminated", "i4")]
)


def outcome_table(name):
    """States by actions by branches, with the starts and the time limit."""
    env = gym.make(name)
    lists = env.unwrapped.P
    branches = max(len(outcomes) for actions in lists.values() for outcomes in actions.values())
    table = np.zeros((len(lists), len(lists[0]), branches), _OUTCOME)
    table["cumulative"] = 2
    for state, actions in lists.items():
        for action, outcomes in actions.items():
            cumulative = np.cumsum([outcome[0] for outcome in outcomes])
            for branch, (_, next_state, reward, ended) in enumerate(outcomes):
                table[state, action, branch] = cumulative[branch], reward, next_state, ended
    return table, np.flatnonzero(env.unwrapped.initial_state_distrib), env.spec.max_episode_steps


def c_on_table(name):
    table, starts, limit = outcome_table(name)
    states, actions, branches = table.shape
    return _c_trainer(f"-DBRANCHES={branches}", table, 0, starts, limit, (states, actions))


def c_on_grid(cells):
    starts = np.flatnonzero(cells == 2)
    return _c_trainer("-DGRID", cells.astype(np.uint8), len(cells), starts, 10_000, (cells.size, 4))


def _c_trainer(flag, world, side, starts, limit, shape):
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name("q_learning.c"), Path(folder, "q.so")
        flags = ["-O3", "-march=native", "-shared", "-fPIC", f"-DACTIONS={shape[1]}", flag]
        subprocess.run(["cc", *flags, source, "-o", library], check=True)
        function = ctypes.CDLL(library).train
    pointer, whole = ctypes.c_void_p, ctypes.c_int64
    function.argtypes = [
        pointer,
        whole,
        pointer,
        whole,
        whole,
        pointer,
        whole,
        whole,
        *[ctypes.c_double] * 3,
    ]

    def train(steps, seed=1):
        q, places = np.zeros(shape), (starts.ctypes.data, len(starts))
        function(
            world.ctypes.data,
            side,
            *places,
            limit,
            q.ctypes.data,
            steps,
            seed,
            ALPHA,
            GAMMA,
            EPSILON,
        )
        return q

    return train


def gymnasium_loop(env, steps):
    random, q = np.random.default_rng(0), np.zeros((env.observation_space.n, env.action_space.n))
    state, _ = env.reset(seed=0)
    for _ in range(steps):
        action = (
            env.action_space.sample() if random.random() < EPSILON else int(np.argmax(q[state]))
        )
        next_state, reward, terminated, truncated, _ = env.step(action)
        target = reward + GAMMA * np.max(q[next_state]) * (not terminated)
        q[state, action] += ALPHA * (target - q[state, action])
        state = env.reset()[0] if terminated or truncated else next_state
