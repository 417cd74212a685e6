import numpy as np
import pandas as pd
import pytest

import thorndike as td

DATES = pd.to_datetime(["2024-01-04", "2024-01-05", "2024-01-08", "2024-01-09", "2024-01-10"])
PRICES = pd.DataFrame({"A": [9, 10, 11, 12, 13], "B": [21, 20, 19, 18, 17]}, DATES)
ORDERS = """Date,Symbol,Order,Shares
2024-01-09,A,SELL,10
2024-01-05,A,BUY,10
2024-01-08,B,SELL,5
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "prices").mkdir()
    for symbol in PRICES:
        PRICES[symbol].rename("Adj Close").to_csv(tmp_path / "prices" / f"{symbol.lower()}.csv")
    return tmp_path / "prices"


def test_by_hand(write, folder):
    equity = np.array([1000 - 2, 1008 - 1.95, 1006.05 + 10 + 5 - 2.2])
    returns = np.diff(equity) / equity[:-1]
    for prices in folder, PRICES, dict(PRICES.items()):
        test = td.backtest(write(ORDERS), prices, cash=1000, commission=1, impact=0.01)
        assert test.equity.tolist() == pytest.approx(equity)
        assert test.mean_daily_return == pytest.approx(returns.mean())
        assert test.sharpe == pytest.approx(252**0.5 * returns.mean() / returns.std(ddof=1))
        assert test.holdings == {"A": 0, "B": -5}


def test_the_command(command, write, folder):
    arguments = "backtest", write(ORDERS), "--prices", folder, "--cash", "1e3", "--impact", 0
    result = command(*arguments, "--json", "--out", "out")
    assert (result["days"], result["final_value"]) == (3, 1025)
    assert pd.read_csv("out/equity.csv")["equity"].tolist() == [1000, 1010, 1025]
    assert "into 1,025.00" in command(*arguments).out
    assert "--overwrite" in command(*arguments, "--out", "out", code=2).err


def test_an_order_on_a_closed_day_waits_for_the_next_close(write):
    orders = write("date,ticker,qty\n2024-01-06,A,1\n2024-01-10,A,-1")
    test = td.backtest(orders, PRICES, cash=100, impact=0)
    assert test.final_value == 102
    assert "next close" in test.notes[0]


def test_a_split_matters_only_while_shares_are_held(write):
    prices = pd.Series([100, 100, 25, 26, 26], DATES)
    across = write("date,symbol,shares\n2024-01-04,A,1\n2024-01-09,A,-3")
    with pytest.raises(td.InputError, match="--splits"):
        td.backtest(across, prices)
    test = td.backtest(across, prices, cash=100, impact=0, splits="adjust")
    assert (test.final_value, test.holdings) == (104, {"A": 1})
    after = write("date,symbol,shares\n2024-01-08,A,1\n2024-01-09,A,-1")
    assert td.backtest(after, prices, cash=100, impact=0).final_value == 101


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("BUY", "HOLD", "line 3.*BUY or SELL"),
        ("BUY,10", "BUY,ten", "line 3.*number of shares"),
        ("BUY,10", "BUY,-10", "line 3.*positive"),
        ("01-05", "01-35", "line 3.*date"),
        ("01-05", "02-05", "line 3.*prices only from"),
        (",B,", ",Z,", "no prices for Z"),
        (",B,", ",,", "line 4.*symbol"),
        ("Order", "Kind", "under 'Kind'"),
    ],
)
def test_bad_orders(write, folder, old, new, message):
    with pytest.raises(td.InputError, match=message):
        td.backtest(write(ORDERS.replace(old, new)), folder)


def test_orders_must_say_which_are_sales(write):
    with pytest.raises(td.InputError, match="which orders are sales"):
        td.backtest(write("date,symbol,shares\n2024-01-04,A,1\n2024-01-05,A,1"), PRICES)


def test_a_file_that_does_not_name_the_symbol_is_pointed_out(write, folder):
    orders = write("date,symbol,shares\n2024-01-04,B,1\n2024-01-05,B,-1")
    assert not td.backtest(orders, folder / "b.csv").notes
    assert "a.csv names no symbol" in td.backtest(orders, folder / "a.csv").notes[0]


def test_one_series_cannot_price_two_symbols(write):
    with pytest.raises(td.InputError, match="one series"):
        td.backtest(write(ORDERS), PRICES["A"])


def test_a_year_has_the_bars_of_the_test_and_not_of_earlier_prices():
    days = pd.bdate_range("2024-01-01", periods=100)
    hours = pd.DatetimeIndex([day + pd.Timedelta(hours=h) for day in days[-20:] for h in (10, 11)])
    orders = pd.DataFrame({"date": hours[[0, -1]], "symbol": ["H", "D"], "shares": [1, -1]})
    for first in 0, 80:
        prices = {"D": pd.Series(1.0, days[first:]), "H": pd.Series(1.0, hours)}
        assert td.backtest(orders, prices).bars_per_year == 3 * 252


def test_orders_and_intraday_prices_must_share_a_clock():
    local = pd.Series(np.arange(1.0, 9), pd.date_range("2024-01-02 09:30", periods=8, freq="h"))
    zoned = local.tz_localize("America/New_York")

    def profit(prices, zone):
        dates = [f"2024-01-02 {time}{zone}" for time in ("14:30", "16:30")]
        orders = pd.DataFrame({"date": dates, "symbol": "X", "shares": [1, -1]})
        return td.backtest(orders, {"X": prices**2}, cash=100, impact=0).final_value - 100

    assert profit(local, "") == profit(zoned, "-05:00") == 8**2 - 6**2
    for prices, zone, lacking in (zoned, "", "orders"), (local, "Z", "prices of X"):
        with pytest.raises(td.InputError, match=f"only the {lacking} have no time zone"):
            profit(prices, zone)
