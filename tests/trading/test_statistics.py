import numpy as np
import pandas as pd
import pytest

from thorndike.trading.bins import Bins
from thorndike.trading.evidence import deflated_sharpe, shift_p_value
from thorndike.trading.indicators import indicator
from thorndike.trading.performance import performance, sharpe_ratio
from thorndike.trading.periods import bars_per_year


def figures(equity, year=252):
    return performance(np.array(equity, float), 100, np.zeros(0), 0, year)


def stock_bars(days, minutes):
    times = pd.timedelta_range("9:30:00", "15:59:00", freq=f"{minutes}min")
    return pd.DatetimeIndex(
        [d + t for d in pd.bdate_range("2024-01-02", periods=days) for t in times]
    )


@pytest.mark.parametrize(
    ("dates", "bars"),
    [
        (pd.bdate_range("2024-01-01", periods=40), 252),
        (pd.date_range("2024-01-01", periods=40), 365),
        (pd.date_range("2024-01-01", periods=27, freq="W"), 52),
        (pd.date_range("2024-01-01", periods=27, freq="ME"), 12),
        (stock_bars(12, 15), 6552),
        (stock_bars(3, 15), 6552),
        (pd.date_range("2024-01-02 13:00", periods=70, freq="h"), 8760),
    ],
)
def test_the_length_of_a_year(dates, bars):
    assert bars_per_year(dates) == bars


def test_weekly_returns_compound_to_a_year():
    assert figures(100 * 1.006 ** np.arange(27), 52).annual_return == pytest.approx(0.365, abs=5e-4)


def test_the_first_loss_counts_in_the_drawdown():
    assert figures([100, 90, 75]).max_drawdown == figures([90, 75]).max_drawdown == -0.25


def test_still_equity_has_a_sharpe_ratio_of_zero():
    assert figures([100, 100, 100]).sharpe == figures([100]).sharpe == 0


def test_the_deflated_sharpe_ratio_of_bailey_and_lopez_de_prado():
    found = deflated_sharpe(2.5 / 250**0.5, 1250, 100, 0.5 / 250, skew=-3, kurtosis=10)
    assert found == pytest.approx(0.9004, abs=5e-5)


def test_shifting_positions_is_a_test_that_can_fail():
    random = np.random.default_rng(0)
    returns = random.normal(0.001, 0.01, 500)
    knowing = np.sign(returns)
    earned = knowing * returns
    assert sharpe_ratio(random.permutation(earned)) == pytest.approx(sharpe_ratio(earned))
    assert shift_p_value(knowing, returns) == 1 / 500
    assert shift_p_value(-knowing, returns) == shift_p_value(np.ones(500), returns) == 1


def test_the_shift_test_matches_a_naive_one():
    random = np.random.default_rng(1)
    positions, returns = random.integers(-1, 2, 101), random.normal(size=101)
    products = [
        np.roll(positions - positions.mean(), k) * (returns - returns.mean()) for k in range(101)
    ]
    scores = np.array([p.sum() / np.sqrt((p**2).sum()) for p in products])
    assert shift_p_value(positions, returns) == np.mean(scores >= scores[0])


def test_trading_only_in_wild_spells_is_not_taken_for_skill():
    random = np.random.default_rng(2)
    is_wild = np.arange(1000) % 500 < 50
    p_values = [
        shift_p_value(is_wild * random.choice([-1, 1], 1000), random.normal(0, 1 + 4 * is_wild))
        for _ in range(400)
    ]
    assert 0.02 < np.mean(np.array(p_values) < 0.05) < 0.08


def test_bins_are_fitted_on_training_values_only():
    readings = {"x": np.array([1.0, 2, 3, 101])}
    bins = Bins.fitted(readings, ("x",), 3, slice(3))
    assert (bins.cells(readings, slice(None)) / 2).tolist() == [0, 0.5, 1, 1]


@pytest.mark.parametrize("ones", [1, 9])
def test_a_lopsided_flag_still_gets_two_bins(ones):
    readings = {"flag": 1.0 * (np.arange(10) < ones)}
    cells = Bins.fitted(readings, ("flag",), 2, slice(None)).cells(readings, slice(None))
    assert cells.tolist() == readings["flag"].tolist()


@pytest.mark.parametrize(
    ("name", "last"),
    [
        ("average:2", 12 / 10.5 - 1),
        ("bollinger:2", 0.75),
        ("momentum:3", 0.2),
        ("rsi:2", 100 * (3 + 0.25) / (3 + 0.5 * 2 + 0.25)),
        ("volatility:2", (3 / 9 + 2 / 11) / 2**0.5),
    ],
)
def test_indicators_by_hand(name, last):
    assert indicator(pd.DataFrame({"close": [10.0, 11, 9, 12]}), name)[-1] == pytest.approx(last)


def test_macd_by_hand():
    line = 2 / 13 - 2 / 27
    found = indicator(pd.DataFrame({"close": [10.0, 11]}), "macd")
    assert found[-1] == pytest.approx((line - 0.2 * line) / 11)
