import numpy as np
import pytest
from scipy import stats

from thorndike.engine.compile import kernel
from thorndike.engine.random import seeded
from thorndike.engine.variates import beta, normal


@kernel
def fill(out, random, a, b):
    for place in range(len(out)):
        out[place] = beta(random, a, b) if a else normal(random)


def drawn(count, a=0.0, b=0.0):
    fill(out := np.empty(count), seeded(0, "test"), a, b)
    return out


def test_normal_numbers_fit_the_bell_out_to_its_tails():
    tail = np.array([3.0, 3.2, 3.45, 3.7, 4.0, np.inf])
    edges = np.concatenate([-tail[::-1], np.linspace(-2.9, 2.9, 200), tail])
    counts = np.histogram(drawn(10**6), edges)[0]
    assert stats.chisquare(counts, 10**6 * np.diff(stats.norm.cdf(edges))).pvalue > 0.001


@pytest.mark.parametrize(("a", "b"), [(1.0, 1.0), (1.0, 30.0), (2.5, 1.5), (4000.0, 6000.0)])
def test_beta_numbers_fit_their_distribution(a, b):
    assert stats.kstest(drawn(50_000, a, b), stats.beta(a, b).cdf).pvalue > 0.001
