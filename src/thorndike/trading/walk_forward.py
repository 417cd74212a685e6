"""Walking forward: each rule is trained and chosen on the past, and then trades the next window."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from thorndike.agents.q_learning import QLearning
from thorndike.engine.cores import CORES
from thorndike.engine.memory import require_room
from thorndike.trading.account import FLAT
from thorndike.trading.bins import Readings
from thorndike.trading.candidate import Candidate, window_gains
from thorndike.trading.history import History
from thorndike.trading.market import MOST_CELLS
from thorndike.trading.plan import FIRST_LESSON, Plan
from thorndike.trading.rule import Rule, signals_of

SUPPORT = 2.0
"""The score at which validation supports leaving buy-and-hold."""

_GROWTH = 10  # A window is a tenth of the history before it, which keeps the work linear.
_THREADED_WINDOW = 1000  # In shorter ones Python, not compiled code, takes the time.


@dataclass(frozen=True)
class Choice:
    """What was decided at the close of `bar`."""

    bar: int
    best: Rule
    score: float
    is_followed: bool

    @property
    def rule(self) -> Rule | None:
        return self.best if self.is_followed else None


def turning_points(bars: range, warm_up: int) -> Iterator[int]:
    """The bars at which to train, the last bar included.

    Where the others lie never depends on it.
    """
    seen = 0
    while seen < len(bars):
        window = max(FIRST_LESSON, seen // _GROWTH)
        seen = warm_up if seen < warm_up < seen + window + FIRST_LESSON else seen + window
        yield bars[min(seen, len(bars)) - 1]


def is_turning_point(bars: range, warm_up: int) -> bool:
    """Whether the last of `bars` would be one even if more followed."""
    return bars[-1] in turning_points(range(bars.start, bars.stop + 1), warm_up)


def walk_forward(
    history: History,
    plan: Plan,
    agent: QLearning,
    bars: range,
    progress: Callable[[float], None] | None = None,
) -> list[Choice]:
    """A choice at each turning point of `bars`."""
    states = plan.candidates
    tables = sum(min(bins ** len(names), MOST_CELLS) for names, bins in states) * plan.seeds
    require_room(250 * tables + 20 * len(history) * len(states), "The candidates")
    candidates = [Candidate(history, plan, agent, *state) for state in states]
    choices: list[Choice] = []

    def advance(candidate: Candidate) -> None:
        if choices:
            candidate.validate(window, holding)
        candidate.learn(bars.start, window)

    with ThreadPoolExecutor(CORES) as threads:
        for first, last in pairwise([bars.start, *turning_points(bars, plan.warm_up)]):
            window = range(first, last + 1)
            holding = window_gains(None, history, plan, window)
            list((threads.map if len(window) > _THREADED_WINDOW else map)(advance, candidates))
            choices.append(_choose(candidates, last, plan.guard))
            if progress:
                progress((last + 1 - bars.start) / len(bars))
    return choices


def _choose(candidates: Sequence[Candidate], bar: int, guard: bool) -> Choice:
    scored = [(candidate.score, candidate) for candidate in candidates]
    supported = [pair for pair in scored if pair[0] >= SUPPORT and pair[1].is_current]
    score, best = max(supported or scored, key=lambda pair: pair[0])
    assert best.rule
    return Choice(bar, best.rule, score, bool(supported) or not guard)


def signals_over(
    choices: Sequence[Choice], readings: Readings, bars: range, seed: int | None = None
) -> np.ndarray:
    """The signals on `bars` by the latest choice at each: the vote's, or one seed's alone."""
    starts = [bars.start, *(choice.bar for choice in choices[1:]), bars.stop]
    pieces, held = [], FLAT
    for choice, (start, stop) in zip(choices, pairwise(starts), strict=True):
        rule = choice.rule.of_seed(seed) if choice.rule and seed is not None else choice.rule
        pieces.append(signals_of(rule, readings, range(start, stop), held))
        held = pieces[-1][-1]
    return np.concatenate(pieces)
