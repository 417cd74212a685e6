import numpy as np
import pytest
from scipy import stats

import thorndike as td
from thorndike.sweeps import statistics


def test_by_hand():
    values = np.array([0.0, 1, 2, 3, 4, 5, 6, 100])
    assert (
        statistics.mean(values).value == 15.125
        and statistics.interquartile_mean(values).value == 3.5
    )
    assert statistics.chance_of_beating(np.array([1.0, 3]), np.array([1.0, 2])).value == 0.625


def test_runs_that_all_agree_have_an_interval_of_no_width():
    assert (
        statistics.mean(np.full(5, 2.0))
        == (2, 2, 2)
        == statistics.interquartile_mean(np.full(5, 2.0))
    )


@pytest.mark.parametrize(
    ("law", "size"),
    [(stats.norm, 10), (stats.uniform, 30), (stats.expon, 100), (stats.expon, 2000)],
)
def test_intervals_cover_at_their_stated_rate(law, size):
    truths = law.mean(), law.expect(lb=law.ppf(0.25), ub=law.ppf(0.75), conditional=True)
    samples = law.rvs(size=(500, size), random_state=0)
    for estimate, truth in zip(
        (statistics.mean, statistics.interquartile_mean), truths, strict=True
    ):
        assert (
            0.93
            <= np.mean([low <= truth <= high for _, low, high in map(estimate, samples)])
            <= 0.985
        )


def test_intervals_cover_the_known_mean_of_real_runs():
    bandit = td.problem("bandit", means=[0, 1])
    returns = td.compare(
        bandit, td.EpsilonBandit(epsilon=1), seeds=10_000, steps=10
    ).table.mean_return
    covered = [
        low <= 0.5 <= high
        for _, low, high in map(statistics.mean, returns.to_numpy().reshape(-1, 20))
    ]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)


def test_the_chance_of_beating_is_covered():
    ones, others = np.random.default_rng(0).normal(size=(2, 500, 15))
    found = map(statistics.chance_of_beating, ones + 1, others, strict=True)
    assert np.mean([low <= stats.norm.cdf(2**-0.5) <= high for _, low, high in found]) >= 0.95
