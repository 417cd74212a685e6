"""What was learned from a log, in words."""

import math
from collections.abc import Iterable
from typing import Any

from thorndike.logs.assessment import BETTER, NOT_ENOUGH_DATA
from thorndike.logs.improvement import Improvement

ASSUMPTION = (
    "No log can check this assumption: that the state holds everything the logged decisions "
    "depended on. If they also went by something unrecorded, an action may get the credit for "
    "the cases that it was given to."
)
_ROWS_A_STATE = 5


def rounded(result: Improvement, *values: float) -> str:
    """One value, or a range, with as many digits as the interval's width supports."""
    low, high = result.interval
    scale = max(high - low, 1e-5 * abs(result.estimate)) or 1.0
    places = max(0, 1 - math.floor(math.log10(scale)))
    return " to ".join(f"{value:z,.{places}f}" for value in values)


def improvement_title(result: Improvement) -> str:
    source = result.source.replace("The data frame", "a data frame")
    return f"Your rule, scored on {source}" if result.is_own_rule else f"Advice from {source}"


def improvement_verdict(result: Improvement) -> str:
    policy = "your rule" if result.is_own_rule else "the new policy"
    if result.verdict == NOT_ENOUGH_DATA:
        return (
            f"Not enough data: the log cannot tell whether {policy} is better, as "
            f"{result.assessment.shortage}."
        )
    figures = (
        f"{'costs' if result.log.costs else 'earns'} about {rounded(result, result.estimate)} "
        f"({rounded(result, *result.interval)}) against {rounded(result, result.logged_value)} "
        "for the logged behaviour"
    )
    if result.verdict == BETTER:
        return f"Better: {policy} {figures}."
    if result.changes.empty:
        why = "does the same" if result.is_own_rule else "found no change that the data support"
        return f"No evidence of anything better than the logged behaviour: {policy} {why}."
    why = "so it is worse" if result.gain_interval[1] < 0 else "a difference that may be chance"
    return f"No evidence that {policy} is better: it {figures}, {why}."


def improvement_facts(result: Improvement) -> dict[str, Any]:
    worth = "cost" if result.log.costs else "value"
    return {
        f"Logged {worth}": rounded(result, result.logged_value),
        f"Estimated {worth}": rounded(result, result.estimate),
        "95% interval": rounded(result, *result.interval),
        "Saving" if result.log.costs else "Gain": rounded(result, *result.gain_interval),
        "States changed": f"{len(result.changes):,} of {len(result.policy):,}",
        "Effective episodes": (
            f"{result.effective_sample_size:,.0f} of {result.held_out_episodes:,}"
        ),
    }


def improvement_findings(result: Improvement) -> list[str]:
    assessment, findings = result.assessment, list(result.log.notes)
    states, rows = len(result.policy), len(result.log.state)
    if states > 20 and rows < _ROWS_A_STATE * states:
        findings.append(
            f"There are {states:,} states in {rows:,} rows, so few are seen often. Use fewer "
            "columns for the state, or put its numbers in fewer bins with --bins."
        )
    if assessment.contradicts_model:
        findings.append(
            "The held-out episodes contradict the model, so the state leaves out something that "
            "matters. The estimate is corrected for that, and its interval is wider. Add columns "
            "or bins to the state."
        )
    elif not assessment.has_overlap and result.verdict != NOT_ENOUGH_DATA:
        findings.append(
            "Few whole episodes resemble the policy, so the estimate rests on the model: that the "
            "state and action alone decide what follows. The log does not contradict that."
        )
    if result.is_own_rule:
        findings.append("Every episode scores the rule, which flatters one made from this log.")
    return [*findings, ASSUMPTION]


def estimate_columns(result: Improvement) -> dict[str, list[str]]:
    values = result.estimates.values()
    return {
        "estimator": [name.replace("_", " ") for name in result.estimates],
        "estimate": ["-" if value is None else rounded(result, value) for value in values],
    }


def _state_columns(result: Improvement, states: Iterable[Any]) -> dict[str, list[Any]]:
    if len(result.bins) == 1:
        return {"state": list(map(str, states))}
    return {name: [str(state[k]) for state in states] for k, name in enumerate(result.bins)}


def wanted_columns(result: Improvement) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = result.data_wanted.to_dict("list")
    return _state_columns(result, columns.pop("state")) | columns


def change_columns(result: Improvement, most: int) -> dict[str, list[Any]]:
    rows = result.changes.head(most)
    chances = zip(rows["logged_chance"], rows["new_chance"], strict=True)
    counts = zip(rows["observations"], rows["state_observations"], strict=True)
    return _state_columns(result, rows["state"]) | {
        "usual": list(map(str, rows["usual_action"])),
        "advised": list(map(str, rows["advised_action"])),
        "its chance": [f"{old:.0%} to {new:.0%}" for old, new in chances],
        "gain a visit": [rounded(result, gain) for gain in rows["gain"]],
        "adds in all": [rounded(result, adds) for adds in rows["adds"]],
        "observed": [f"{seen:,} of {total:,}" for seen, total in counts],
    }
