"""Plain words on what went wrong in a run, or is unfinished, each with its remedy."""

from collections.abc import Iterator

import numpy as np

from thorndike.experiments.run_record import RunRecord

_CLOSE_ENOUGH = 0.95
_LONGER = "Train for longer: give more steps, or resume the saved run."


def diagnose(run: RunRecord) -> list[str]:
    found = [*run.summary.notes, *_time_limit(run)]
    if not run.summary.rewards_seen:
        return [
            f"No reward was ever seen in {run.steps:,} steps, so nothing was learned. "
            f"{_explore(run)}",
            *found,
        ]
    if run.summary.tolerance and run.summary.stopped != "tolerance":
        falling = "alpha=ByVisits(), or " * ("alpha=" in run.summary.agent)
        found.append(
            f"Q had not settled to within {run.summary.tolerance:g} when the run stopped. "
            f"With random outcomes it settles only as its steps shrink: use {falling}a larger "
            "tolerance."
        )
    if run.summary.predicts:
        return found
    return [*found, *(_exact_progress(run) if run.shares is not None else _sampled_progress(run))]


def _time_limit(run: RunRecord) -> Iterator[str]:
    summary, recent = run.summary, run.episode_log[run.episodes // 2 :]
    if summary.can_end is False:
        return
    limit = (
        f"The time limit of {summary.time_limit:,} steps" if summary.time_limit else "A time limit"
    )
    remedy = "Raise it (time_limit), unless episodes are meant to stop there."
    if run.exact and (cut_off := run.exact.optimal_cut_off or 0.0) > 0.5:
        yield (
            f"{limit} cuts most episodes off: even the best policy would hit it in {cut_off:.0%}. "
            f"{remedy}"
        )
    elif _lasting_pays(run.episode_log):
        return
    elif len(recent) and (cut_off := 1 - recent["terminated"].mean()) > 0.5:
        yield f"{limit} cuts most episodes off: {cut_off:.0%} of the recent ones. {remedy}"
    elif not run.episodes and summary.can_end:
        yield f"No episode finished in {run.steps:,} steps. {_LONGER}"


def _lasting_pays(episodes: np.ndarray) -> bool:
    """Whether episodes that reach the limit earn more than those that end, as in balancing."""
    ended, totals = episodes["terminated"], episodes["total"]
    return bool(0 < ended.sum() < len(ended) and totals[~ended].mean() > totals[ended].mean())


def _exact_progress(run: RunRecord) -> Iterator[str]:
    shares = run.shares
    assert shares is not None
    if shares[-1] >= _CLOSE_ENOUGH:
        return
    if run.summary.gamma == 1 and not run.summary.average and _has_ties(run):
        yield (
            "At gamma 1 going in circles can tie with going on, and the greedy policy does. "
            "Lower gamma a little."
        )
        return
    # At gamma 1 a total without a limit is NaN too.
    if run.exact and np.isnan(run.exact.values[run.visits > 0]).any() and not np.isnan(shares[-1]):
        yield (
            "Different states look alike here, and the best policy tells them apart. "
            "Give the learner a memory: td.with_memory(problem, k)."
        )
        return
    middle, late = np.array_split(np.maximum(shares, -1e9), 3)[1:]
    if len(late) < 2 or np.median(late) > middle.max() or late[-1] > shares[:-1].max() + 0.01:
        yield f"The policy is still improving. {_LONGER}"
    elif shares.max() >= _CLOSE_ENOUGH and "alpha=" in run.summary.agent:
        yield (
            "The policy was better earlier, and keeps changing. "
            "Lower alpha, or use alpha=ByVisits()."
        )
    else:
        yield f"The policy is well short of the best, and has not been improving. {_explore(run)}"


def _has_ties(run: RunRecord) -> bool:
    """Whether the likeliest path stops where several actions tie, and yet nothing is earned."""
    assert run.exact and run.exact.path
    row, worth = run.table[run.exact.path[-1]], run.exact.values[run.exact.path[-1]]
    return bool(worth == 0 < row.max() and np.isclose(row, row.max()).sum() > 1)


def _sampled_progress(run: RunRecord) -> Iterator[str]:
    if run.exact:
        yield (
            "The optimum is unbounded or beyond floating point, so there is none to compare with. "
            "Lower gamma."
        )
    before, last = np.array_split(run.returns, 5)[3:]
    if len(last) >= 10:
        error = np.sqrt(before.var() / len(before) + last.var() / len(last))
        if last.mean() - before.mean() > 3 * error + 1e-9 * abs(last.mean()):
            yield f"Returns are still improving. {_LONGER}"


def _explore(run: RunRecord) -> str:
    if "optimism=" in run.summary.agent:
        return "Give more steps, or a higher optimism."
    return (
        "Explore more: optimistic initial values, a larger epsilon, more steps, or the default "
        "agent."
    )
