"""Running a trial: which bars train, and which judge."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from thorndike.agents.q_learning import QLearning
from thorndike.errors import InputError
from thorndike.trading.history import History
from thorndike.trading.periods import bars_in, stamp
from thorndike.trading.plan import FIRST_LESSON, Plan
from thorndike.trading.trial import Trial
from thorndike.trading.walk_forward import is_turning_point, walk_forward

FEWEST_TEST_BARS = 20


def run_trial(
    name: str,
    history: History,
    plan: Plan,
    agent: QLearning,
    split: tuple[range, range] | None,
    notes: Sequence[str],
    progress: Callable[[float], None] | None = None,
) -> Trial:
    """Walk forward through all bars, or with a `split` through its first part only."""
    if not split and len(history) < plan.warm_up + FEWEST_TEST_BARS:
        raise InputError(
            f"{name} has too little history: {len(history):,} prices. The trader needs "
            f"{plan.warm_up:,} to learn from and {FEWEST_TEST_BARS} more to be judged on. "
            f"Get more, or lower --warm-up (the least is {2 * FIRST_LESSON})."
        )
    seen, unseen = split or (range(len(history)), range(plan.warm_up - 1, len(history)))
    _require_affordable(history.close[seen.start], plan)
    choices = walk_forward(history, plan, agent, seen, progress)
    if split:
        traded = choices[-1:]
    else:
        regular = choices if is_turning_point(seen, plan.warm_up) else choices[:-1]
        traded = [choice for choice in regular if choice.bar >= unseen.start]
    training = seen if split else None
    return Trial(name, history, plan, agent, unseen, training, traded, choices[-1], notes)


def _require_affordable(price: float, plan: Plan) -> None:
    funds = (plan.cash - plan.commission) * plan.exposure
    if not plan.shares and funds <= plan.whole_shares * price:
        raise InputError(
            f"Cash of {plan.cash:,g} buys nothing at {price:,g} after commission. Raise --cash."
        )


def fixed_split(dates: pd.DatetimeIndex, train: Any, test: Any) -> tuple[range, range] | None:
    """The bars to train and to test on. One period alone leaves the other side to the other."""
    if train is None and test is None:
        return None
    unseen = None if test is None else bars_in(dates, test, "--test")
    seen = range(unseen.start) if train is None and unseen else bars_in(dates, train, "--train")
    unseen = unseen or range(seen.stop, len(dates))
    if unseen.start < seen.stop:
        raise InputError(
            f"--test starts on {stamp(dates[unseen.start])}, but --train runs to "
            f"{stamp(dates[seen[-1]])}. Test only on later dates."
        )
    for flag, bars, least in (
        ("--train", seen, 2 * FIRST_LESSON),
        ("--test", unseen, FEWEST_TEST_BARS),
    ):
        if len(bars) < least:
            raise InputError(
                f"{flag} has too little history: {len(bars)} prices, and it needs {least}. "
                "Widen it."
            )
    return seen, unseen
