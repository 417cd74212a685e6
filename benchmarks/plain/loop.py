"""What the plain learners share, and the loop that trains them on a model."""

from typing import NamedTuple

import numpy as np


class Move(NamedTuple):
    state: int
    action: int
    reward: float
    discount: float
    next_state: int
    next_action: int
    is_last: bool


class Learner:
    """Epsilon-greedy on a table `q`."""

    alpha, beta, epsilon, n, lambda_ = 0.1, 0.1, 0.1, 4, 0.9

    def __init__(self, states, actions):
        self.q, self.v = np.zeros((states, actions)), np.zeros(states)
        self.random, self.moves = np.random.default_rng(0), []
        self.prepare()

    def prepare(self):
        """Make whatever else the learner keeps."""

    def act(self, state):
        if self.random.random() < self.epsilon:
            return self.random.integers(self.q.shape[1])
        row = self.row(state)
        best = np.flatnonzero(row == row.max())
        return best[0] if len(best) == 1 else best[self.random.integers(len(best))]

    def row(self, state):
        return self.q[state]

    def chances(self, state):
        is_best = self.q[state] == self.q[state].max()
        return self.epsilon / len(is_best) + (1 - self.epsilon) * is_best / is_best.sum()

    def error(self, move, next_value):
        return move.reward + move.discount * next_value - self.q[move.state, move.action]

    def sarsa_error(self, move):
        return self.error(move, self.q[move.next_state, move.next_action])

    def td_error(self, move):
        return move.reward + move.discount * self.v[move.next_state] - self.v[move.state]

    def result(self):
        return self.q


class SoftmaxLearner(Learner):
    """`q` holds preferences."""

    def act(self, state):
        return np.searchsorted(self.chances(state).cumsum()[:-1], self.random.random())

    def chances(self, state):
        weights = np.exp(self.q[state] - self.q[state].max())
        return weights / weights.sum()

    def reinforce(self, move, advantage):
        slopes = -self.chances(move.state)
        slopes[move.action] += 1
        self.q[move.state] += self.alpha * advantage * slopes


def train(model, learner, steps, time_limit, gamma=0.99):
    """Every state that has actions must have them all."""
    random, starts, age = np.random.default_rng(1), np.flatnonzero(model.start), 0
    for _ in range(steps):
        if age == 0:
            state = starts[random.integers(len(starts))]
            action = learner.act(state)
        outcome, rest = model.first_outcome[model.first_pair[state] + action], random.random()
        while (rest := rest - model.probability[outcome]) > 1e-12:
            outcome += 1
        reached, terminated = model.next_state[outcome], model.terminated[outcome]
        age = 0 if terminated else (age + 1) % time_limit
        chosen, discount = learner.act(reached), 0.0 if terminated else gamma
        learner.learn(
            Move(state, action, model.reward[outcome], discount, reached, chosen, not age)
        )
        state, action = reached, chosen
    return learner.result()
