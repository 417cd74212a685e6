import dataclasses

import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env

import thorndike as td
from thorndike.trading.synthetic import MARKETS, MEAN_PRICE, synthetic
from thorndike.trading.track import Track

QUICK = {"passes": 3, "seeds": 3}


@pytest.mark.parametrize("case", range(12))
def test_later_prices_change_no_earlier_position(case):
    random = np.random.default_rng(case)
    prices = synthetic(list(MARKETS)[case % 3], 700, case)
    prices["own"] = random.normal(size=700)
    prices.iloc[380:, 0] /= 4
    options = QUICK | {
        "indicators": "average:60,momentum:1,rsi+macd,bollinger+own,volatility",
        "fill": ["next-bar", "same-close"][case % 2],
        "shares": [None, 100][case // 2 % 2],
        "guard": case >= 8,
        "splits": "adjust",
    }
    if case % 4 == 3:
        options["train"] = ":2000-10"
    whole = td.trade(prices, **options).track
    assert case >= 8 or len(set(whole.positions)) > 1
    for kept in 300, 301, int(random.integers(270, 700)):  # It trains on the 300th bar.
        changed = prices.copy()
        changed.iloc[kept:] *= np.exp(random.normal(0, 0.05, (700 - kept, 2)))
        for other in changed, prices[:kept]:
            track, same = td.trade(other, **options).track, whole.dates < prices.index[kept]
            assert np.array_equal(track.shares[: same.sum()], whole.shares[same])
            assert np.array_equal(track.signals[: same.sum()], whole.signals[same])


def test_it_finds_mean_reversion():
    trial = td.trade(synthetic("mean-reverting", seed=101))
    informed = Track(trial.history, trial.plan, trial.bars, np.sign(MEAN_PRICE - trial.track.close))
    assert trial.verdict == "edge"
    assert trial.out_of_sample.sharpe > 0.7 * informed.performance(252).sharpe
    sharpes = [own.sharpe for own, _ in trial.by_cost.values()]
    assert sharpes == sorted(sharpes, reverse=True)
    assert trial.by_cost[1][0] == trial.out_of_sample


@pytest.mark.parametrize("agent", ["q-learning", "dyna-q"])
def test_it_finds_a_trend(agent):
    trial = td.trade(synthetic("trending", 4000, 102), agent, **QUICK)
    assert (trial.verdict, trial.latest.best.bins.indicators) == ("edge", ("momentum:1",))


def test_it_declines_noise():
    for seed in range(103, 107):
        trial = td.trade(synthetic("random-walk", 1500, seed), **QUICK)
        assert trial.verdict == "no-evidence"
        assert np.mean(trial.positions == 1) > 0.9


def test_predicting_is_no_edge_unless_it_beats_holding():
    options = {"indicators": "momentum:1", "long_only": True, "impact": 0} | QUICK
    trial = td.trade(synthetic("trending", 1500, 102), **options)
    costly = dataclasses.replace(trial, plan=dataclasses.replace(trial.plan, impact=0.02))
    assert trial.positions.min() == 0
    assert costly.p_value == trial.p_value < 0.05
    assert (trial.verdict, costly.verdict) == ("edge", "no-evidence")


def test_an_edge_that_fades_is_dropped():
    prices = synthetic("random-walk", 4000, 108)
    prices.iloc[:600, 0] = 100 + 10 * np.sin(np.arange(600) - 599)
    trial = td.trade(prices, indicators="momentum:1", impact=0.003, fill="same-close", **QUICK)
    assert trial.choices[0].is_followed
    assert not trial.latest.is_followed


def test_a_fixed_split_on_a_wave_with_the_course_settings():
    prices = synthetic("random-walk", 1100)
    prices["close"] = 100 + 10 * np.sin(np.arange(1100) / 3)
    free = {"shares": 1000, "impact": 0, "borrow": 0, "fill": "same-close"}
    trial = td.trade(prices, train="2000:2001", test="2002-01-01:2003-12-31", **free | QUICK)
    best = 1000 * prices["close"]["2002":"2003"].diff().abs().sum() / 100_000
    assert 0.85 * best < trial.out_of_sample.total_return <= best
    assert trial.in_sample.total_return > 5
    assert trial.deflated_sharpe > 0.99
    assert trial.trader.prices.index[-1] == trial.positions.index[-1]
    assert trial.positions.index.equals(prices["2002":"2003"].index)
    assert set(np.abs(trial.track.shares)) <= {0, 1000}


def test_own_columns_are_indicators():
    prices = synthetic("random-walk", 800, 109)
    prices["Tip"] = prices["close"].pct_change().shift(-2)
    trial = td.trade(prices, indicators=["rsi", "tip"], **QUICK)
    assert (trial.verdict, trial.latest.best.bins.indicators) == ("edge", ("tip",))


def test_an_indicator_named_twice_counts_once():
    assert td.market(synthetic("trending", 100), indicators="rsi+rsi").bins.indicators == ("rsi",)


def test_a_seed_fixes_the_result_with_threads_too():
    prices = synthetic("random-walk", 12_000)
    options = {"indicators": "rsi,macd", "guard": False, "passes": 1, "seeds": 1}
    first, again, other = (td.trade(prices, seed=seed, **options).positions for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_still_prices_give_numbers():
    prices = pd.Series(5.0, pd.bdate_range("2020", periods=300))
    trial = td.trade(prices, **QUICK)
    assert (trial.verdict, trial.p_value) == ("no-evidence", 1)
    assert np.isfinite([trial.deflated_sharpe, *vars(trial.out_of_sample).values()]).all()


@pytest.mark.filterwarnings("ignore:.*alternative render modes")
def test_the_market_is_a_gymnasium_environment():
    env = td.env(td.market(synthetic("trending", 400), train=":2000", test="2001:"))
    check_env(env)
    env.reset(seed=0)
    ends = [env.step(2)[2:4] for _ in range(400 - 260 - 2)]
    assert ends == [(False, False)] * 137 + [(False, True)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"warm_up": 590}, "too little history.*--warm-up"),
        ({"train": "2000:2001", "test": "2001:2002"}, "later dates"),
        ({"train": "2000-01:2000-02"}, "--train has too little history"),
        ({"test": "1990:1991"}, "holds no prices"),
        ({"train": "01/02/2000"}, "FROM:TO"),
        ({"indicators": "bolinger"}, "Did you mean 'bollinger'"),
        ({"indicators": "rsi:0"}, "window"),
        ({"indicators": "rsi+macd+momentum", "bins": 100}, "--bins"),
        ({"impact": -1}, "impact must be"),
        ({"comission": 1}, "Did you mean 'commission'"),
        ({"cash": 5, "whole_shares": True}, "--cash"),
        ({"agent": "sarsa"}, "q-learning or dyna-q"),
        ({"splits": "maybe"}, "splits must be"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(td.InputError, match=message):
        td.trade(synthetic("trending", 600), **options)
