import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces, wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv

import thorndike as td
from thorndike.experiments.drivers import is_compiled

AGENT = td.QLearning()


def runs_compiled(source, **options):
    return is_compiled(td.problem(source, **options).fresh()[0])


class Guess(gym.Env):
    """Pays the action taken. The highest is never legal."""

    observation_space = spaces.Dict(a=spaces.Discrete(2, start=5), b=spaces.MultiDiscrete([2, 3]))
    action_space = spaces.Discrete(3, start=-1)
    P = {0: {0: [(1.0, 0, 99.0, True)]}}  # noqa: RUF012

    def __init__(self, mask=None):
        self.info = {} if mask is None else {"action_mask": np.array(mask)}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return {"a": 6, "b": np.array([1, 2])}, self.info

    def step(self, action):
        assert action in (-1, 0, 1)
        return {"a": 5, "b": np.array([0, 0])}, np.float32(action), np.True_, False, self.info


def test_spaces_keep_their_own_names():
    run = td.train(Guess(), td.QLearning(alpha=1, epsilon=1), steps=50)
    assert list(run.actions) == [-1, 0, 1] and run.q.shape == (12, 3)
    assert run.q[-1].tolist() == [-1, 0, 1] and run.policy[6, (1, 2)] == 1
    assert run.optimal_value is None


def test_action_masks_are_obeyed():
    run = td.train(Guess(mask=[1, 1, 0]), td.QLearning(alpha=1, epsilon=1), steps=50)
    assert run.policy[6, (1, 2)] == 0 and run.returns.max() == 0


def stepped_blackjack():
    return wrappers.RecordEpisodeStatistics(gym.make("Blackjack-v1"))


@pytest.mark.parametrize("make", [lambda: "Blackjack-v1", stepped_blackjack])
def test_seeds_alone_decide_a_run(make):
    first = td.train(make(), AGENT, steps=2000, seed=7)
    np.random.seed(1), np.random.random(5)  # noqa: NPY002
    assert (first.q == td.train(make(), AGENT, steps=2000, seed=7).q).all()
    assert (first.q != td.train(make(), AGENT, steps=2000, seed=8).q).any()
    assert len(set(first.policy)) == 704 and first.optimal_value == pytest.approx(-0.0431, abs=1e-4)


@pytest.mark.parametrize("options", [{"sab": True}, {"sab": False, "natural": True}])
def test_the_blackjack_model_predicts_the_real_game(options):
    env, rewards = gym.make("Blackjack-v1", **options), {}
    best, state = td.solve(env, gamma=1), env.reset(seed=0)[0]
    for _ in range(12_000):
        first, ended = state[0] == 21, False
        while not ended:
            state, reward, ended, _, _ = env.step(best.policy[state])
        rewards.setdefault(first, []).append(reward)
        state = env.reset()[0]
    assert np.mean(rewards[True] + rewards[False]) == pytest.approx(best.start_value, abs=0.025)
    naturals = (
        sum(best.values[21, shown, 2] * (4 if shown == 10 else 1) for shown in range(1, 11)) / 13
    )
    assert np.mean(rewards[True]) == pytest.approx(naturals, abs=0.05)


def test_true_tables_run_compiled():
    assert all(map(runs_compiled, ["FrozenLake-v1", "Taxi-v4", "CliffWalking-v1", "Blackjack-v1"]))
    assert runs_compiled("Taxi-v4", is_rainy=True)


class WindyLake(FrozenLakeEnv):
    def step(self, action):
        return super().step(0)


@pytest.mark.parametrize(
    "make",
    [
        lambda: gym.make("Taxi-v4", fickle_passenger=True),
        lambda: wrappers.TransformReward(gym.make("FrozenLake-v1"), lambda reward: reward - 1),
        lambda: wrappers.TransformAction(gym.make("FrozenLake-v1"), lambda a: 3 - a, None),
        lambda: wrappers.TransformObservation(gym.make("FrozenLake-v1"), lambda s: 15 - s, None),
        WindyLake,
    ],
)
def test_a_table_that_may_be_untrue_is_never_used(make):
    run = td.train(make(), AGENT, steps=300)
    assert not runs_compiled(make()) and run.start_value is None and run.optimal_value is None
    with pytest.raises(td.InputError, match="true model"):
        td.solve(make(), gamma=0.9)


def test_the_real_environment_is_stepped():
    env = wrappers.TransformReward(gym.make("FrozenLake-v1"), lambda reward: -2.0)
    run = td.train(env, AGENT, steps=500)
    assert (run.returns == -2 * run.lengths).all() and run.episodes > 5


def test_compiled_and_stepped_runs_agree_where_nothing_is_random():
    stepped = wrappers.RecordEpisodeStatistics(gym.make("CliffWalking-v1"))
    first, second = (td.train(env, AGENT, episodes=20) for env in (stepped, "CliffWalking-v1"))
    assert (first.q == second.q).all() and first.returns.tolist() == list(stepped.return_queue)
    assert first.start_value == second.start_value


def test_repeated_successors_add_and_keep_their_rewards():
    assert td.problem("FrozenLake-v1").model.bellman.onward[[0]].toarray()[0, 0] == pytest.approx(
        2 / 3
    )
    env = td.env("CliffWalking-v1", is_slippery=True)
    env.reset(seed=0)
    outcomes = [(env.reset(), env.step(0)[:2])[1] for _ in range(1500)]
    assert [outcomes.count(o) for o in [(36, -1), (36, -100), (24, -1)]] == pytest.approx(
        [500] * 3, abs=70
    )


def test_uneven_outcomes_are_drawn_at_their_chances():
    chances = np.random.default_rng(0).dirichlet(np.full(9, 0.7))
    table = {0: {0: [(chance, s + 1, 0, False) for s, chance in enumerate(chances)]}}
    model = td.Model.from_table(table | {s: {0: [(1, 0, 0, False)]} for s in range(1, 10)})
    run = td.train(model, AGENT, steps=400_000)
    assert run.visits[1:] / 200_000 == pytest.approx(chances, abs=0.004)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("Pendulum-v1", "continuous actions"),
        ("Taxi-v9", "Did you mean 'Taxi-v4'"),
        ("warehose", "'warehouse'"),
        ("no.csv", "Cannot read no.csv"),
        ("mine.py:Corridor", "is code"),
    ],
)
def test_problems_that_cannot_be_had(source, message):
    with pytest.raises(td.InputError, match=message):
        td.train(source, AGENT)


@pytest.mark.parametrize("name", ["Taxi", "Lake-0.5-v0", "gymnasium.envs:Taxi-v4"])
@pytest.mark.filterwarnings("ignore:.*latest versioned")
def test_ids_as_gymnasium_writes_them(name, monkeypatch):
    monkeypatch.setitem(gym.registry, "Lake-0.5-v0", gym.spec("Taxi-v4"))
    assert td.problem(name).spaces.num_states == 500


def test_a_compound_action_is_masked_by_its_factors():
    class Pairs(Guess):
        action_space = spaces.MultiDiscrete([2, 3])

        def step(self, action):
            return super().step(0)[0], float(action.sum()), True, False, self.info

    env = Pairs()
    env.info = {"action_mask": (np.array([1, 0], np.int8), np.array([1, 1, 0], np.int8))}
    run = td.train(env, td.QLearning(alpha=1, epsilon=1), steps=50)
    assert run.policy[6, (1, 2)] == (0, 1) and run.returns.max() == 1


def test_a_run_resumes_only_on_an_environment_made_alike():
    def taxi(chance):
        return gym.make("Taxi-v4", fickle_passenger=True, fickle_probability=chance)

    run = td.train(taxi(0.1), AGENT, steps=10)
    assert td.train(taxi(0.1), steps=20, resume=run).steps == 20
    with pytest.raises(td.InputError, match="problem"):
        td.train(taxi(0.9), steps=20, resume=run)


def test_a_stepped_environment_keeps_a_new_time_limit():
    env = td.env(WindyLake(), time_limit=1)
    env.reset(seed=0)
    assert env.step(0)[3]


def test_a_wrapper_may_overrule_the_time_limit_inside_it():
    class Continuing(gym.Wrapper):
        def step(self, action):
            state, reward, terminated, truncated, info = self.env.step(action)
            return (
                self.env.reset()[0] if terminated or truncated else state,
                reward,
                False,
                False,
                info,
            )

    env = Continuing(gym.make("FrozenLake-v1"))
    run = td.train(env, AGENT, steps=300)
    assert run.episodes == 0
    counting = td.train(wrappers.TransformReward(env, lambda _: 1), AGENT, steps=1)
    assert counting.greedy_returns(1).tolist() == [10_000]
    assert td.train(env, AGENT, steps=300, time_limit=100).episodes == 3


def test_a_replay_that_ends_too_soon_starts_a_new_episode():
    class Fuse(gym.Env):
        """Its episodes grow longer, so none can be repeated."""

        observation_space = action_space = spaces.Discrete(1)
        length = 0

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            self.left = self.length = self.length + 1
            return 0, {}

        def step(self, action):
            assert self.left
            self.left -= 1
            return 0, 0.0, not self.left, False, {}

    for steps in 11, 12:
        resumed = td.train(Fuse(), steps=20, resume=td.train(Fuse(), AGENT, steps=steps))
        assert resumed.steps == 20 and resumed.summary.notes


def test_a_narrowed_action_space_is_not_the_known_problem():
    lake = FrozenLakeEnv()
    lake.action_space = spaces.Discrete(2)
    run = td.train(lake, AGENT, steps=10)
    assert run.q.shape == (16, 2) and run.optimal_value is None
