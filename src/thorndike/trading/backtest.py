"""Orders in many symbols, put through the ledger."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from thorndike.engine.compile import kernel
from thorndike.engine.memory import zeros
from thorndike.engine.tree import borrow
from thorndike.errors import InputError
from thorndike.trading.ledger import Ledger, Terms
from thorndike.trading.orders import Orders
from thorndike.trading.performance import Performance, performance, returns_of
from thorndike.trading.periods import bars_per_year, instants, stamp, years_to_next
from thorndike.trading.prices import described
from thorndike.trading.splits import settled_splits, shares_per_first_share, split_notes

_FILL = np.dtype([("bar", "i8"), ("symbol", "i8"), ("shares", "f8")])
_FEW_DAYS = 10  # They do not show how many bars make a year.
_LONGEST_CLOSURE = np.timedelta64(7, "D")


@dataclass(frozen=True, eq=False, repr=False)
class Backtest:
    """From the first order's bar to the last's."""

    name: str
    terms: Terms
    equity: pd.Series
    cash: pd.Series
    performance: Performance
    bars_per_year: float
    holdings: dict[str, float]
    """Shares at the end."""
    readings: dict[str, str]
    notes: Sequence[str]

    @property
    def days(self) -> int:
        return len(self.equity)

    @property
    def final_value(self) -> float:
        return self.performance.final_value

    @property
    def sharpe(self) -> float:
        return self.performance.sharpe

    @property
    def mean_daily_return(self) -> float:
        returns = returns_of(self.equity.to_numpy(), self.terms.cash)
        return float(returns.mean()) if len(returns) else 0.0

    def record(self) -> dict[str, Any]:
        names = "days", "mean_daily_return", "bars_per_year", "holdings"
        return {name: getattr(self, name) for name in names} | asdict(self.performance)

    def __repr__(self) -> str:
        return f"<Backtest of {self.name}: {self.final_value:,.2f} after {self.days:,} bars>"


def run_backtest(
    orders: Orders, prices: Sequence[pd.DataFrame], terms: Terms, splits: Any, year: float | None
) -> Backtest:
    """`prices` go with `orders.symbols`. Each order is filled at the close of its own bar."""
    own_bars, times, notes = _fill_times(orders, prices)
    every = pd.DatetimeIndex(np.unique(np.concatenate([instants(frame.index) for frame in prices])))
    dates = every[(every >= times.min()) & (every <= times.max())].rename("date")
    fills = np.zeros(len(times), _FILL)
    fills["bar"], fills["symbol"] = instants(dates).searchsorted(times), orders.symbol_of
    closes, last_factors = zeros((len(dates), len(prices))), []
    for symbol, (name, frame) in enumerate(zip(orders.symbols, prices, strict=True)):
        notes += frame.attrs.get("notes", [])
        own = orders.symbol_of == symbol
        bought = np.bincount(own_bars[own] + 1, orders.shares[own], len(frame) + 1)[:-1]
        is_held = (np.abs(bought.cumsum()) > 1e-9) & (instants(frame.index) <= times.max())
        found = settled_splits(frame, splits, is_held)
        factors = shares_per_first_share(len(frame), found)
        latest = np.maximum(instants(frame.index).searchsorted(instants(dates), "right") - 1, 0)
        close = frame["close"] * factors
        closes[:, symbol] = close.to_numpy()[latest]
        fills["shares"][own] = orders.shares[own] / factors[own_bars[own]]
        last_factors.append(factors[latest[-1]])
        inside = {bar - latest[0]: ratio for bar, ratio in found.items() if bar in latest}
        notes += [
            f"{name}: {n}" for n in split_notes(close.iloc[latest[0] : latest[-1] + 1], inside)
        ]
        if (
            instants(dates)[-1] - instants(frame.index)[-1] > _LONGEST_CLOSURE
            and orders.shares[own].sum()
        ):
            notes.append(f"{name} is valued at its last price, of {stamp(frame.index[-1])}.")

    fills = fills[np.argsort(fills["bar"], kind="stable")]
    ledger, books = terms.ledger(len(prices)), np.zeros((3, len(dates)))
    _keep_books(ledger, closes, years_to_next(dates), fills, books)
    equity, cash, shorted = books
    notes += _borrowing_notes(terms, cash, shorted)
    year = year or bars_per_year(dates if dates.normalize().nunique() > _FEW_DAYS else every)
    traded = fills["shares"] * closes[fills["bar"], fills["symbol"]]
    dates = dates.tz_localize(prices[0].index.tz)
    return Backtest(
        orders.table.source,
        terms,
        pd.Series(equity, dates, name="equity"),
        pd.Series(cash, dates, name="cash"),
        performance(equity, terms.cash, traded, ledger.costs(), year),
        year,
        dict(zip(orders.symbols, (ledger.shares * last_factors).tolist(), strict=True)),
        dict(zip(orders.symbols, map(described, prices), strict=True)),
        notes,
    )


def _fill_times(
    orders: Orders, prices: Sequence[pd.DataFrame]
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Each order's bar among its symbol's, and that bar's time. A closed market delays it."""
    bars, times, late = np.zeros(len(orders.times), int), orders.times.copy(), []
    for symbol, frame in enumerate(prices):
        rows, dates = np.flatnonzero(orders.symbol_of == symbol), frame.index
        placed = orders.times[rows]
        if dates.is_normalized:
            placed = placed.astype("M8[D]").astype(placed.dtype)
        elif dates.tz and orders.offsets is not None:
            placed = placed - orders.offsets[rows]
        elif dates.tz or orders.offsets is not None:
            lacking = "orders" if dates.tz else f"prices of {orders.symbols[symbol]}"
            raise InputError(
                f"{orders.table.source}: orders and prices may be on different clocks, as only the "
                f"{lacking} have no time zone. Add their offset, as in 14:30-05:00 or 19:30Z."
            )
        for row in rows[
            (placed > instants(dates)[-1]) | (placed < instants(dates)[0] - _LONGEST_CLOSURE)
        ]:
            raise InputError(
                f"{orders.table.place(row)}: {orders.symbols[symbol]} has prices only from "
                f"{stamp(dates[0])} to {stamp(dates[-1])}. Get more, or remove the order."
            )
        bars[rows] = instants(dates).searchsorted(placed)
        times[rows] = instants(dates)[bars[rows]]
        late += orders.table.lines[rows[times[rows] > placed]].tolist()
    listed = ", ".join(map(str, sorted(late)[:10])) + ", ..." * (len(late) > 10)
    note = f"Orders at times without a price were filled at the next close. Their lines: {listed}."
    return bars, times, [note] * bool(late)


def _borrowing_notes(terms: Terms, cash: np.ndarray, shorted: np.ndarray) -> list[str]:
    most = float((shorted + np.maximum(-cash, 0)).max())
    note = (
        f"Up to {most:,.0f} in shares and cash was borrowed for free. --borrow sets a yearly rate."
    )
    return [note] * (most > 0 and not terms.borrow)


@kernel
def _keep_books(
    owned: Ledger, closes: np.ndarray, years: np.ndarray, fills: np.ndarray, books: np.ndarray
) -> None:
    """Write each bar's equity, cash and value sold short into the rows of `books`."""
    ledger, done = borrow(owned), 0
    for bar in range(len(closes)):
        while done < len(fills) and fills[done]["bar"] == bar:
            symbol = fills[done]["symbol"]
            ledger.fill(symbol, fills[done]["shares"], closes[bar, symbol])
            done += 1
        invested = shorted = 0.0
        for symbol in range(closes.shape[1]):
            worth = ledger.worth(symbol, closes[bar, symbol])
            invested, shorted = invested + worth, shorted + max(-worth, 0.0)
        books[0, bar], books[1, bar], books[2, bar] = (
            ledger.cash() + invested,
            ledger.cash(),
            shorted,
        )
        ledger.carry(shorted, years[bar])
