"""`solve` and `evaluate`."""

from typing import Any

from thorndike.api import problems
from thorndike.engine.settings import number, one_of, whole
from thorndike.errors import InputError
from thorndike.mdp.answer import AUTO, DEFAULT_TOLERANCE, METHODS, Effort
from thorndike.mdp.criterion import Criterion
from thorndike.mdp.rule_score import RuleScore
from thorndike.mdp.rules import rule_chances
from thorndike.problems.solved import Solved


def solve(
    problem: Any,
    *,
    gamma: float | None = None,
    average: bool = False,
    horizon: int | None = None,
    against: Any = None,
    start: Any = None,
    method: str = AUTO,
    tolerance: float | None = None,
    max_iterations: int = Effort.max_iterations,
) -> Solved:
    """The best policy for a problem whose model is known, with a bound on the error.

    Give `gamma` (1 for total reward), `average=True`, or `horizon` with or without `gamma`.
    `against` is a rule to price: a dict, a function of the state, a table, or "random".
    The bound is at most `tolerance`. The default is 1e-6, or the best that floating point allows.
    """
    if gamma is None and horizon is None and not average:
        raise InputError(
            "Say what to optimise: gamma (such as 0.95, or 1 for the total), average for the "
            "long-run average, or a horizon in steps."
        )
    criterion = Criterion(1.0 if gamma is None else gamma, horizon, average)
    effort = Effort(
        one_of(*METHODS)("method", problems.spelled_alike(str(method), METHODS) or method),
        DEFAULT_TOLERANCE if tolerance is None else number(0, above=True)("tolerance", tolerance),
        whole(1)("max_iterations", max_iterations),
    )
    found = problems.problem(problem, start=start)
    if not (model := found.model):
        raise InputError(
            found.why_unsolvable
            or f"The true model of {found.name} is not known, so it cannot be solved. "
            "Train on it, or describe it with td.Model."
        )
    chances = (
        None
        if against is None
        else rule_chances(against, model, found.twins(), found.why_not_offered)
    )
    answer = criterion.solve(model, effort)
    if tolerance is not None and not answer.error_bound <= tolerance:
        raise InputError(
            f"Floating point can guarantee only {answer.error_bound:.2g} here, not {tolerance:g}. "
            "Ask for a larger tolerance."
        )
    if tolerance is None and answer.is_useless:
        raise InputError(
            f"Floating point can guarantee this answer only to within {answer.error_bound:.2g}: "
            "the values are too large, or the model takes too long to settle. "
            "Use a lower gamma, such as 0.9999, or a horizon; or give that tolerance to accept it."
        )
    return Solved(model, criterion, answer, effort, found, chances)


def evaluate(problem: Any, rule: Any, **criterion: Any) -> RuleScore:
    """The exact values of `rule`, and what it loses. Takes the options of `solve`."""
    score = solve(problem, against=rule, **criterion).against
    assert score is not None
    return score
