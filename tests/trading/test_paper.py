import dataclasses
import errno
import os
from pathlib import Path

import pandas as pd
import pytest

import thorndike as td
from thorndike.trading.synthetic import synthetic

PRICES = synthetic("trending", 700, 110)
OPTIONS = {"indicators": "momentum:1+average:60", "bins": 3, "passes": 5, "guard": False}


@pytest.fixture(scope="module")
def trial():
    return td.trade(PRICES[:600], **OPTIONS)


def test_it_trades_as_a_fixed_split_would(trial, tmp_path):
    trial.save(tmp_path / "saved")
    paper = td.paper(tmp_path / "saved", PRICES[590:] * 0.97)
    split = td.trade(PRICES, train=(None, PRICES.index[599]), **OPTIONS)
    assert paper.track.signals[20:].tolist() == split.track.signals[19:].tolist()
    assert (paper.position, paper.signal) == tuple(split.track.signals[-2:])


def test_the_journal_only_grows(trial, tmp_path):
    journal = tmp_path / "journal.csv"
    td.paper(trial, PRICES[:600], journal=journal)
    assert pd.read_csv(journal).empty
    td.paper(trial, PRICES[:650], journal=journal)
    text, changed = journal.read_text(), journal.stat().st_mtime_ns
    td.paper(trial, PRICES[:650], journal=journal)
    assert journal.stat().st_mtime_ns == changed
    paper = td.paper(trial, PRICES * 0.99, journal=journal)
    assert journal.read_text().startswith(text)
    assert pd.read_csv(journal)["date"].tolist() == paper.trades["date"].tolist()
    with pytest.raises(td.InputError, match="--restart"):
        td.paper(trial, PRICES[:650], journal=journal)
    td.paper(trial, PRICES[:650], journal=journal, restart=True)
    assert journal.read_text() == text


def test_notes_in_the_journal_survive(trial, tmp_path):
    journal = tmp_path / "journal.csv"
    td.paper(trial, PRICES[:650], journal=journal)
    pd.read_csv(journal).assign(note="mine").to_csv(journal, index=False)
    text = journal.read_text()
    paper = td.paper(trial, PRICES, journal=journal)
    assert journal.read_text().startswith(text)
    assert pd.read_csv(journal)["equity"].tolist() == pytest.approx(paper.trades["equity"].tolist())


@pytest.mark.parametrize(
    "style", [{"date_format": "%m/%d/%y"}, {"date_format": "%d.%m.%Y", "sep": ";", "decimal": ","}]
)
def test_a_journal_may_be_saved_by_a_spreadsheet(trial, tmp_path, style):
    journal = tmp_path / "journal.csv"
    td.paper(trial, PRICES[:650], journal=journal)
    edited = pd.read_csv(journal, parse_dates=["date"]).round({"price": 2, "equity": 2})
    edited.to_csv(journal, index=False, encoding="utf-8-sig", lineterminator="\r\n", **style)
    for _ in range(2):
        paper = td.paper(trial, PRICES, journal=journal)
    equity = pd.read_csv(journal, **style)["equity"]
    assert equity.tolist() == pytest.approx(paper.trades["equity"].tolist())


def test_a_full_disk_leaves_the_journal_as_it_was(trial, tmp_path, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    journal = tmp_path / "kept" / "journal.csv"
    td.paper(trial, PRICES[:650], journal=journal)
    text = journal.read_text()
    monkeypatch.setattr(os, "fsync", fail)
    for restart in False, True:
        with pytest.raises(td.InputError, match="No space"):
            td.paper(trial, PRICES, journal=journal, restart=restart)
    assert [path.read_text() for path in journal.parent.iterdir()] == [text]


def test_adjusting_the_prices_anew_changes_no_past_profit(trial):
    trader = dataclasses.replace(trial.trader, plan=dataclasses.replace(trial.plan, shares=100))
    before, after = td.paper(trader, PRICES[:650]), td.paper(trader, PRICES / 4)
    assert after.track.equity[:51] == pytest.approx(before.track.equity)
    assert (before.notes, "Each is 4 of today's" in after.notes[0]) == ((), True)
    unadjusted = PRICES.copy()
    unadjusted.iloc[660:] /= 4
    raw = td.paper(trader, unadjusted, splits="adjust")
    assert (raw.track.equity, raw.notes[1]) == (pytest.approx(after.track.equity), after.notes[0])


def test_it_keeps_to_the_column_that_it_was_trained_on(tmp_path):
    prices = PRICES.assign(Open=PRICES["close"].shift().bfill())
    td.trade(prices[:600], column=3, **OPTIONS).save(tmp_path / "saved")
    paper = td.paper(tmp_path / "saved", prices[["Open", "close"]])
    assert paper.track.close.tolist() == prices["Open"][599:].tolist()


def test_a_journal_belongs_to_one_trader(trial, tmp_path):
    journal, other = tmp_path / "journal.csv", synthetic("trending", 700, 111)
    holder = dataclasses.replace(trial.trader, rule=None)
    holder.save(tmp_path / "saved")
    for same in holder, tmp_path / "saved":
        td.paper(same, PRICES, journal=journal)
    with pytest.raises(td.InputError, match="same trader"):
        td.paper(dataclasses.replace(holder, prices=other[:600]), other, journal=journal)


def test_quiet_prices_of_another_symbol_are_refused(trial):
    quiet = dataclasses.replace(trial.trader, prices=PRICES[:600] ** 0.02)
    assert td.paper(quiet, PRICES**0.02).track.dates[-1] == PRICES.index[-1]
    with pytest.raises(td.InputError, match="moves differently"):
        td.paper(quiet, synthetic("trending", 700, 111) ** 0.02)


def test_an_old_crash_does_not_hide_a_new_one(trial):
    prices = PRICES.copy()
    prices.iloc[300:] *= 0.29
    prices.iloc[650:] *= 0.58
    (note,) = td.paper(dataclasses.replace(trial.trader, prices=prices[:600]), prices).notes
    assert f"{prices.index[650]:%Y-%m-%d}" in note


def test_prices_that_do_not_continue_are_refused(trial, write):
    with pytest.raises(td.InputError, match="reach back"):
        td.paper(trial, PRICES[610:])
    with pytest.raises(td.InputError, match="moves differently"):
        td.paper(trial, synthetic("trending", 700, 111))
    for restart in False, True:
        with pytest.raises(td.InputError, match="not a journal"):
            td.paper(trial, PRICES, journal=write("my,notes"), restart=restart)


def test_the_commands(command):
    PRICES[:600].assign(symbol="=<b>X").to_csv("old.csv")
    PRICES.to_csv("new.csv")
    arguments = "trade", "old.csv", "--passes", 3, "--bins", "2,3"
    result = command(*arguments, "--json", "--out", "out")
    trial = td.trade("old.csv", passes=3, bins=[2, 3])
    assert result["out_of_sample"]["sharpe"] == trial.out_of_sample.sharpe
    assert (result["verdict"], "in_sample" in result) == (trial.verdict, False)
    assert pd.read_csv("out/positions.csv")["position"].tolist() == trial.positions.tolist()
    assert set(pd.read_csv("out/policy.csv")["followed"]) == {trial.latest.is_followed}
    page = Path("out/report.html").read_text()
    assert ("&lt;b&gt;X" in page, "<b>" in page, page.count("<img")) == (True, False, 6)
    assert "--overwrite" in command(*arguments, "--out", "out", code=2).err
    costs = "--prices", "old.csv", "--borrow", 0.01, "--json", "--out", "again"
    command("backtest", "out/trades.csv", *costs)
    equity = td.read_prices("again/equity.csv", column="equity")["close"]
    assert equity.tolist() == pytest.approx(trial.equity["trader"][equity.index].tolist())
    assert "in_sample" in command(*arguments, "--train", ":2001-06", "--json")
    said = command(*arguments, "--train", ":2001-06").out
    assert said.index("Trader  ") < said.index("in sample") < said.index("600 prices from")

    first = command("paper", "out/saved.trader", "new.csv", "--json", "--out", "paper")
    assert first == command("paper", "out/saved.trader", "new.csv", "--json")
    assert len(pd.read_csv(first["journal"])) == first["paper"]["trades"] > 0
    assert "At the close of" in command("paper", "out/saved.trader", "new.csv").out


def test_bars_of_another_length_are_refused(trial):
    slower = td.trade(PRICES[:600:2], warm_up=100, **OPTIONS)
    for trader, prices in (slower, PRICES), (trial, PRICES[4::5]):
        with pytest.raises(td.InputError, match="bars of the length that it was trained on"):
            td.paper(trader, prices)
    assert len(td.paper(trial, PRICES.drop(PRICES.index[598])[597:]).track.dates) == 101


def test_a_backtest_of_its_orders_agrees_across_a_split():
    prices = PRICES[["close"]].copy()
    prices.iloc[450:] /= 4
    terms = {"splits": "adjust", "commission": 1, "impact": 0.001, "borrow": 0}
    trial = td.trade(prices, **terms, **OPTIONS)
    orders = trial.orders.assign(symbol="X")
    equity = td.backtest(orders, {"X": prices}, cash=trial.plan.cash, **terms).equity
    assert equity.index[0] < prices.index[450] < equity.index[-1]
    assert equity.tolist() == pytest.approx(trial.equity["trader"][equity.index].tolist())
    assert orders["price"].tolist() == pytest.approx(prices["close"][orders["date"]].tolist())
