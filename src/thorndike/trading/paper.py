"""Paper trading: a saved trader meets later prices, and keeps a journal. No broker is involved."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from thorndike.errors import InputError
from thorndike.files.atomic import PathLike, write_text
from thorndike.files.cells import read_text, split_text
from thorndike.trading.account import FLAT, LONG
from thorndike.trading.history import History
from thorndike.trading.indicators import own_column
from thorndike.trading.periods import bars_per_year, instants, stamp
from thorndike.trading.rule import signals_of
from thorndike.trading.track import Track
from thorndike.trading.trader import Trader

_SAME_RETURN = 0.002  # Vendors round, and adjust for dividends, a little differently.


@dataclass(frozen=True, eq=False)
class Paper:
    """An account that opened at the last close that the trader had seen."""

    trader: Trader
    track: Track
    holding: Track
    bars_per_year: float
    notes: tuple[str, ...] = ()

    @property
    def position(self) -> int:
        """What it holds at the last close."""
        return int(self.track.positions[-1])

    @property
    def signal(self) -> int:
        """What it wants, having seen that close."""
        return int(self.track.signals[-1])

    @property
    def trades(self) -> pd.DataFrame:
        return pd.DataFrame(self.track.trades())

    def record(self) -> dict[str, Any]:
        return {
            "date": stamp(self.track.dates[-1]),
            "position": self.position,
            "signal": self.signal,
            "shares": self.track.shares[-1],
            "since": stamp(self.track.dates[0]),
            "paper": asdict(self.track.performance(self.bars_per_year)),
            "benchmark": asdict(self.holding.performance(self.bars_per_year)),
            "verdict": self.trader.verdict,
        }


def trade_on_paper(trader: Trader, prices: pd.DataFrame) -> Paper:
    history, plan = History(_continued(trader, prices), trader.indicators), trader.plan
    bars = range(len(trader.prices) - 1, len(history))
    track = Track(history, plan, bars, signals_of(trader.rule, history.readings, bars, FLAT))
    holding = Track(history, plan, bars, np.full(len(bars), LONG, np.int8))
    return Paper(trader, track, holding, plan.bars_per_year or bars_per_year(history.dates))


def _continued(trader: Trader, prices: pd.DataFrame) -> pd.DataFrame:
    """The trader's prices in the file's unit, which each new adjustment changes, then the new."""
    source, seen = prices.attrs.get("source", "The prices"), trader.prices
    _, old, new = np.intersect1d(instants(seen.index), instants(prices.index), return_indices=True)
    if len(old) < 2 or old[-1] != len(seen) - 1:
        raise InputError(
            f"{source} must reach back past {stamp(seen.index[-1])}, the last date that the trader "
            f"saw, and include it. It runs from {stamp(prices.index[0])} to "
            f"{stamp(prices.index[-1])}."
        )
    scales = prices["close"].to_numpy()[new] / seen["close"].to_numpy()[old]
    usual_move = np.abs(np.diff(np.log(seen["close"].to_numpy()[old]))).mean()
    if np.mean(np.abs(np.diff(np.log(scales))) > min(_SAME_RETURN, usual_move / 2 + 1e-9)) > 0.2:
        raise InputError(
            f"{source} moves differently from the prices that the trader saw on the same dates. "
            "Check the file, --symbol and --column."
        )
    columns = {"close": np.append(seen["close"] * scales[-1], prices["close"].iloc[new[-1] + 1 :])}
    for name in trader.own_columns:
        if not (column := own_column(prices, name)):
            raise InputError(f"{source} lacks the column {name!r}, which the trader uses. Add it.")
        columns[name] = np.append(seen[name], prices[column].iloc[new[-1] + 1 :])
    dates = pd.DatetimeIndex(np.append(instants(seen.index), instants(prices.index)[new[-1] + 1 :]))
    return pd.DataFrame(columns, dates.tz_localize(prices.index.tz))


def update_journal(path: PathLike, paper: Paper, restart: bool) -> None:
    """Add the trades that the journal lacks. What it holds, with any notes, stays as written."""
    trades = paper.trades.assign(trader=paper.trader.mark)
    is_kept = Path(path).exists() and not restart
    text = read_text(path) if is_kept else ",".join(trades) + "\n"
    cells = split_text(text, str(path))
    if cells.text[:1, : trades.shape[1]].tolist() != [list(trades)]:
        raise InputError(f"{path} is not a journal. Choose another --journal, or add --restart.")
    written = pd.DataFrame(cells.text[1:, : trades.shape[1]], columns=trades.columns)
    _require_same_trades(path, written, trades)
    if not is_kept or len(trades) > len(written):
        new = trades[len(written) :]
        lines = new.to_csv(sep=cells.separator, header=False, index=False, lineterminator="\n")
        write_text(path, text.removesuffix("\n") + "\n" + lines)


def _require_same_trades(path: PathLike, written: pd.DataFrame, trades: pd.DataFrame) -> None:
    """Prices are left out, since each new adjustment changes them."""
    names = ["date", "position", "trader"]
    made = trades[names].astype(str).to_numpy().tolist()
    for number, row in enumerate(written[names].to_numpy().tolist()):
        if [row] != made[number : number + 1]:
            raise InputError(
                f"{path} has a trade on {row[0]:.30} that this trader did not make on these "
                "prices. Use the same trader and a file at least as long as before, choose "
                "another --journal, or add --restart to start it anew."
            )
