"""The quick ways of scoring many policies agree with plain linear algebra."""

import numpy as np
import pytest
from support import models

import thorndike as td
from thorndike.mdp.many_policies import banded_model, certain_model, quick_start_values


def certain_table(seed):
    table = models.random_table(seed, ending=0.2 * (seed % 2))
    return {
        state: {action: [(1.0, *outcomes[0][1:])] for action, outcomes in actions.items()}
        for state, actions in table.items()
    }


@pytest.mark.parametrize("gamma", [0, 0.5, 0.999, 1])
@pytest.mark.parametrize(
    ("kind", "table_of"), [(certain_model, certain_table), (banded_model, models.random_table)]
)
def test_every_policy_of_random_models(kind, table_of, gamma):
    for seed in range(40):
        table = table_of(seed)
        model, policies = td.Model.from_table(table, list(table)), list(models.policies_of(table))
        numbers = np.array([[list(model.actions).index(a) for a in policy] for policy in policies])
        values = quick_start_values(kind(model, gamma), numbers)
        for policy, found in zip(policies, values, strict=True):
            if gamma < 1:
                assert found == pytest.approx(models.discounted(table, policy, gamma).mean())
            elif np.linalg.matrix_power(next(models.chain_of(table, policy)), 2**20).max() > 0.01:
                assert np.isnan(found)
            else:
                assert found == pytest.approx(models.totals(table, policy).mean())


def test_only_a_model_without_chance_is_certain():
    assert certain_model(td.problem("Taxi-v4").model, 0.9)
    assert not certain_model(td.problem("FrozenLake-v1").model, 0.9)
    may_end = {0: {0: [(0.5, 0, 1.0, False), (0.5, 0, 1.0, True)]}}
    assert not certain_model(td.Model.from_table(may_end), 0.9)


def test_cost_counts_illegal_actions_and_repeated_outcomes():
    sparse = {s: {a: [(1.0, s, 0.0, True)] for a in range(s % 2, 200, 2)} for s in range(2)}
    assert certain_model(td.Model.from_table(sparse), 0.9).cost > 200
    repeats = {0: {0: [(0.001, 0, float(reward), False) for reward in range(1000)]}}
    assert banded_model(td.Model.from_table(repeats), 0.9).cost > 1000
