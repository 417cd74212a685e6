"""The options of a trader."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from thorndike.engine.memory import frozen
from thorndike.engine.settings import flag, number, one_of, option, optional, whole
from thorndike.errors import InputError
from thorndike.trading.account import FLAT, SHORT, Account
from thorndike.trading.indicators import names_in
from thorndike.trading.ledger import Terms

FIRST_LESSON = 50
"""The fewest bars that a learner trains on, or is validated on, at a time."""

INDICATORS = (
    *("average:20", "average:60", "average:250", "bollinger:20", "rsi:14", "macd:26"),
    *("momentum:1", "momentum:5", "momentum:20", "volatility:20"),
    *("bollinger:20+momentum:5", "rsi:14+macd:26", "average:60+volatility:20"),
)


def _several(name: str, value: Any) -> list[Any]:
    values = value.split(",") if isinstance(value, str) else np.ravel(np.array(value, object))
    if not len(values):
        raise InputError(f"{name} is empty. Give at least one.")
    return list(dict.fromkeys(values))


def _names(name: str, value: Any) -> tuple[str, ...]:
    return tuple(str(entry).strip() for entry in _several(name, value))


def _bins(name: str, value: Any) -> tuple[int, ...]:
    return tuple(whole(2, 100)(name, entry) for entry in _several(name, value))


@dataclass(frozen=True, kw_only=True)
class Plan(Terms):
    """How the trader trades, and what it may choose from."""

    shares: float | None = option(
        None, "Hold this many shares, whatever the equity.", optional(number(0, 1e15, above=True))
    )
    exposure: float = option(1.0, "The share of equity to hold.", number(0, 1, above=True))
    whole_shares: bool = option(False, "Trade no fractions of a share.", flag)
    long_only: bool = option(False, "Never go short.", flag)
    fill: str = option("next-bar", "When a signal is filled.", one_of("next-bar", "same-close"))
    indicators: tuple[str, ...] = option(INDICATORS, "States to choose from. + joins.", _names)
    bins: tuple[int, ...] = option((2, 5), "Bins for each indicator, to choose from.", _bins)
    seeds: int = option(5, "How many learners vote.", whole(1, 1000))
    passes: int = option(20, "How often each learner goes over each bar.", whole(1, 10_000))
    warm_up: int = option(250, "Bars before the first position.", whole(2 * FIRST_LESSON))
    guard: bool = option(True, "Leave buy-and-hold only where validation supports it.", flag)
    tries: int = option(1, "How many runs you have tried, to deflate Sharpe by.", whole(1, 10**9))
    bars_per_year: float | None = option(
        None, "None: judged from the dates.", optional(number(0, 1e12, above=True))
    )
    seed: int = option(0, "The same seed gives the same result.", whole())

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.shares and self.exposure != 1:
            raise InputError("Give shares or exposure, not both.")

    @property
    def candidates(self) -> list[tuple[tuple[str, ...], int]]:
        """Each state's indicators, with each number of bins."""
        return [(names_in(state), bins) for state in self.indicators for bins in self.bins]

    @property
    def delay(self) -> int:
        """Bars from a signal to its fill."""
        return int(self.fill == "next-bar")

    @property
    def lowest(self) -> int:
        return FLAT if self.long_only else SHORT

    def account(self, prices: np.ndarray, years: np.ndarray, cost_scale: float = 1.0) -> Account:
        ledger, sizing = self.ledger(1, cost_scale), (self.shares or 0.0, self.exposure)
        return Account(ledger, frozen(prices), frozen(years), self.cash, *sizing, self.whole_shares)

    def filled(self, signals: np.ndarray) -> np.ndarray:
        """The position held from each bar's close."""
        return np.concatenate([np.full(self.delay, FLAT, np.int8), signals])[: len(signals)]
