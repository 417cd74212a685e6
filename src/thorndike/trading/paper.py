"""Paper trading: a saved trader meets later prices. No broker is involved."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from thorndike.errors import InputError
from thorndike.trading import splits
from thorndike.trading.account import FLAT, LONG, POSITION_NAMES
from thorndike.trading.history import History
from thorndike.trading.indicators import own_column
from thorndike.trading.periods import bars_per_year, instants, stamp
from thorndike.trading.prices import described
from thorndike.trading.rule import signals_of
from thorndike.trading.track import Track
from thorndike.trading.trader import Trader

_SAME_RETURN = 0.002  # Vendors round, and adjust for dividends, a little differently.
_MOST_BARS_FOR_A_SHARED_ONE = 1.5  # Vendors also differ on holidays and weekends.


@dataclass(frozen=True, eq=False, repr=False)
class Paper:
    """An account that opened at the last close that the trader had seen."""

    name: str
    trader: Trader
    track: Track
    holding: Track
    bars_per_year: float
    reading: str
    notes: tuple[str, ...]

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

    def __repr__(self) -> str:
        date, equity = stamp(self.track.dates[-1]), self.track.equity[-1]
        return (
            f"<Paper trading {self.name}: {POSITION_NAMES[self.position]} on {date}, "
            f"wanting {POSITION_NAMES[self.signal]}, with {equity:,.2f}>"
        )


def trade_on_paper(trader: Trader, prices: pd.DataFrame, split_choice: Any) -> Paper:
    """Prices keep the trader's unit, so that adjusting the file anew changes no past profit."""
    is_new = instants(prices.index) > instants(trader.prices.index)[-1]
    found = splits.settled_splits(prices, split_choice, is_new)
    unsplit = splits.rescaled(prices, splits.shares_per_first_share(len(prices), found))
    later = splits.rescaled(unsplit, _unit(trader, unsplit))[is_new]
    history, plan = History(_continued(trader, later), trader.indicators), trader.plan
    notes = splits.split_notes(unsplit["close"], found, is_new)
    notes += splits.unit_notes(later["close"].to_numpy() / prices["close"].to_numpy()[is_new])
    bars = range(len(trader.prices) - 1, len(history))
    return Paper(
        prices.attrs["symbol"] or prices.attrs["source"],
        trader,
        Track(history, plan, bars, signals_of(trader.rule, history.readings, bars, FLAT)),
        Track(history, plan, bars, np.full(len(bars), LONG, np.int8)),
        plan.bars_per_year or bars_per_year(history.dates),
        described(prices),
        tuple(notes),
    )


def _unit(trader: Trader, prices: pd.DataFrame) -> float:
    """What makes `prices` meet the trader's last one, if they are those of the same thing."""
    source, seen = prices.attrs["source"], trader.prices
    _, old, new = np.intersect1d(instants(seen.index), instants(prices.index), return_indices=True)
    if len(old) < 2 or old[-1] != len(seen) - 1:
        raise InputError(
            f"{source} must reach back past {stamp(seen.index[-1])}, the last date that the trader "
            f"saw, and include it. It runs from {stamp(prices.index[0])} to "
            f"{stamp(prices.index[-1])}."
        )
    if max(np.ptp(old), np.ptp(new)) > _MOST_BARS_FOR_A_SHARED_ONE * len(old):
        raise InputError(
            f"{source} has {np.ptp(new) + 1:,} bars where the trader saw {np.ptp(old) + 1:,}. "
            "Give bars of the length that it was trained on."
        )
    scales = prices["close"].to_numpy()[new] / seen["close"].to_numpy()[old]
    usual_move = np.abs(np.diff(np.log(seen["close"].to_numpy()[old]))).mean()
    if np.mean(np.abs(np.diff(np.log(scales))) > min(_SAME_RETURN, usual_move / 2 + 1e-9)) > 0.2:
        raise InputError(
            f"{source} moves differently from the prices that the trader saw on the same dates. "
            "Check the file, --symbol and --column."
        )
    return float(1 / scales[-1])


def _continued(trader: Trader, later: pd.DataFrame) -> pd.DataFrame:
    seen, columns = trader.prices, {}
    for name in "close", *trader.own_columns:
        if not (column := own_column(later, name)):
            raise InputError(
                f"{later.attrs['source']} lacks the column {name!r}, which the trader uses. Add it."
            )
        columns[name] = np.append(seen[name], later[column])
    dates = pd.DatetimeIndex(np.append(instants(seen.index), instants(later.index)))
    return pd.DataFrame(columns, dates.tz_localize(later.index.tz))
