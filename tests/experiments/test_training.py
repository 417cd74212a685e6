import signal
import tracemalloc

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from gymnasium.envs.toy_text.frozen_lake import generate_random_map
from support.models import loop

import thorndike as td
from thorndike.experiments import interrupts, training
from thorndike.experiments.budget import Budget

AGENT = td.QLearning()


def assert_same(first, second):
    assert (first.steps, first.summary.stopped, first.curve) == (
        second.steps,
        second.summary.stopped,
        second.curve,
    )
    for name in ("q", "returns", "lengths", "visits", "snapshots"):
        np.testing.assert_array_equal(getattr(first, name), getattr(second, name))


def test_a_time_limit_is_not_an_end():
    run = td.train(loop(), td.QLearning(gamma=0.9), steps=5000, time_limit=5)
    assert run.q[0, 0] == pytest.approx(10) and set(run.returns) == {5} and not run.diagnostics


def test_scores_are_of_the_greedy_policy():
    run = td.train("CliffWalking-v1", td.QLearning(gamma=0.9, epsilon=0.5), steps=200_000)
    assert run.start_value == pytest.approx(-7.458134) == run.optimal_value
    assert run.returns[-100:].mean() < -100 and run.gap < 1e-9
    assert next(iter(run.curve)) == 0 and run.curve[200_000] == run.start_value


@pytest.mark.parametrize("agent", [td.QLearning(epsilon=0.3), td.DynaQ(epsilon=0.3)])
def test_learners_reach_the_optimum(agent):
    run = td.train("Taxi-v4", agent, steps=2 * 10**6)
    assert (
        run.start_value
        == pytest.approx(run.optimal_value)
        == td.solve("Taxi-v4", gamma=0.99).start_value
    )


def test_without_planning_dyna_is_q_learning():
    assert_same(
        *(td.train("warehouse", a, steps=9000) for a in (AGENT, td.DynaQ(planning_steps=0)))
    )


def test_a_policy_that_never_ends_is_worth_minus_infinity_at_gamma_1():
    run = td.train("cliff", AGENT, steps=5, gamma=1)
    assert (
        run.start_value == -np.inf and run.optimal_value == pytest.approx(-13) and run.gap == np.inf
    )


def test_costs_are_reported_as_costs():
    run = td.train("machine-replacement", td.QLearning(alpha=td.ByVisits(), gamma=0.9, epsilon=0.5))
    best = td.solve("machine-replacement", gamma=0.9)
    assert run.optimal_value == pytest.approx(best.start_value) and best.start_value > 0
    assert run.gap == pytest.approx(run.start_value - run.optimal_value, abs=1e-9)


def test_gamma_is_given_once():
    assert td.train("cliff", AGENT, steps=1, gamma=0.5).summary.gamma == 0.5
    with pytest.raises(td.InputError, match=r"agent's is 0\.99"):
        td.train("cliff", td.QLearning(gamma=0.99), gamma=0.5)


def test_the_first_limit_stops_the_run():
    assert td.train("warehouse", AGENT, episodes=5000).episodes == 5000
    assert td.train("warehouse", AGENT, episodes=5000, steps=77).steps == 77


def test_tolerance_stops_once_q_has_settled():
    run = td.train("cliff", td.QLearning(alpha=0.5), tolerance=1e-6)
    assert run.summary.stopped == "tolerance" and run.steps < 10**6 and run.gap < 1e-9


@pytest.mark.parametrize("initial", [0, "random"])
def test_nothing_learned_is_not_converged(initial):
    run = td.train(loop(reward=0), td.QLearning(initial=initial), tolerance=1e-6, steps=100_000)
    assert run.summary.stopped == "steps" and "No reward was ever seen" in run.diagnostics[0]


def hard_lake(**options):
    return gym.make("FrozenLake-v1", desc=generate_random_map(20, 0.9, seed=2), **options)


def test_learning_nothing_is_said_with_the_remedy():
    run = td.train(hard_lake(max_episode_steps=2000), AGENT, episodes=10_000)
    assert "No reward was ever seen" in run.diagnostics[0] and "optimistic" in run.diagnostics[0]
    assert len(run.diagnostics) == 1


def test_a_hidden_time_limit_is_said():
    run = td.train(hard_lake(), AGENT, episodes=100)
    assert any("time limit of 100 steps cuts most episodes off" in line for line in run.diagnostics)


def test_a_run_that_is_still_improving_says_so():
    assert "still improving" in td.train("Taxi-v4", AGENT, steps=100_000).diagnostics[-1]


def test_overflow_is_an_error_and_never_a_result():
    with pytest.raises(td.DivergenceError, match="scale the rewards"):
        td.train(loop(reward=1e307), td.QLearning(alpha=1, gamma=1), steps=1000, time_limit=5)


def test_history_takes_a_few_bytes_an_episode():
    problem = td.problem("Taxi-v4")
    td.train(problem, AGENT, steps=10)
    tracemalloc.start()
    run = td.train(problem, AGENT, episodes=100_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert run.episodes == 100_000 and peak < 3e6


def test_chunk_size_changes_nothing(monkeypatch):
    usual = td.train("lake", td.DynaQ(), steps=3000)
    monkeypatch.setattr(interrupts, "CHUNK_SECONDS", 0)
    assert_same(usual, td.train("lake", td.DynaQ(), steps=3000))


@pytest.mark.parametrize(
    ("make", "agent"),
    [
        (lambda: "lake", td.DynaQ()),
        (lambda: "blackjack", td.QLearning()),
        (lambda: "warehouse", td.QLearning(alpha=td.ByVisits(), epsilon=td.Decay(0.9, 0.999))),
        (lambda: gym.make("Taxi-v4", fickle_passenger=True, is_rainy=True), td.DynaQ()),
    ],
)
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, make, agent):
    td.train(make(), agent, steps=1234, seed=3).save(tmp_path / "half.run")
    resumed = td.train(make(), steps=7000, resume=tmp_path / "half.run")
    assert_same(resumed, td.train(make(), agent, steps=7000, seed=3))


def test_a_resumed_run_settles_at_the_same_step():
    agent = td.QLearning(alpha=0.5)
    half = td.train("cliff", agent, tolerance=1e-6, steps=25_000)
    assert_same(
        td.train("cliff", tolerance=1e-6, resume=half), td.train("cliff", agent, tolerance=1e-6)
    )


@pytest.mark.parametrize(
    ("problem", "options", "message"),
    [
        ("swamp", {}, "same problem"),
        ("warehouse", {"seed": 1}, "seed 0"),
        ("warehouse", {"agent": td.DynaQ()}, "is of QLearning"),
        ("warehouse", {"steps": 50}, "already has 100 steps"),
    ],
)
def test_resuming_something_else_is_refused(problem, options, message):
    with pytest.raises(td.InputError, match=message):
        td.train(problem, resume=td.train("warehouse", AGENT, steps=100), **options)


def test_ctrl_c_keeps_the_work():
    job = training.Training(td.problem("warehouse"), AGENT, Budget(steps=10**6), seed=0)
    with pytest.raises(td.Interrupted) as stop:
        job.run(lambda share: share > 0.1 and signal.raise_signal(signal.SIGINT))
    assert 10**5 < stop.value.run.steps < 10**6
    assert_same(td.train("warehouse", resume=stop.value.run), td.train("warehouse", AGENT))


def test_a_policy_learner_reports_its_critic_and_not_its_preferences():
    run = td.train(
        td.Model.from_arrays(np.ones((2, 1, 1)), [[5, 5]]), td.ActorCritic(gamma=0.5), steps=2000
    )
    assert run.values[0] == pytest.approx(10)


def test_ties_that_circle_at_gamma_1_are_explained():
    calm = td.problem("FrozenLake-v1", is_slippery=False)
    assert "going in circles" in td.train(calm, td.QLearning(alpha=0.5, gamma=1)).diagnostics[-1]


def test_an_environment_with_a_memory_of_its_own_says_that_it_resumed_inexactly():
    def make():
        return gym.wrappers.NormalizeReward(gym.make("Taxi-v4"))

    resumed = td.train(make(), steps=600, resume=td.train(make(), AGENT, steps=500))
    assert "did not repeat" in resumed.diagnostics[0]


def test_every_step_is_logged_with_its_chance(tmp_path):
    run = td.train("cliff", td.QLearning(epsilon=0.2), episodes=300, log=tmp_path / "log.csv")
    log = pd.read_csv(tmp_path / "log.csv")
    assert log.groupby("episode").reward.sum().tolist() == run.returns.tolist()
    assert log.probability[0] == 0.25 and set(log.probability.round(9)[-100:]) == {0.05, 0.85}
    assert_same(run, td.train("cliff", td.QLearning(epsilon=0.2), episodes=300))


def test_a_log_does_not_change_a_softmax_policy(tmp_path):
    plain, logged = (
        td.train("bandit", td.GradientBandit(), steps=200, log=log)
        for log in (None, tmp_path / "log.csv")
    )
    assert plain.returns.tolist() == logged.returns.tolist()
