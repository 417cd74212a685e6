"""The policies and verdicts, against the exact values in known models."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import thorndike as td
from benchmarks.log_checks import trials
from benchmarks.log_worlds import World, clinic, frame_of
from thorndike.logs.fit import Fit, Valuation
from thorndike.logs.study import METHODS, LogStudy

SMALL, LARGE = World(clinic(), 1.0, 200), World(clinic(7, 100, 4), 1.0, 200)


def decisions(*groups):
    """A log of single decisions, from (state, action, reward, how many)."""
    rows = [group[:3] for group in groups for _ in range(group[3])]
    return pd.DataFrame(rows, columns=["state", "action", "reward"]).assign(terminated=True)


@pytest.mark.parametrize("method", METHODS)
def test_an_unseen_action_is_never_advised_though_only_costs_are_logged(method):
    log = decisions(("a", "x", -5, 60), ("a", "y", -3, 60), ("b", "z", -9, 60))
    result = td.improve(log, method=method)
    assert result.policy == {"a": {"y": 1.0}, "b": {"z": 1.0}}
    assert result.estimate == pytest.approx(-5)


@pytest.mark.parametrize("method", METHODS)
def test_an_unknown_state_does_not_look_free(method):
    rows = [("a", "pay", -5, "a", True)] * 50 + [("a", "flee", -1, "far", False)] * 50
    rows += [("b", "pay", -9, "b", True)] * 50
    log = pd.DataFrame(rows, columns=["state", "action", "reward", "next_state", "terminated"])
    assert td.improve(log, method=method).policy["a"] == {"pay": 1.0}


def test_a_rare_action_keeps_its_logged_chance():
    log = decisions(("a", "bad", 0, 96), ("a", "good", 1, 96), ("a", "lucky", 9, 8))
    assert td.improve(log).policy["a"] == pytest.approx({"good": 0.96, "lucky": 0.04})
    assert td.improve(log, method="fit-and-solve").policy["a"] == {"lucky": 1.0}


def test_equal_actions_and_single_actions_are_left_alone():
    alike = td.improve(decisions(("a", "x", 1, 150), ("a", "y", 1, 50), ("b", "x", 0, 50)))
    assert (alike.verdict, alike.policy["a"]) == ("no-evidence", {"x": 0.75, "y": 0.25})
    single = td.improve(decisions(("a", "x", 1, 100), ("b", "y", 0, 50)))
    assert single.verdict == "not-enough-data"
    assert single.data_wanted.iloc[0].tolist() == ["a", "x", 100, "No other action was tried here."]


@pytest.mark.parametrize("method", METHODS)
def test_held_out_rewards_have_no_say_in_the_policy(method):
    log, study = SMALL.log(SMALL.behaviour(1.0), 400, 0), LogStudy(1.0, method)
    first = study.improve(log)
    flipped = np.where(first.model.held_out[log.episode], -log.reward, log.reward)
    second = study.improve(replace(log, reward=flipped))
    assert second.model.chances.tolist() == first.model.chances.tolist()
    assert (first.verdict, second.value < 0) == ("better", True)


def test_scoring_on_the_choosing_rows_flatters_and_the_estimate_does_not():
    behaviour = LARGE.behaviour(1.0)
    log = LARGE.log(behaviour, 1000, 0)
    found = LogStudy(1.0, "fit-and-solve").improve(log)
    chances, chooser = found.model.chances, Fit(log, ~found.model.held_out[log.episode], 1.0)
    claimed = found.model.start @ Valuation(chooser, chances, 0.0).values
    true = LARGE.value(LARGE.extended(log, chances, behaviour))
    assert claimed > true + 0.2
    assert found.interval[0] < true < found.interval[1] < claimed


def test_pairs_missing_from_the_held_out_episodes_are_not_worth_zero():
    behaviour = LARGE.behaviour(0.3)
    log = LARGE.log(behaviour, 1000, 0)
    found = LogStudy(1.0).improve(log)
    assert found.model.uses @ found.model.borrowed > 0.3
    true = LARGE.value(LARGE.extended(log, found.model.chances, behaviour))
    assert found.value == pytest.approx(true, abs=0.04)


def test_the_estimate_is_of_the_policy_that_is_handed_over():
    """Moves are certain here, so the model's estimate is the exact value."""
    world = World(td.problem("gridworld-5x5").model.starting_at(12), 0.9, 20)
    result = td.improve(frame_of(world.log(world.behaviour(1.0), 150, 0)), gamma=0.9)
    assert len(result.changes) > 0 and any(len(mix) > 1 for mix in result.policy.values())
    exact = td.evaluate(world.model, pd.DataFrame(result.columns()), gamma=0.9).start_value
    assert result.estimates["model_based"] == pytest.approx(exact)


@pytest.mark.parametrize("epsilon", [1.0, 0.1, 0.0])
def test_intervals_cover_and_better_is_right(epsilon):
    with np.errstate(all="ignore"):  # An optimal behaviour leaves no gap to close.
        seen = trials(SMALL, epsilon or 1e-12, 300, range(1000, 1040))
    assert seen["covers"].mean() >= 0.9 and seen["wrong"].mean() <= 0.05


def test_ample_data_close_the_gap():
    seen = trials(SMALL, 1.0, 20_000, range(1000, 1002))
    assert seen["better"].all() and seen["narrower"].all() and seen["closed"].min() > 0.8


def test_changes_say_how_much_and_on_how_many_rows():
    result = td.improve(decisions(("a", "x", 1, 300), ("a", "y", 5, 100), ("b", "x", 0, 400)))
    assert result.changes.to_dict("records") == [
        {
            "state": "a",
            "usual_action": "x",
            "advised_action": "y",
            "logged_chance": 0.25,
            "new_chance": 1.0,
            "gain": pytest.approx(3),
            "adds": pytest.approx(1.5),
            "observations": 100,
            "state_observations": 400,
        }
    ]
    assert (result.verdict, result.gain) == ("better", pytest.approx(1.5))


def test_a_rule_may_leave_out_states_and_name_others():
    log = decisions(("a", "x", 1, 200), ("a", "y", 5, 200), ("b", "x", 0, 200), ("b", "y", 2, 200))
    result = td.improve(log, evaluate={"A": "y", "c": "x"})
    assert (result.verdict, result.estimate) == ("better", pytest.approx(3))
    assert "leaves out 1" in result.log.notes[0] and "lacks 1" in result.log.notes[1]
    assert td.improve(log, evaluate=lambda state: "x").verdict == "no-evidence"
    for rule, complaint in ({"c": "x"}, "no state"), ({"a": {"x": 0.5}}, "add up to 0.5"):
        with pytest.raises(td.InputError, match=complaint):
            td.improve(log, evaluate=rule)


def test_a_rule_that_leaves_the_log_cannot_be_judged():
    result = td.improve(decisions(("a", "x", -1, 200), ("a", "y", -5, 200)), evaluate={"a": "z"})
    assert (result.verdict, result.policy) == ("not-enough-data", {"a": {"z": 1.0}})
    assert result.interval[0] <= -5 and result.interval[1] >= -1
    assert result.estimates["weighted_importance_sampling"] is None
