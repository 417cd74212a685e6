import gymnasium as gym
import numpy as np
import pytest
from support.values import built, visit

import thorndike as td

BAIRD_FEATURES = np.column_stack([np.diag([2.0] * 6 + [1.0]), [1.0] * 6 + [2.0]])


def off_policy_td(outcomes, values, alpha):
    """These tests share one compiled loop."""
    model = td.Model.from_function(outcomes, list(range(7)))
    behaviour = {state: {"dashed": 6 / 7, "solid": 1 / 7} for state in range(7)}
    policy = dict.fromkeys(range(7), "solid")
    return model, td.TD(values=values, alpha=alpha, policy=policy, behaviour=behaviour)


def baird(state, reward=0):
    dashed = [(1 / 6, upper, 0) for upper in range(6)]
    return {"dashed": dashed, "solid": [(1, 6, reward * (state + 1))]}


def test_bairds_counterexample_is_stopped_long_before_it_overflows():
    features = td.Features(BAIRD_FEATURES, weights=(1, 1, 1, 1, 1, 1, 10, 1), rescale=False)
    with pytest.raises(td.DivergenceError, match=r"diverged within [12],\d{3} steps"):
        td.train(*off_policy_td(baird, features, 0.01), steps=10_000)


def test_td_reaches_the_exact_values_where_the_features_can_hold_them():
    features = td.Features([[1, 0]] + [[1, (state % 6) / 6] for state in range(1, 6)] + [[1, 1]])
    model, agent = off_policy_td(lambda state: baird(state, 1), features, 0.002)
    run = td.train(model, agent, gamma=0.5, steps=200_000)
    exact = [state + 1 + 0.5 * 14 for state in range(7)]
    assert run.values.array == pytest.approx(exact, abs=0.01)
    assert run.exact_values.array == pytest.approx(exact)


@pytest.mark.parametrize("kind", [td.Aggregation(), td.Network(4)], ids=repr)
@pytest.mark.parametrize(
    ("value", "reward", "gamma", "is_finite"),
    [(1e8, 1e6, 0.99, True), (1e5, 1.0, 0.9, False), (1e4, 1.0, 1.0, True), (1e4, 0.0, 1.0, False)],
)
def test_large_values_pass_only_if_rewards_explain_them(kind, value, reward, gamma, is_finite):
    values = built(kind, range(3), gamma=gamma)
    values.add(0, 0, value)
    visit(values, [0] * 200, reward)
    assert values.is_finite() == is_finite


def test_the_default_balances_the_pole():
    run = td.train("CartPole-v1")
    assert run.greedy_returns(episodes=100).mean() >= gym.spec("CartPole-v1").reward_threshold
    env = gym.make("CartPole-v1")
    observation, _ = env.reset(seed=0)
    for _ in range(500):
        observation, _, has_fallen, _, _ = env.step(run.policy[observation])
        assert not has_fallen


def test_a_run_resumes_exactly_while_its_scale_is_being_measured(tmp_path):
    td.train("CartPole-v1", steps=300).save(tmp_path / "early.run")
    resumed = td.train("CartPole-v1", steps=5000, resume=tmp_path / "early.run")
    whole = td.train("CartPole-v1", steps=5000)
    assert resumed.returns.tolist() == whole.returns.tolist()
    assert resumed.values[0, 0.1, 0, -0.1] == whole.values[0, 0.1, 0, -0.1] > 0
