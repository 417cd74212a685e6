import gymnasium as gym
import numpy as np
import pytest

import thorndike as td
from thorndike.engine.random import seeded
from thorndike.problems.control import ControlProblem
from thorndike.problems.gym_problem import SteppedProblem

CASES = [
    ("MountainCar-v0", {}, {}, "mountain-car"),
    ("MountainCar-v0", {"goal_velocity": 0.01}, {"force": 0.002, "max_speed": 0.05}, None),
    ("CartPole-v1", {}, {}, "cart-pole"),
    ("CartPole-v1", {"sutton_barto_reward": True}, {"length": 1, "masspole": 0.5}, None),
]


@pytest.mark.parametrize(("name", "options", "changes", "built_in"), CASES)
def test_trajectories_match_gymnasium(name, options, changes, built_in):
    env, generator = gym.make(name, **options), np.random.default_rng(0)
    vars(env.unwrapped).update(changes)
    problem = td.problem(env)
    assert isinstance(problem, ControlProblem)
    assert problem.time_limit == env.spec.max_episode_steps
    world, last = problem.fresh()[0], env.action_space.n - 1
    if built_in:
        assert td.problem(built_in).fresh()[0] == pytest.approx(world, rel=1e-15)
    for seed in range(10):
        env.reset(seed=seed)
        state, ended = tuple(env.unwrapped.state), False
        while not ended:
            # Pushing the way it moves takes the car to the wall and the goal, and topples the pole.
            action = last * (state[1] > 0) if generator.random() < 0.7 else generator.integers(last)
            state, *outcome = world.step(state, action, None)
            _, reward, ended, _, _ = env.unwrapped.step(int(action))
            assert state == pytest.approx(tuple(env.unwrapped.state), abs=1e-12)
            assert outcome == [reward, ended]


@pytest.mark.parametrize("name", ["MountainCar-v0", "CartPole-v1"])
@np.errstate(over="ignore")
def test_starts_match_gymnasium(name):
    env, world, random = gym.make(name), td.problem(name).fresh()[0], seeded(0, "starts")
    theirs, ours = zip(
        *[(env.reset(seed=seed)[0], world.reset(random)) for seed in range(1000)], strict=True
    )
    quantiles = [np.quantile(starts, [0, 0.5, 1], axis=0) for starts in (theirs, ours)]
    assert quantiles[0] == pytest.approx(quantiles[1], abs=0.01)


def test_other_dynamics_are_stepped():
    other_integrator = gym.make("CartPole-v1")
    other_integrator.unwrapped.kinematics_integrator = "semi-implicit"
    other_rewards = gym.wrappers.TransformReward(gym.make("MountainCar-v0"), lambda r: 2 * r)
    for env in (other_integrator, other_rewards):
        assert isinstance(td.problem(env), SteppedProblem)
