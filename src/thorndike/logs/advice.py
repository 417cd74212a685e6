"""Where a policy differs from the log, and where more data would help most."""

from typing import Any

import numpy as np
from scipy import special

from thorndike.logs.fit import Valuation
from thorndike.logs.log import Log
from thorndike.logs.model_estimate import ModelEstimate

Columns = dict[str, list[Any]]
_MOST_OF_A_KIND = 5


def changes(model: ModelEstimate) -> Columns:
    """The states where the policy departs from the log, those that add most first.

    `gain` is the held-out estimate of acting so once. `adds` is that times the policy's visits, so
    it sums to the model's whole improvement.
    """
    log, fit, shift = model.log, model.policy.fit, model.chances - model.log.behaviour
    usual_values = Valuation(fit, log.behaviour, model.policy.unknown)
    gain = log.by_state(shift * usual_values.q) + model.policy.lost * model.policy.unknown
    moved, adds = log.departures(model.chances), gain * model.visits
    states = np.flatnonzero(moved)
    states = states[np.argsort(-adds[states], kind="stable")]
    usual, advised = (fit.bellman.best_pairs(s)[states] for s in (log.behaviour, shift))
    is_tried = shift[advised] > 0
    return {
        "state": _named(log.states, states),
        "usual_action": _actions(log, usual),
        "advised_action": [
            name if tried else "(never logged)"
            for name, tried in zip(_actions(log, advised), is_tried, strict=True)
        ],
        "logged_chance": (log.behaviour[advised] * is_tried).tolist(),
        "new_chance": np.where(is_tried, model.chances[advised], moved[states]).tolist(),
        "gain": gain[states].tolist(),
        "adds": adds[states].tolist(),
        "observations": (log.counts[advised] * is_tried).tolist(),
        "state_observations": log.by_state(log.counts)[states].astype(int).tolist(),
    }


def data_wanted(model: ModelEstimate) -> Columns:
    """The pairs that make the estimate least sure, and the rivals that might well be better."""
    log, policy, error = model.log, model.policy, np.sqrt(model.noise)
    visits, behind = model.visits[log.pair_state], policy.values[log.pair_state] - policy.q
    with np.errstate(all="ignore"):
        z = -behind / error
        hope = error * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) - behind * special.ndtr(z)
    is_alone = (log.behaviour == 1) & (len(log.actions) > 1)
    rankings = {
        "It might be better than the advice.": np.nan_to_num(hope) * (visits - model.uses),
        "Its noise widens the interval.": model.uses * error,
        "No other action was tried here.": visits * is_alone,
    }
    pairs: list[int] = []
    reasons: list[str] = []
    for reason, scores in rankings.items():
        best = np.argsort(-scores, kind="stable")[:_MOST_OF_A_KIND]
        pairs += best[scores[best] > max(0.01 * scores.max(), 1e-12)].tolist()
        reasons += [reason] * (len(pairs) - len(reasons))
    return {
        "state": _named(log.states, log.pair_state[pairs]),
        "action": _actions(log, pairs),
        "observations": log.counts[pairs].tolist(),
        "why": reasons,
    }


def _actions(log: Log, pairs: Any) -> list[Any]:
    return _named(log.actions, log.outcomes.action[pairs])


def _named(names: Any, numbers: np.ndarray) -> list[Any]:
    return [names[number] for number in numbers.tolist()]
