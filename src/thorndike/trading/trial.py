"""A trader on trial: trained on the past, and judged on what came after."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from thorndike.agents.q_learning import QLearning
from thorndike.files.atomic import PathLike
from thorndike.trading.account import LONG
from thorndike.trading.evidence import LEVEL, deflated_sharpe_of, shift_p_value
from thorndike.trading.history import History
from thorndike.trading.performance import Performance, returns_of
from thorndike.trading.periods import bars_per_year, stamp
from thorndike.trading.plan import Plan
from thorndike.trading.track import Track
from thorndike.trading.trader import Trader
from thorndike.trading.walk_forward import Choice, signals_over

COST_SCALES = (0.0, 0.5, 1.0, 2.0, 4.0)


@dataclass(frozen=True, eq=False, repr=False)
class Trial:
    """What `trade` returns. Every figure but `in_sample` comes from unseen bars."""

    name: str
    history: History
    plan: Plan
    agent: QLearning
    bars: range
    training_bars: range | None
    """Only a fixed split has them."""
    choices: Sequence[Choice]
    """Those that were traded on."""
    latest: Choice
    notes: Sequence[str]

    @cached_property
    def bars_per_year(self) -> float:
        return self.plan.bars_per_year or bars_per_year(self.history.dates)

    @cached_property
    def track(self) -> Track:
        return self._following(self.bars)

    @cached_property
    def holding(self) -> Track:
        return self._holding(self.bars)

    @cached_property
    def out_of_sample(self) -> Performance:
        return self.track.performance(self.bars_per_year)

    @cached_property
    def benchmark(self) -> Performance:
        """Buy-and-hold on the same bars, with the same size, fills and costs."""
        return self.holding.performance(self.bars_per_year)

    @cached_property
    def in_sample(self) -> Performance | None:
        bars = self.training_bars
        return self._following(bars).performance(self.bars_per_year) if bars else None

    @cached_property
    def in_sample_benchmark(self) -> Performance | None:
        bars = self.training_bars
        return self._holding(bars).performance(self.bars_per_year) if bars else None

    @cached_property
    def p_value(self) -> float:
        close, start = self.track.close, self.plan.delay  # Before the first fill nothing is chosen.
        return shift_p_value(self.track.positions[start:-1], (close[1:] / close[:-1] - 1)[start:])

    @property
    def beats_holding(self) -> bool:
        return self.out_of_sample.total_return > self.benchmark.total_return

    @property
    def verdict(self) -> str:
        return "edge" if self.p_value < LEVEL and self.beats_holding else "no-evidence"

    @cached_property
    def deflated_sharpe(self) -> float:
        returns = returns_of(self.track.equity, self.plan.cash)
        return deflated_sharpe_of(returns, len(self.plan.candidates) * self.plan.tries)

    @cached_property
    def by_seed(self) -> list[Performance]:
        """How each voter would have done alone."""
        tracks = (self._following(self.bars, seed) for seed in range(self.plan.seeds))
        return [track.performance(self.bars_per_year) for track in tracks]

    @cached_property
    def by_cost(self) -> dict[float, tuple[Performance, Performance]]:
        """The same signals, and holding, with all costs multiplied."""

        def at(scale: float, track: Track) -> Performance:
            scaled = Track(self.history, self.plan, self.bars, track.signals, scale)
            return scaled.performance(self.bars_per_year)

        return {scale: (at(scale, self.track), at(scale, self.holding)) for scale in COST_SCALES}

    @property
    def positions(self) -> pd.Series:
        """What is held from each unseen bar's close: -1, 0 or 1."""
        return pd.Series(self.track.positions, self.track.dates, name="position")

    @property
    def orders(self) -> pd.DataFrame:
        """Its trades as `backtest` takes them: in the shares of their own day."""
        orders = pd.DataFrame(self.track.trades())
        dates = self.track.dates[self.track.orders != 0]
        for date, ratio in self.history.prices.attrs.get("splits", {}).items():
            orders.loc[dates >= date, ["shares", "price"]] *= np.array([ratio, 1 / ratio])
        return orders.assign(symbol=self.trader.symbol or Path(self.name).stem)

    @property
    def equity(self) -> pd.DataFrame:
        curves = {"trader": self.track.equity, "benchmark": self.holding.equity}
        return pd.DataFrame(curves, self.track.dates)

    @property
    def trader(self) -> Trader:
        """The latest rule, ready for prices that come after those that it was judged on."""
        prices = self.history.prices.iloc[: self.bars.stop]
        return Trader(self.plan, self.latest.rule, prices, self.verdict)

    def save(self, path: PathLike) -> None:
        self.trader.save(path)

    def record(self) -> dict[str, Any]:
        parts = "out_of_sample", "benchmark", "in_sample", "in_sample_benchmark"
        return {
            "verdict": self.verdict,
            "p_value": self.p_value,
            **{part: asdict(value) for part in parts if (value := getattr(self, part))},
            "deflated_sharpe": self.deflated_sharpe,
            "first_date": stamp(self.track.dates[0]),
            "last_date": stamp(self.track.dates[-1]),
            "bars": len(self.bars),
            "bars_per_year": self.bars_per_year,
            "rule": str(self.latest.best.bins) if self.latest.rule else "buy and hold",
            "sharpe_by_seed": [alone.sharpe for alone in self.by_seed],
            "sharpe_by_cost": {scale: pair[0].sharpe for scale, pair in self.by_cost.items()},
            "prices": self.history.prices.attrs,
        }

    def _following(self, bars: range, seed: int | None = None) -> Track:
        signals = signals_over(self.choices, self.history.readings, bars, seed)
        return Track(self.history, self.plan, bars, signals)

    def _holding(self, bars: range) -> Track:
        return Track(self.history, self.plan, bars, np.full(len(bars), LONG, np.int8))

    def __repr__(self) -> str:
        return (
            f"<Trial on {self.name}: {self.verdict}, Sharpe {self.out_of_sample.sharpe:.2f} "
            f"against {self.benchmark.sharpe:.2f} for holding, p = {self.p_value:.2g}>"
        )
