"""Money, by hand."""

import numpy as np
import pandas as pd
import pytest

import thorndike as td
from thorndike.trading.history import History
from thorndike.trading.plan import Plan
from thorndike.trading.track import Track

FREE = {"impact": 0, "borrow": 0, "fill": "same-close"}


def daily(*closes):
    dates = pd.date_range("2024-01-01", periods=len(closes))
    return pd.DataFrame({"close": closes}, dates, dtype=float)


def follow(closes, signals, **options):
    history = History(daily(*closes), [])
    return Track(history, Plan(**FREE | options), range(len(closes)), np.array(signals))


def test_a_signal_is_filled_at_the_next_close():
    closes, signals = (100, 110, 121, 121), (0, 1, 1, 1)
    late = follow(closes, signals, shares=1, fill="next-bar")
    assert late.trades()["price"].tolist() == [121]
    assert late.equity[-1] - late.cash == 0
    assert follow(closes, signals, shares=1).equity[-1] - late.cash == 11


def test_the_reward_is_the_money_after_fees():
    options = FREE | {"shares": 1, "commission": 1, "cash": 1000}
    env = td.env(td.market(daily(100, 101, 101), **options))
    env.reset(seed=0)
    rewards = [env.step(action)[1] for action in ("long", "flat")]
    assert sum(rewards) * 1000 == pytest.approx(-1)
    assert follow((100, 101), (1, 0), **options).equity[-1] == 999


def test_a_short_earns_the_fall():
    assert follow((100, 90), (-1, 0), shares=1, cash=100).equity[-1] == 110
    assert follow((100, 90), (-1, 0), cash=100).equity[-1] == pytest.approx(110)


def test_a_short_pays_for_each_day_it_borrows():
    track = follow((100, 100, 100), (-1, -1, 0), shares=10, borrow=0.365)
    assert track.costs.tolist() == pytest.approx([0, 1, 2])


def test_costs_never_overdraw_the_cash():
    assert follow((10, 10), (1, 1), cash=100, impact=0.01, whole_shares=True).shares[0] == 9
    track = follow((10, 10, 10), (1, -1, 1), cash=100, impact=0.01, commission=2)
    assert track.shares[0] == pytest.approx(98 / 10.1)
    assert np.abs(track.shares) * 10 == pytest.approx(track.equity)


def test_a_share_of_equity_is_resized_only_when_it_drifts():
    assert np.count_nonzero(follow((100, 200, 50), (1, 1, 1)).orders) == 1
    short = follow((100, 101, 125), (-1, -1, -1), cash=100)
    assert short.shares.tolist() == pytest.approx([-1, -1, -75 / 125])
    assert follow((100, 100), (1, 1), cash=100, exposure=0.5).shares[0] == 0.5


def test_a_ruined_account_stops_trading():
    track = follow((100, 300, 100, 50), (-1, -1, -1, 1), cash=100)
    assert track.shares.tolist() == [-1, 0, 0, 0]
    figures = track.performance(252)
    assert (figures.total_return, figures.annual_return) == (-2, -1)
    assert figures.sharpe < 0


def test_endless_compounding_keeps_its_sharpe_ratio():
    closes, signals = np.tile([100, 200], 2000), np.tile([1, -1], 2000)
    figures = follow(closes, signals).performance(1)
    assert figures.sharpe == pytest.approx(0.75 / 0.25, rel=0.01)
    assert np.isfinite(figures.total_return)


@pytest.mark.parametrize("fill", ["next-bar", "same-close"])
def test_rewards_and_backtests_keep_the_same_books(fill):
    random = np.random.default_rng(0)
    prices = daily(*100 * np.exp(random.normal(0, 0.02, 60).cumsum()))
    signals = random.integers(-1, 2, 60)
    costs = {"commission": 3, "impact": 0.002, "borrow": 0.2}
    env = td.env(td.market(prices, fill=fill, **costs))
    env.reset(seed=0)
    steps = 59 - (fill == "next-bar")
    signals[steps] = signals[steps - 1]
    rewards = np.array([env.step(int(signal) + 1)[1] for signal in signals[:steps]])

    track = follow(prices["close"], signals, fill=fill, **costs)
    orders = pd.DataFrame({"date": prices.index, "symbol": "X", "shares": track.orders})
    assert td.backtest(orders, prices, **costs).equity.tolist() == pytest.approx(track.equity)
    assert 100_000 * np.prod(1 + rewards) == pytest.approx(track.equity[-1], rel=1e-12)
