"""The shapes that price files come in."""

import numpy as np
import pandas as pd
import pytest

import thorndike as td
from thorndike.trading.splits import adjusted, likely_splits

DAYS = pd.to_datetime(["2024-03-12", "2024-03-13"])
CLOSES = [1234.5, 1250.0]

SHAPES = {
    "adjusted first": "Date,Close,Adj Close\n2024-03-12,9,1234.5\n2024-03-13,9,1250",
    "adjusted in brackets": "Date,Close,Close (adj.)\n2024-03-12,9,1234.5\n2024-03-13,9,1250",
    "all adjusted": "Date,Open (adj),Last (adj)\n2024-03-12,9,1234.5\n2024-03-13,9,1250",
    "numbered values": ",Date,Value\n0,2024-03-12,1234.5\n1,2024-03-13,1250",
    "changes": "Date,Value,Change %\n2024-03-12,1234.5,-0.1\n2024-03-13,1250,1.3",
    "only for splits": "Date,Close (adjusted for splits),Adj Close\n2024-03-12,9,1234.5\n"
    "2024-03-13,9,1250",
    "turnover": "Date,Value,Last\n2024-03-12,9000,1234.5\n2024-03-13,9000,1250",
    "a value": "Date,High,Low,Value\n2024-03-12,1300,1200,1234.5\n2024-03-13,1300,1200,1250",
    "newest first": "Date,Close/Last\n03/13/2024,$1250.00\n03/12/2024,$1234.50",
    "short years": "Date, Close\n03/13/24, 1250\n03/12/24, 1234.5",
    "thousands": 'Date,Price,Open\n12 Mar 2024,"1,234.5",1\n13 Mar 2024,"1,250.0",1',
    "month first": 'Date,Close\n"Mar 12, 2024",1234.5\n"Wed, March 13th, 2024",1250',
    "decimal commas": "Fecha;Último\n13.03.2024;1.250,00\n12.03.2024;1.234,50",
    "decoys": "Date ,PREV. CLOSE ,ltp ,close \n12-Mar-24,1,2,1234.5\n13-Mar-24,1,2,1250",
    "one series": "DATE,OIL\n2024-03-11,.\n2024-03-12,1234.5\n2024-03-13,1250",
    "stacked": "Price,Close,Open\nTicker,X,X\nDate,,\n2024-03-12,1234.5,1\n2024-03-13,1250,1",
    "packed": "<TICKER>,<DATE>,<TIME>,<CLOSE>\nX,20240312,000000,1234.5\nX,20240313,000000,1250",
    "packed, day first": "Date,Close\n12032024,1234.5\n13032024,1250",
    "packed with times": "Date,Close\n202403121600,1234.5\n202403131600,1250",
    "packed with seconds": "20240312 160000;1234.5\n20240313 160000;1250",
    "no header": "2024.03.12,00:00,1230,1240,1220,1234.5,7\n2024.03.13,00:00,1240,1260,1230,1250,7",
    "milliseconds": "1710201600000,1230,1240,1220,1234.5\n1710288000000,1240,1260,1230,1250",
    "seconds": "time,close,EMA,EMA\n1710253800,1234.5,,\n1710340200,1250,,",
    "spreadsheet days": "Date,Close\n45363,1234.5\n45364,1250",
    "offsets": "Date,Close\n2024-03-12 00:00:00+09:00,1234.5\n2024-03-13 00:00:00+09:00,1250",
    "two dates": "a.example\nUnix,Date,Close\n1710201600,2024-03-12,1234.5\n"
    "1710288000,2024-03-13,1250",
    "other tables": "Price;Volume\n1 - 2;3\nHigh;9;03-Dec-2023\n\nExchange Date;Close\n"
    "13-Mar-2024;1250\n12-Mar-2024;1234,5\nTotal;2484,5",
    "dated title": "2024-03-14,2\nDate,Close\n2024-03-12,1234.5\n2024-03-13,1250",
    "repeats": "Date,Close\n2024-03-12,1234.5\nDate,Close\n2024-03-12,1234.5\n2024-03-13,1250",
    "units": "Date,Close,Volume\nday,USD,shares\n2024-03-12,1234.5,1\n2024-03-13,1250,1",
    "numbered columns": "0,1\n1710253800,1234.5\n1710340200,1250",
    "row numbers": ",day,OIL\n0,2024-03-12,1234.5\n1,2024-03-13,1250",
    "joined headings": "Index,X.Open,X.Close\n2024-03-12,1,1234.5\n2024-03-13,1,1250",
}
SEVERAL = {
    "wide": "date,C,LOW,X\n2024-03-11,1,2,\n2024-03-12,1,2,1234.5\n2024-03-13,1,2,1250",
    "long": "date,symbol,close\n2024-03-12,X,1234.5\n2024-03-12,C,1\n2024-03-13,X,1250",
    "fields above": "Price,Close,Close\nTicker,C,X\nDate,,\n2024-03-12,1,1234.5\n2024-03-13,1,1250",
    "fields below": "Ticker,C,X\nPrice,Close,Close\nDate,,\n2024-03-12,1,1234.5\n2024-03-13,1,1250",
}


def check(prices):
    assert prices.index.tolist() == DAYS.tolist()
    assert prices["close"].tolist() == CLOSES


@pytest.mark.parametrize("shape", SHAPES)
def test_shapes(write, shape):
    check(td.read_prices(write(SHAPES[shape])))


@pytest.mark.parametrize("shape", SEVERAL)
def test_several_symbols_need_a_choice(write, shape):
    path = write(SEVERAL[shape])
    check(td.read_prices(path, "x"))
    assert set(td.read_prices(path, "C")["close"]) == {1}
    for symbol in (None, "Y"):
        with pytest.raises(td.InputError, match="--symbol"):
            td.read_prices(path, symbol)


def test_frames_and_workbooks(tmp_path):
    series = pd.Series(CLOSES, DAYS)
    stacked = pd.DataFrame({("Close", "C"): [1, 1], ("Close", "X"): CLOSES}, DAYS)
    series.to_frame("Close").to_excel(tmp_path / "prices.xlsx")
    for source in series, series.to_frame("Close").reset_index(), stacked, tmp_path / "prices.xlsx":
        check(td.read_prices(source, "X"))


def test_frames_by_period_or_with_unnamed_levels():
    series = pd.Series(CLOSES, DAYS, name="Close")
    check(td.read_prices(pd.concat({"C": series * 2, "X": series}), "X"))
    quarters = series.set_axis(pd.period_range("2024", periods=2, freq="Q"))
    assert td.read_prices(quarters).index[-1] == pd.Timestamp("2024-04-01")
    with pytest.raises(td.InputError, match="empty"):
        td.read_prices(pd.DataFrame())


def test_times_with_offsets_go_by_utc(write):
    text = "Datetime,Close\n2024-11-03 01:30-04:00,1\n2024-11-03 01:30-05:00,2"
    dates = td.read_prices(write(text)).index
    assert dates.tolist() == pd.to_datetime(["2024-11-03 05:30Z", "2024-11-03 06:30Z"]).tolist()


def test_times_in_their_own_column_and_before_1970(write):
    text = "Date,Time,Close\n1/13/2024,12:30 AM,1\n1/13/2024,1:00 PM,2"
    assert td.read_prices(write(text)).index.strftime("%H:%M").tolist() == ["00:30", "13:00"]
    assert str(td.read_prices(write("time,close\n-630927000,1")).index[0].date()) == "1950-01-03"


def test_packed_months_and_times_are_not_unix_time(write):
    for text, last in (
        ("Date,Close\n202401,1\n202402,2", "2024-02-01"),
        ("Date,Close\n20240102093000,1\n20240102093130,2", "2024-01-02 09:31:30"),
        ("Date,Time,Close\n20240102,930,1\n20240102,1600,2", "2024-01-02 16:00"),
    ):
        assert td.read_prices(write(text)).index[-1] == pd.Timestamp(last)


def test_the_symbol_asked_for_beats_one_spelled_like_a_close(write):
    for other in "NAV", "c":
        path = write(f"date,{other},x\n2024-03-12,1,1234.5\n2024-03-13,1,1250")
        check(td.read_prices(path, "X"))
    check(td.read_prices(write("Date,Low,Close\n2024-03-12,1,1234.5\n2024-03-13,1,1250"), "LOW"))


def test_a_column_headed_value_comes_along_beside_a_close(write):
    assert td.read_prices(write("Date,Close,value\n2024-03-12,1,7"))["value"].tolist() == [7]


def test_it_says_what_it_used_and_skipped(write):
    notes = td.read_prices(write(SHAPES["one series"])).attrs
    assert (notes["column"], notes["date_column"], notes["skipped_lines"]) == ("OIL", "DATE", [2])
    notes = td.read_prices(write("Date,Close" + "\n2024-03-12,1" * 50)).attrs
    assert (notes["skipped"], notes["skipped_lines"]) == (49, list(range(3, 13)))


@pytest.mark.parametrize(
    ("text", "message", "option", "closes"),
    [
        ("Date,Close\n01/02/2024,1\n02/01/2024,2", "line 2.*--dates", {"dates": "dmy"}, [2, 1]),
        ("Date;Close\n2024-01-01;1.234", "line 2.*--decimal", {"decimal": ","}, [1234]),
        ("Date,Close\n2024-01-01,1\n2024-01-01,2", "3.*--duplicates", {"duplicates": "last"}, [2]),
        ("Date,Close\n2024-01-01,1\n2024-01-02,0", "3.*--skip-non", {"skip_non_positive": 1}, [1]),
        ("2024-01-01,1,2\n2024-01-02,3,4", "--column", {"column": 3}, [2, 4]),
        ("Date,Open,High\n2024-01-01,1,2", "--column", {"column": "open"}, [1]),
        ("Date,Close\n240102,1\n230203,2", "line 2.*--dates ymd", {"dates": "ymd"}, [2, 1]),
        ("date,ticker,PRC,RET\n2024-01-01,X,1,2", "--column", {"column": "PRC"}, [1]),
        ("Date,Close,Close\n2024-01-01,1,2", "--column 2", {"column": 2}, [1]),
    ],
)
def test_each_doubt_names_the_flag_that_settles_it(write, text, message, option, closes):
    with pytest.raises(td.InputError, match=message):
        td.read_prices(write(text))
    assert td.read_prices(write(text), **option)["close"].tolist() == closes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Close\n1\n2", "no column of dates"),
        ("Open,Close\n42000.5,42100\n42100.5,42200", "no column of dates"),
        ("Date,Close", "no column of dates"),
        ("Date,Close\n2024-02-28,1\n2024-02-30,2\n2024-03-01,3", "line 3.*not a date"),
        ("Date,Close\n2024-02-30,1\n2024-03-01,2\n2024-03-04,3", "line 2.*not a date"),
        ("Date,Close\n2024-0229x,1\n2024-03-01,2\n2024-03-04,3", "line 2.*not a date"),
        ("2024-02-30,1\n2024-03-01,2\n2024-03-04,3", "line 1.*not a date"),
        ("Date,Close\n2024-02-28,1,234.5\n2024-02-29,1,250.5", "more cells than the header"),
    ],
)
def test_bad_files(write, text, message):
    with pytest.raises(td.InputError, match=message):
        td.read_prices(write(text))


def jump(before, after, **columns):
    closes = [*before * (1 + 0.01 * np.sin(np.arange(30))), before, after, after]
    return pd.DataFrame({"close": closes} | columns, pd.bdate_range(end="2020-09-01", periods=33))


def test_an_unadjusted_split_is_read_as_written_and_stops_the_trader():
    prices = jump(499.23, 129.04)
    assert td.read_prices(prices)["close"].iloc[-1] == 129.04
    with pytest.raises(td.InputError, match=r"2020-08-31.*4:1.*--splits adjust.*--splits accept"):
        td.trade(prices)
    for choice in "adjust", "2020-08-31=4", {"2020-08-31": 4}:
        assert adjusted(prices, choice)[0]["close"].iloc[-3:-1].tolist() == [499.23, 516.16]
    assert "Each is 4 of today's" in adjusted(prices, "adjust")[1][-1]
    accepted, (note,) = adjusted(prices, "accept")
    assert accepted["close"].iloc[-1] == 129.04
    assert "-74%" in note


@pytest.mark.parametrize(("after", "ratio"), [(50.6, 2), (9.7, 10), (1020, 0.1)])
def test_common_splits(after, ratio):
    assert likely_splits(jump(100, after)) == {31: ratio}


def test_a_crash_is_not_a_split():
    for after in 78, 66.5, 60, 47.5, 40:
        assert not likely_splits(jump(100, after))
    assert not likely_splits(jump(100, 50, volume=[1] * 31 + [20, 5]))
    assert not likely_splits(jump(100, 50, high=[101] * 33, low=[49] * 33))
    assert not likely_splits(pd.DataFrame({"close": [3.0] * 30 + [1]}))
    assert likely_splits(jump(100, 66.5, volume=[1] * 31 + [3, 2])) == {31: 1.5}


@pytest.mark.parametrize("others", ["High,Low", "LTP,Shares"])
def test_a_value_that_may_be_turnover_is_no_price(write, others):
    with pytest.raises(td.InputError, match="no column that is clearly the close"):
        td.read_prices(write(f"Date,{others},Value\n2024-03-12,3,1,900\n2024-03-13,3,1,800"))
