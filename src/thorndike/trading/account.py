"""An account in one instrument: it turns positions into orders on the ledger."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.compile import kernel
from thorndike.engine.parts import part
from thorndike.engine.tree import borrow
from thorndike.trading.ledger import Ledger

SHORT, FLAT, LONG = -1, 0, 1
POSITION_NAMES = {SHORT: "short", FLAT: "flat", LONG: "long"}
DRIFT = 0.1
"""A share of equity is resized when it is this far off. Else a short would grow as it loses."""

MOST_INVESTED = 1e100
"""An edge that compounds over a million bars would overflow a float."""

STATEMENT = np.dtype([(name, "f8") for name in ("shares", "costs", "equity", "gain")])
"""A bar, after its fill. The costs are those so far, and the gain is up to the next bar."""


@part
class Account(NamedTuple):
    ledger: Ledger
    prices: np.ndarray
    years: np.ndarray  # From each bar to the next.
    stake: float  # The cash at the start.
    fixed_shares: float  # 0 sizes positions by equity.
    exposure: float
    whole_shares: bool

    def open(self) -> None:
        self.ledger.open(self.stake)

    def equity(self, bar: int) -> float:
        return self.ledger.cash() + self.ledger.worth(0, self.prices[uint64(bar)])

    def hold(self, bar: int, position: int) -> float:
        """Take `position` at this bar's close and keep it to the next. Returns the gain."""
        before = self.equity(bar)
        self.take(bar, position)
        return self.keep(bar, before)

    def take(self, bar: int, position: int) -> None:
        order = self._wanted_shares(bar, position) - self.ledger.shares[0]
        self.ledger.fill(0, order, self.prices[uint64(bar)])

    def keep(self, bar: int, before: float) -> float:
        """The change in equity from `before` to the next bar, over the money that sizes it."""
        shorted = max(-self.ledger.worth(0, self.prices[uint64(bar)]), 0.0)
        self.ledger.carry(shorted, self.years[uint64(bar)])
        base = self.stake if self.fixed_shares or before <= 0.0 else min(before, MOST_INVESTED)
        return (self.equity(bar + 1) - before) / base

    def _wanted_shares(self, bar: int, position: int) -> float:
        if self.fixed_shares:
            return position * self.fixed_shares
        ledger, price = self.ledger, self.prices[uint64(bar)]
        equity = min(self.equity(bar), MOST_INVESTED)
        share, worth = position * self.exposure, ledger.worth(0, price)
        gap = share * equity - worth
        if abs(gap) <= DRIFT * abs(share) * equity:
            return float(ledger.shares[0])
        # Solves: shares * price = share * (equity - the cost of getting there).
        slip = np.copysign(ledger.impact, gap)
        funds = max(equity - ledger.commission + slip * worth, 0.0)
        shares = share * funds / (price * (1.0 + share * slip))
        return float(np.trunc(shares) if self.whole_shares else shares)


def settle(account: Account, first: int, positions: np.ndarray) -> np.ndarray:
    """The statement of a new account that takes `positions` at the bars from `first`."""
    if not 0 <= first <= len(account.prices) - len(positions):
        raise IndexError("There are more positions than prices.")
    statement = np.zeros(len(positions), STATEMENT)
    _settle(account, int(first), positions.astype(np.int8), statement)
    return statement


@kernel
def _settle(owned: Account, first: int, positions: np.ndarray, statement: np.ndarray) -> None:
    account = borrow(owned)
    account.open()
    for offset in range(len(positions)):
        bar, line = first + offset, statement[offset]
        before = account.equity(bar)
        account.take(bar, np.int64(positions[offset]))  # type: ignore[arg-type]
        line["shares"], line["costs"] = account.ledger.shares[0], account.ledger.costs()
        line["equity"] = account.equity(bar)
        if offset + 1 < len(positions):
            line["gain"] = account.keep(bar, before)
