"""The estimators, against sums worked by hand and naive loops."""

import numpy as np
import pandas as pd
import pytest

import thorndike as td
from benchmarks.log_worlds import World, clinic, frame_of
from thorndike.logs.study import LogStudy

COLUMNS = ["episode", "state", "action", "reward", "next_state", "terminated", "probability"]
ROWS = [
    (1, "a", "x", 1, "b", False, 0.5),
    (1, "b", "x", 4, "end", True, 0.8),
    (2, "a", "x", 3, "end", True, 0.5),
    (3, "a", "y", 0, "b", False, 0.5),
    (3, "b", "x", 8, "end", True, 0.8),
]


def test_three_episodes_by_hand():
    log = pd.DataFrame(ROWS, columns=COLUMNS)
    result = td.improve(log, gamma=0.5, evaluate={"a": {"x": 0.75, "y": 0.25}, "b": "x"})
    # Returns are 3, 3 and 4, with weights 1.5, 1.5 and 0.5. Q(a, x) = 3.5 and Q(a, y) = 3.
    assert result.logged_value == pytest.approx(10 / 3)
    assert result.effective_sample_size == pytest.approx(3.5**2 / 4.75)
    assert result.estimates == pytest.approx(
        {
            "model_based": 3.375,
            "weighted_importance_sampling": 11 / 3.5,
            "doubly_robust": 3.375 + 0.5 * (1.5 * -2 + 0.5 * 2) / 3.5,
        }
    )
    assert result.verdict == "not-enough-data"


def test_probabilities_are_estimated_when_absent():
    log = pd.DataFrame(ROWS, columns=COLUMNS).drop(columns="probability")
    result = td.improve(log, gamma=0.5, evaluate="random")
    assert result.estimates["weighted_importance_sampling"] == pytest.approx(3.5)


def test_weights_match_a_naive_loop():
    world = World(clinic(3), 0.95, 8)
    log = frame_of(world.log(world.behaviour(1.0), 200, 0)).assign(probability=1 / 3)
    log = log[log.groupby("episode")["terminated"].transform("any")]
    chances = {"drug 0": 0.7, "drug 1": 0.3}
    result = td.improve(log, gamma=0.95, evaluate=lambda state: chances)
    weights, returns = [], []
    for _, episode in log.groupby("episode"):
        weights.append(np.prod([3 * chances.get(action, 0) for action in episode["action"]]))
        returns.append(sum(0.95**step * reward for step, reward in enumerate(episode["reward"])))
    expected = np.average(returns, weights=weights)
    assert result.estimates["weighted_importance_sampling"] == pytest.approx(expected)
    assert result.logged_value == pytest.approx(np.mean(returns))


@pytest.mark.parametrize("kinds", [1, 250])
def test_visits_account_for_the_value(kinds):
    world = World(clinic(7, kinds).starting_at((3, 0)), 0.99, 200)
    log = world.log(world.behaviour(1.0), 300, 0)
    model = LogStudy(0.99).evaluate(log, log.behaviour).model
    earned = model.uses @ model.whole.bellman.reward[:-1]
    assert earned == pytest.approx(model.estimate.value)


def test_the_variance_of_a_run_of_coin_flips():
    """Each step earns 1 and ends with chance p, so the value is 1 / p, by the delta method."""
    lengths = np.random.default_rng(0).geometric(0.2, 500)
    log = pd.DataFrame({"episode": np.repeat(range(500), lengths), "state": 0, "action": 0})
    log = log.assign(reward=1, terminated=log["episode"].diff(-1) != 0)
    estimate, p = (
        td.improve(log, gamma=1, evaluate="random").assessment.model.estimate,
        1 / lengths.mean(),
    )
    assert estimate.value == pytest.approx(1 / p)
    assert estimate.variance == pytest.approx(p * (1 - p) / len(log) / p**4, rel=0.15)


def test_a_cut_off_is_not_a_termination():
    log = pd.DataFrame({"episode": np.arange(120) // 3, "state": 0, "action": 0, "reward": 1})
    result = td.improve(log.assign(next_state=0, terminated=False), gamma=0.9)
    assert [result.logged_value, result.estimate] == pytest.approx([10, 10])
    assert list(result.estimates.values()) == pytest.approx([10, 10, 10])


def test_a_state_that_is_only_reached_is_not_worth_zero():
    rows = [(e, 0, 0, 1, 0 if e else 99, False) for e in range(40)]
    result = td.improve(pd.DataFrame(rows, columns=COLUMNS[:-1]), gamma=0.9, evaluate="random")
    assert result.estimate == pytest.approx(10)


def test_one_long_run_is_held_out_in_pieces():
    world = World(td.problem("machine-replacement").model, 0.9, 6000)
    log = frame_of(world.log(world.behaviour(1.0), 1, 0))
    log = log.assign(cost=-log["reward"])[["state", "action", "cost"]]
    result = td.improve(log, gamma=0.9, ends="cut-off")
    assert result.verdict == "better"
    assert result.interval[0] < result.estimate < result.interval[1] < result.logged_value
    assert result.gain == pytest.approx(result.logged_value - result.estimate)
    assert result.policy[0] == {"keep": 1.0}


def test_weights_of_long_episodes_do_not_overflow():
    log = pd.DataFrame({"episode": np.arange(40_000) // 1000, "state": 0, "action": 0, "reward": 1})
    log = log.assign(probability=0.01, terminated=log.index % 1000 == 999)
    result = td.improve(log, gamma=1, evaluate={0: 0})
    assert list(result.estimates.values()) == pytest.approx([1000] * 3)
    assert result.effective_sample_size == pytest.approx(40)


def test_identical_outcomes_do_not_make_a_sure_estimate():
    log = pd.DataFrame({"state": 0, "action": [0, 1] * 30, "reward": 0})
    result = td.improve(log, ends="each-row")
    assert result.interval[0] < -0.01 and result.interval[1] > 0.01
    assert result.verdict != "better"


def test_logged_probabilities_undo_what_the_state_leaves_out():
    """The drug does nothing, but went mostly to those who would recover anyway."""
    generator = np.random.default_rng(0)
    is_mild = generator.random(4000) < 0.5
    chance = np.where(is_mild, 0.9, 0.1)
    treated = generator.random(4000) < chance
    log = pd.DataFrame({"state": 0, "action": treated * 1, "reward": is_mild * 1})
    result = td.improve(log.assign(prob=np.where(treated, chance, 1 - chance)), ends="each-row")
    assert result.estimates["model_based"] == pytest.approx(0.9, abs=0.03)
    assert result.estimate == pytest.approx(0.5, abs=0.06)
    assert result.verdict != "better"


def test_a_coarse_state_is_caught_where_no_episode_resembles_the_policy():
    world = World(td.problem("machine-replacement").model, 0.9, 40)
    log = frame_of(world.log(world.behaviour(1.0), 1000, 0))
    result = td.improve(log, gamma=0.9, bins={"state": [4, 8]})
    rule = {level: result.advise(level) or "replace" for level in range(10)}
    true = -td.evaluate(world.model, rule, gamma=0.9).start_value
    assert result.effective_sample_size < 1 and result.estimates["model_based"] > true + 100
    assert result.interval[0] < true < result.interval[1]
    assert not td.improve(log, gamma=0.9).assessment.contradicts_model


def test_an_endless_total_is_refused():
    rows = [(0, "a", "wait", -1, "a", False), (0, "a", "go", 0, "b", True)]
    with pytest.raises(td.InputError, match="never ends from state 'a'"):
        td.improve(pd.DataFrame(rows, columns=COLUMNS[:-1]), gamma=1, evaluate={"a": "wait"})
