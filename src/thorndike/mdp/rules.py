"""A user's own rule for acting, read as the chance of each action."""

import os
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any, Protocol

import numpy as np

from thorndike.engine.names import ByName, Names
from thorndike.engine.settings import fraction
from thorndike.errors import InputError, suggestion
from thorndike.mdp.outcomes import SUM_TOLERANCE

Entry = tuple[str, Any, Any, float]
"""Where it was written, a state, an action and its chance."""

_COLUMNS = {
    "state": [],
    "action": ["decision", "policy", "rule"],
    "probability": ["prob", "chance"],
}


class Offers(Protocol):
    """The pairs of a state and an action that it has, grouped by state. A `Model` is one."""

    @property
    def states(self) -> Names: ...
    @property
    def actions(self) -> Names: ...
    @property
    def first_pair(self) -> np.ndarray: ...
    @property
    def pair_state(self) -> np.ndarray: ...
    @property
    def action(self) -> np.ndarray: ...


def rule_chances(
    rule: Any, model: Offers, twins: np.ndarray | None = None, why_not_offered: str = ""
) -> np.ndarray:
    """The chance of each pair under a dict, function or table, or under "random".

    The rule gives each state an action or {action: chance}. It may leave out states with no choice,
    and states that look like their `twins`.
    """
    choices = np.diff(model.first_pair)
    if isinstance(rule, str) and rule == "random":
        return np.asarray(1.0 / choices[model.pair_state])
    chances = np.zeros(len(model.action))
    for place, state, action, chance in rule_entries(rule, model):
        number = _number(model.states, state, f"{place}: {state!r} is not a state.")
        first, last = model.first_pair[number : number + 2]
        if first < last:
            offered = model.action[first:last].tolist()
            is_limited = why_not_offered and action not in model.actions
            complaint = f"{place}: {action!r} is not an action."
            chosen = -1 if is_limited else _number(model.actions, action, complaint)
            if chosen not in offered:
                names = ", ".join(repr(model.actions[other]) for other in offered[:10])
                remedy = why_not_offered or f"It has {names}."
                raise InputError(f"{place}: state {state!r} has no action {action!r}. {remedy}")
            chances[first + offered.index(chosen)] += fraction(f"{place}: a probability", chance)
    if twins is not None:
        is_missing = (np.bincount(model.pair_state, chances, len(choices)) == 0)[model.pair_state]
        shifts = (model.first_pair[twins] - model.first_pair[:-1])[model.pair_state]
        chances = np.where(is_missing, chances[np.arange(len(chances)) + shifts], chances)
    totals = np.bincount(model.pair_state, chances, len(choices))
    chances[model.first_pair[:-1][(choices == 1) & (totals == 0)]] = 1.0
    totals[(choices <= 1) & (totals == 0)] = 1.0
    for number in np.flatnonzero(np.abs(totals - 1) > SUM_TOLERANCE)[:1]:
        state = model.states[number]
        if totals[number]:
            raise InputError(
                f"The rule's chances in state {state!r} add up to {totals[number]:g}, not 1. "
                "Give it one action, or chances that do."
            )
        raise InputError(
            f"The rule has no action for state {state!r} ({(totals == 0).sum():,} missing in all). "
            "Add one."
        )
    return np.asarray(chances / totals[model.pair_state])


def _number(names: Names, name: Any, complaint: str) -> int:
    try:
        return names.number_as_written(name)
    except KeyError:
        raise InputError(complaint + suggestion(name, names[:10_000])) from None


def rule_entries(rule: Any, model: Offers) -> Iterator[Entry]:
    """What the rule says, unchecked. A function is asked about each state that has actions."""
    if isinstance(getattr(rule, "policy", None), ByName):  # A run or a solution.
        rule = rule.policy
    if isinstance(rule, list | tuple | np.ndarray):
        if len(rule) != len(model.states):
            raise InputError(
                f"A rule as a list needs an action for each of the {len(model.states):,} states."
            )
        if all(isinstance(state, int) for state in model.states) and any(
            first > second for first, second in pairwise(model.states)
        ):
            raise InputError(
                "The states are numbered out of order, so a list could be read in two ways. "
                "Give the rule as a dict, such as dict(enumerate(rule))."
            )
        rule = dict(zip(model.states, rule, strict=True))
    if hasattr(rule, "items") and not hasattr(rule, "columns"):
        yield from _listed(rule.items())
    elif callable(rule):
        deciding = (model.states[n] for n in np.flatnonzero(np.diff(model.first_pair)).tolist())
        yield from _listed((state, rule(state)) for state in deciding)
    else:
        yield from _tabled(rule)


def _listed(choices: Any) -> Iterator[Entry]:
    for state, choice in choices:
        for action, chance in choice.items() if isinstance(choice, Mapping) else [(choice, 1.0)]:
            if action is not None:
                yield "The rule", state, action, chance


def _tabled(source: Any) -> Iterator[Entry]:
    from thorndike.files.table import read_table, sheets_of  # Slow: imports pandas.
    from thorndike.mdp.model_file import without_models

    if not isinstance(source, str | os.PathLike) and not hasattr(source, "columns"):
        raise InputError(
            f'{source!r:.60} is no rule. Give a dict, a list, a function, a table or "random".'
        )
    table = read_table(without_models(sheets_of(source)), _COLUMNS)
    table.require("state", "action")
    table = table.rows_with("action")
    (states,), state_names = table.labels("state")
    (actions,), action_names = table.labels("action")
    has_chances = "probability" in table.columns
    chances = table.numbers("probability")[0] if has_chances else np.ones(len(states))
    for row, chance in enumerate(chances.tolist()):
        yield table.place(row), state_names[states[row]], action_names[actions[row]], chance
