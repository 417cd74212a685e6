from typing import NamedTuple

import gymnasium as gym
import numba
import numpy as np
import pytest

import thorndike as td


@td.part
class Echo(NamedTuple):
    """Shows a bit, then a blank. Saying the bit back earns 1, and only a blank may be answered."""

    bit: np.ndarray
    blank: int = 2
    num_states = 3
    num_actions = 3

    def reset(self, random):
        self.bit[0] = random.below(2)
        return self.bit[0]

    def legal(self, state, action):
        return (state == 2) != (action == 2)

    def step(self, state, action, random):
        return self.blank, 1.0 * (action == self.bit[0]), state == 2


class SteppedEcho(gym.Env):
    """The same, numbered from 10 and from -1."""

    observation_space = gym.spaces.Discrete(3, start=10)
    action_space = gym.spaces.Discrete(3, start=-1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.bit = int(self.np_random.integers(2))
        return 10 + self.bit, {"action_mask": np.array([0, 0, 1])}

    def step(self, action):
        info = {"action_mask": np.array([1, 1, 0])}
        return 12, float(action + 1 == self.bit), action != 1, False, info


def echo(**options):
    return Echo(np.zeros(1, np.int64), **options)


def names_along(problem, actions):
    env = td.env(problem)
    states = [env.reset(seed=0)[0], *(env.step(action)[0] for action in actions)]
    return [problem.spaces.states[state] for state in states]


@pytest.mark.parametrize(("length", "memory"), [(1, 0), (3, 0), (3, 2), (40, 39)])
def test_the_t_maze_is_a_coin_toss_with_too_little_memory(length, memory):
    maze = td.problem("t-maze", length=length, memory=memory)
    assert sum("junction" in str(name) for name in maze.spaces.states) in (1, 3)
    run = td.train(maze, td.QLearning(gamma=1), episodes=4000)
    assert (run.start_value, run.optimal_value) == pytest.approx((0, 1))
    assert abs(run.returns.mean()) < 0.06


@pytest.mark.parametrize(("length", "memory"), [(1, 1), (3, 3), (3, 5), (40, 40)])
def test_the_t_maze_is_solved_with_enough(length, memory):
    maze = td.problem("t-maze", length=length, memory=memory)
    run = td.train(maze, td.QLearning(gamma=0.9), episodes=200)
    assert (run.start_value, run.optimal_value) == pytest.approx((0.9**length,) * 2)


def test_the_command_takes_memory(command):
    result = command("train", "t-maze", "-o", "memory=3", "--agent", "q-learning", "--json")
    assert result["start_value"] == pytest.approx(0.99**3)


@pytest.mark.parametrize("hides_model", [False, True])
def test_states_are_named_by_the_latest_steps(hides_model):
    grid = td.problem("gridworld-4x4", start=5)
    model = grid.model
    if hides_model:
        grid.fresh(), grid.has_actions
        grid.model = None
    problem = td.with_memory(grid, 2)
    assert (problem.model is None) == hides_model
    assert problem.spaces.actions is model.actions
    assert names_along(problem, ["east", "south", "west"]) == [
        (None, None, 5),
        (None, (5, "east"), 6),
        ((5, "east"), (6, "south"), 10),
        ((6, "south"), (10, "west"), 9),
    ]


@pytest.mark.parametrize("name", ["FrozenLake-v1", "blackjack", "gambler", "machine-replacement"])
def test_memory_leaves_the_optimum_alone(name):
    inner = td.problem(name, **({"goal": 12} if name == "gambler" else {}))
    problem = td.with_memory(inner, 1)
    assert problem.time_limit == inner.time_limit
    with_it, without = (td.solve(p, gamma=0.9).start_value for p in (problem, inner))
    assert with_it == pytest.approx(without, abs=1e-5)


@pytest.mark.parametrize(
    ("make", "answers"),
    [
        (echo, {((0, 2), 2): 0, ((1, 2), 2): 1, (None, 0): 2}),
        (SteppedEcho, {((10, 1), 12): -1, ((11, 1), 12): 0, (None, 10): 1}),
        (lambda: "t-maze", {(("corridor", "forward"), "corridor"): "forward"}),
    ],
    ids=["compiled", "stepped", "modelled"],
)
def test_runs_learn_from_memory_and_resume_within_an_episode(make, answers, tmp_path, monkeypatch):
    if make is SteppedEcho:  # Nothing of its memory is compiled.
        monkeypatch.setattr(numba.config, "DISABLE_JIT", True)
    whole = td.train(td.with_memory(make(), 1), td.QLearning(), steps=1000)
    assert {state: whole.policy[state] for state in answers} == answers
    td.train(td.with_memory(make(), 1), td.QLearning(), steps=301).save(tmp_path / "part.run")
    assert list(td.load(tmp_path / "part.run").states) == list(whole.states)
    resumed = td.train(td.with_memory(make(), 1), steps=1000, resume=tmp_path / "part.run")
    assert np.array_equal(resumed.q, whole.q)
    with pytest.raises(td.InputError, match="other settings"):
        td.train(td.with_memory(make(), 2), resume=whole)


def test_an_observation_that_does_not_exist_is_still_caught():
    with pytest.raises(td.InputError, match="state"):
        td.train(td.with_memory(echo(blank=3), 1), td.QLearning(), steps=10)


def test_a_bandit_keeps_its_regret():
    problem = td.with_memory(td.problem("bandit", means=[1, 3], noise=0), 1)
    world, random = problem.fresh()[0], td.Random(np.zeros(1, np.uint64))
    with np.errstate(over="ignore"):
        world.step(world.reset(random), 0, random)
    assert (problem.measure_names[0], world.measures[0]) == ("regret", 2)


@pytest.mark.parametrize(
    ("problem", "k", "complaint"),
    [
        ("Taxi-v4", 30, r"over 50,000,000 values, for 500 observations .*\(1 would fit\)"),
        ("CartPole-v1", 1, "memory needs a finite set"),
        ("t-maze", -1, "k must be a whole number from 0 to 100"),
    ],
)
def test_refusals(problem, k, complaint):
    with pytest.raises(td.InputError, match=complaint):
        td.with_memory(problem, k)


def test_a_grid_still_changes_under_a_memory():
    def maze(change_at):
        door = td.ChangingGrid(["S.G", "..."], ["S#G", "..."], change_at, noise=0)
        return td.train(td.with_memory(door, 1), td.QLearning(), steps=5000)

    assert (maze(10**9).lengths.min(), maze(0).lengths.min()) == (2, 4)


def test_a_bandit_is_not_drawn_again_under_a_memory_or_a_wrapper():
    for arms in td.with_memory("bandit", 1), gym.Wrapper(td.env("bandit")):
        with pytest.raises(td.InputError, match="has its own arms"):
            td.train(arms, td.QLearning(), steps=10).greedy_returns()


def test_memory_is_advised_at_gamma_1():
    assert "look alike" in td.train("t-maze", gamma=1, steps=10**5).diagnostics[0]
