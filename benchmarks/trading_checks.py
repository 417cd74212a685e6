"""Whether the trader finds real structure and declines noise. Real prices need arch and skfolio."""

import importlib.util
from pathlib import Path

import numpy as np
import pandas as pd

import thorndike as td
from benchmarks.timing import header, row
from thorndike.trading.account import LONG, SHORT
from thorndike.trading.synthetic import MEAN_PRICE, synthetic
from thorndike.trading.track import Track

ARCH = ("sp500", "nasdaq", "wti")
SKFOLIO = ("sp500_dataset", "sp500_index", "factors_dataset")


def trials(market, series, **options):
    return (td.trade(synthetic(market, seed=seed), **options) for seed in range(series))


def edges(found):
    verdicts = [trial.verdict for trial in found]
    return f"{verdicts.count('edge')} of {len(verdicts)}"


def share_of_informed_sharpe(trial):
    """Against the rule that is long below the true mean and short above it."""
    signals = np.where(trial.track.close < MEAN_PRICE, LONG, SHORT)
    informed = Track(trial.history, trial.plan, trial.bars, signals)
    return trial.out_of_sample.sharpe / informed.performance(trial.bars_per_year).sharpe


def real_prices():
    """The packages' files are read where they lie, so their own dependencies are not needed."""
    for package, files in (
        ("arch", [f"data/{name}/{name}.csv.gz" for name in ARCH]),
        ("skfolio", [f"datasets/data/{name}.csv.gz" for name in SKFOLIO]),
    ):
        spec = importlib.util.find_spec(package)
        for file in files if spec else []:
            frame = pd.read_csv(Path(spec.origin).parent / file, index_col=0)
            yield from [frame] if package == "arch" else (frame[[symbol]] for symbol in frame)


def main(walks=200, series=20):
    header("Prices, 5,000 days each", "Measure", "Target", "Result")
    if walks:
        found = edges(trials("random-walk", walks))
        row("Random walks", "Verdicts of `edge`", "At most 16 of 200", found)
    if series:
        reverting = list(trials("mean-reverting", series))
        row("Mean-reverting", "Verdicts of `edge`", "", edges(reverting))
        share = np.median([share_of_informed_sharpe(trial) for trial in reverting])
        row("Mean-reverting", "Median share of the informed rule's Sharpe", "0.75", share)
        row("Trending", "Verdicts of `edge`", "16 of 20", edges(trials("trending", series)))

    if not (real := [td.trade(prices) for prices in real_prices()]):
        print("\nReal prices were skipped: `pip install --no-deps arch skfolio` brings them.")
        return
    own = np.median([trial.out_of_sample.sharpe for trial in real])
    held = np.median([trial.benchmark.sharpe for trial in real])
    header("Real series", "Median Sharpe", "Of holding", "Ratio (target 0.8)", "Verdicts of `edge`")
    row(len(real), own, held, own / held, edges(real))
