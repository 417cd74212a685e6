"""Small models, and their answers by brute force and by linear programming."""

import itertools

import numpy as np
from scipy.optimize import linprog

import thorndike as td


def loop(reward=1.0):
    return td.Model.from_function(lambda state: {"stay": [(1, 0, reward)]}, 0)


def random_table(seed, ending=0.0, rewards=(-3, -1, 0, 0, 1, 2.5)):
    """Sparse, with unlike actions, ties, repeated successors and closed classes."""
    random = np.random.default_rng(seed)
    size, table = int(random.integers(1, 6)), {}
    for state in range(size):
        table[state] = {}
        for action in random.permutation(3)[: random.integers(1, 4)].tolist():
            count, reward = random.choice([1, 1, 2, 3]), float(random.choice(rewards))
            table[state][action] = [
                (chance, int(random.integers(size)), reward, random.random() < ending)
                for chance in random.dirichlet(np.full(count, 3.0))
            ]
    return table


def pairs_of(table):
    """For each (state, action): the chance of going on in each state, and the mean reward."""
    pairs = {}
    for state, actions in table.items():
        for action, outcomes in actions.items():
            row = np.zeros(len(table))
            for chance, next_state, _, ended in outcomes:
                row[next_state] += chance * (not ended)
            pairs[state, action] = row, sum(chance * reward for chance, _, reward, _ in outcomes)
    return pairs


def chain_of(table, policy):
    pairs = pairs_of(table)
    return map(np.array, zip(*(pairs[state, policy[state]] for state in table), strict=True))


def policies_of(table):
    return itertools.product(*table.values())


def discounted(table, policy, gamma):
    moves, rewards = chain_of(table, policy)
    return np.linalg.solve(np.eye(len(table)) - gamma * moves, rewards)


def gains(table, policy):
    moves, rewards = chain_of(table, policy)
    size = len(table)
    limit = np.block([[moves, 1 - moves.sum(axis=1, keepdims=True)], [np.zeros(size), 1]])
    limit = (np.eye(size + 1) + np.where(limit > 1e-12, limit, 0)) / 2
    for _ in range(40):
        limit = limit @ limit
        limit /= limit.sum(axis=1, keepdims=True)
    return limit[:size, :size] @ rewards


def totals(table, policy, doublings=22):
    """The sum over 2**doublings steps, which is huge where it has no limit."""
    moves, values = chain_of(table, policy)
    for _ in range(doublings):
        values, moves = values + moves @ values, moves @ moves
    return values


def lp_values(table, gamma, bounds=(None, None)):
    """The least values that no action improves on."""
    pairs, eye = pairs_of(table), np.eye(len(table))
    rows = [gamma * row - eye[state] for (state, _), (row, _) in pairs.items()]
    return linprog(np.ones(len(table)), rows, [-r for _, r in pairs.values()], bounds=bounds).x


def lp_gains(table):
    pairs, eye, zero = pairs_of(table), np.eye(len(table)), np.zeros(len(table))
    rows = [[*(row - eye[s]), *zero] for (s, _), (row, _) in pairs.items()]
    rows += [[*-eye[s], *(row - eye[s])] for (s, _), (row, _) in pairs.items()]
    limits = [0] * len(pairs) + [-reward for _, reward in pairs.values()]
    return linprog([*zero + 1, *zero], rows, limits, bounds=(None, None)).x[: len(table)]


def lp_horizon(table, horizon):
    pairs, steps, eye = pairs_of(table), np.eye(horizon + 1)[:, :horizon], np.eye(len(table))
    rows = [
        np.kron(steps[t + 1], row) - np.kron(steps[t], eye[state])
        for t in range(horizon)
        for (state, _), (row, _) in pairs.items()
    ]
    limits = [-reward for _, reward in pairs.values()] * horizon
    return linprog(np.ones(len(rows[0])), rows, limits, bounds=(None, None)).x[: len(table)]
