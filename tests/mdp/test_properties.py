"""On random models, every criterion and method agrees with brute force and a linear program."""

import numpy as np
import pytest
from support import models

import thorndike as td
from thorndike.mdp.answer import METHODS

SEEDS = range(60)


def best_of(table, value):
    return np.max([value(table, policy) for policy in models.policies_of(table)], axis=0)


def assert_within_bound(best, found, truth, achieved, oracle_error=1e-10):
    assert best.error_bound <= 1e-6
    assert np.abs(found.array - truth).max() <= best.error_bound + oracle_error
    assert (truth - achieved).max() <= best.error_bound + oracle_error


@pytest.mark.parametrize("gamma", [0, 0.5, 0.95])
def test_discounted(gamma):
    for seed in SEEDS:
        table = models.random_table(seed, ending=0.2 * (seed % 2))
        truth = best_of(table, lambda table, policy: models.discounted(table, policy, gamma))
        assert models.lp_values(table, gamma) == pytest.approx(truth, abs=1e-7)
        for method in METHODS:
            best = td.solve(td.Model.from_table(table), gamma=gamma, method=method)
            assert_within_bound(
                best, best.values, truth, models.discounted(table, best.policy, gamma)
            )


@pytest.mark.parametrize("method", METHODS)
def test_a_loose_bound_holds_too(method):
    for seed in SEEDS:
        table = models.random_table(seed, ending=0.2 * (seed % 2))
        truth = models.lp_values(table, 0.9)
        best = td.solve(td.Model.from_table(table), gamma=0.9, method=method, tolerance=5)
        assert np.abs(best.values.array - truth).max() <= best.error_bound + 1e-7 <= 5.1
        assert (truth - models.discounted(table, best.policy, 0.9)).max() <= best.error_bound + 1e-7


@pytest.mark.parametrize("rewards", [(0, 0, 0, 1), (0, 0, -1, -2), (-3.1, -1.3, 0, 0, 0.7)])
def test_total(rewards):
    solved = 0
    for seed in range(100):
        table = models.random_table(seed, ending=0.3, rewards=rewards)
        truth, model = best_of(table, models.totals), td.Model.from_table(table)
        if np.abs(truth).max() > 1e4:
            with pytest.raises(td.InputError, match="unbounded in state"):
                td.solve(model, gamma=1)
            continue
        solved += 1
        if min(rewards) == 0:
            assert models.lp_values(table, 1, bounds=(0, None)) == pytest.approx(truth, abs=1e-6)
        for method in METHODS:
            best = td.solve(model, gamma=1, method=method)
            assert_within_bound(best, best.values, truth, models.totals(table, best.policy), 1e-7)
    assert 30 < solved < 100


def test_average():
    several = 0
    for seed in range(200):
        table = models.random_table(seed, ending=0.1 * (seed % 2))
        truth = best_of(table, models.gains)
        assert models.lp_gains(table) == pytest.approx(truth, abs=1e-7)
        several += np.ptp(truth) > 0.01
        for method in ("auto", "value-iteration", "policy-iteration"):
            best = td.solve(td.Model.from_table(table), average=True, method=method)
            assert_within_bound(best, best.gains, truth, models.gains(table, best.policy))
    assert several > 20


def test_horizon():
    def value(table, state, steps, choices):
        return steps and max(
            sum(
                p * (r + (not ended and value(table, s, steps - 1, choices)))
                for p, s, r, ended in table[state][a]
            )
            for a in choices(state, steps)
        )

    for seed in SEEDS:
        table = models.random_table(seed, ending=0.1)
        best = td.solve(td.Model.from_table(table), horizon=3)
        truth = np.array([value(table, state, 3, lambda s, _, t=table: t[s]) for state in table])
        achieved = [
            value(table, state, 3, lambda s, left, b=best: [b.policy_at(3 - left)[s]])
            for state in table
        ]
        assert models.lp_horizon(table, 3) == pytest.approx(truth, abs=1e-7)
        assert_within_bound(best, best.values, truth, achieved)


def test_rules_are_valued_exactly():
    for seed in SEEDS:
        table = models.random_table(seed, ending=0.2 * (seed % 2))
        model, rule = td.Model.from_table(table), {state: min(table[state]) for state in table}
        assert td.evaluate(model, rule, gamma=0.9).values.array == pytest.approx(
            models.discounted(table, rule, 0.9)
        )
        assert td.evaluate(model, rule, average=True).values.array == pytest.approx(
            models.gains(table, rule), abs=1e-9
        )
        assert td.evaluate(model, rule, horizon=8).values.array == pytest.approx(
            models.totals(table, rule, 3)
        )


def large_models():
    random = np.random.default_rng(0)

    def scattered(state):
        return {
            action: [
                (0.25, to, random.random() - 1, to < 30)
                for to in random.integers(4000, size=4).tolist()
            ]
            for action in range(3)
        }

    cells = (random.random((70, 70)) < 0.05) * 5
    cells[0, 0], cells[40, 30] = 2, 3
    return {"scattered": td.Model.from_function(scattered, 100), "grid": td.Grid(cells).model}


@pytest.mark.parametrize("kind", ["scattered", "grid"])
@pytest.mark.parametrize("gamma", [0.99, 1])
def test_the_default_on_large_models_agrees_with_policy_iteration(kind, gamma):
    model = large_models()[kind]
    quick, plain = (td.solve(model, gamma=gamma, method=m) for m in ("auto", "policy-iteration"))
    assert (
        np.abs(quick.values.array - plain.values.array).max()
        <= quick.error_bound + plain.error_bound
        < 2e-6
    )
    assert td.evaluate(model, quick.policy, gamma=gamma).losses.array.max() == 0
