"""Optimal policies for a fixed number of steps, by backward induction."""

import numpy as np

from thorndike.engine.memory import zeros
from thorndike.errors import InputError
from thorndike.mdp import answer
from thorndike.mdp.answer import Answer, Effort
from thorndike.mdp.bellman import STOP, Bellman


def solve_horizon(bellman: Bellman, gamma: float, horizon: int, effort: Effort) -> Answer:
    if effort.method not in (answer.AUTO, answer.VALUE_ITERATION):
        raise InputError(f"A horizon is solved by value-iteration alone, not by {effort.method}.")
    widest = int(np.diff(bellman.first_pair).max())
    schedule = zeros((horizon, bellman.size), np.min_scalar_type(-widest))
    values, bound = np.zeros(bellman.size), 0.0
    for step in reversed(range(horizon)):
        next_values, q = values, bellman.q_values(values, gamma)
        pairs = bellman.best_pairs(q)
        values = q[pairs]
        schedule[step] = np.where(pairs == STOP, STOP, pairs - bellman.first_pair[:-1])
        bound = gamma * bound + 2 * bellman.rounding(next_values, values)
        effort.record(np.abs(values - next_values).max())
    return Answer(pairs, values, bound, schedule=schedule, next_values=next_values)
