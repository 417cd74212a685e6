"""Each run of a sweep steps its own copy of an environment."""

import threading
from random import gauss

import gymnasium as gym
import numpy as np
import pytest

import thorndike as td

SWEEP = {"agents": td.QLearning(), "seeds": 3, "steps": 300, "by": "total_reward"}


def shaped():
    lake, visits = gym.make("FrozenLake-v1"), [0] * 16

    def bonus():
        visits[lake.unwrapped.s] += 1
        return 1 / visits[lake.unwrapped.s]

    return gym.wrappers.TransformReward(lake, lambda reward: reward + bonus())


def test_a_lambda_reads_the_copy_and_keeps_its_own_counts():
    table = td.compare(shaped(), **SWEEP).table
    runs = [td.train(shaped(), td.QLearning(), steps=300, seed=seed) for seed in range(3)]
    assert table.mean_return.tolist() == pytest.approx([run.returns.mean() for run in runs])


def test_a_class_that_reads_the_original_is_refused():
    lake = gym.make("FrozenLake-v1")

    class Shaped(gym.RewardWrapper):
        def reward(self, reward):
            return reward + lake.unwrapped.s

    with pytest.raises(td.InputError, match=r"Shaped\.reward reads the original as lake"):
        td.compare(Shaped(lake), **SWEEP)


def test_what_cannot_be_pickled_needs_its_own_deepcopy():
    class Locked(gym.Wrapper):
        def __init__(self):
            super().__init__(gym.make("FrozenLake-v1"))
            self.lock = threading.Lock()

    with pytest.raises(td.InputError, match="Give it a __deepcopy__"):
        td.compare(Locked(), **SWEEP)
    Locked.__deepcopy__ = lambda self, memo: Locked()
    assert td.compare(Locked(), **SWEEP).table.steps.tolist() == [300] * 3


NOISE = np.random.default_rng(0)


def test_runs_do_not_repeat_each_others_noise():
    class Noisy(gym.RewardWrapper):
        def reward(self, reward):
            return self.unseeded.normal()

    enclosed, held = np.random.default_rng(0), Noisy(gym.make("FrozenLake-v1"))
    held.unseeded = np.random.default_rng()
    noises = lambda _: NOISE.normal(), lambda _: gauss(), lambda _: enclosed.normal()
    for env in held, *(gym.wrappers.TransformReward(held.env, noise) for noise in noises):
        assert np.diff(np.sort(td.compare(env, **SWEEP).table.total_reward)).min() > 1e-9


def test_a_script_may_name_its_environment():
    script = {"__name__": "script", "gym": gym, "lake": gym.make("FrozenLake-v1")}
    exec(
        """
def place():
    return abs(lake.unwrapped.s) + last

class Noting(gym.ActionWrapper):
    def action(self, action):
        global last
        last = action
        return action

env = gym.wrappers.TransformReward(Noting(lake), lambda _: place())
""",
        script,
    )
    env = script["env"]
    table = td.compare(env, **SWEEP, workers=1).table
    run = td.train(env, td.QLearning(), steps=300, seed=2)
    assert table.mean_return[2] == pytest.approx(run.returns.mean())
