"""Plain estimates of the random policy's state values."""

import numpy as np

from benchmarks.plain.episodic import returns
from benchmarks.plain.loop import Learner


class Predictor(Learner):
    def act(self, state):
        return self.random.integers(self.q.shape[1])

    def result(self):
        return self.v[:, None]


class TD(Predictor):
    def learn(self, move):
        self.v[move.state] += self.alpha * self.td_error(move)


class NStepTD(Predictor):
    def learn(self, move):
        self.moves.append(move)
        last_value = self.v[move.next_state]
        while len(self.moves) == self.n or (move.is_last and self.moves):
            target, state = returns(self.moves, last_value)[0], self.moves.pop(0).state
            self.v[state] += self.alpha * (target - self.v[state])


class TDLambda(Predictor):
    lambda_ = 0.8

    def prepare(self):
        self.traces = np.zeros_like(self.v)

    def learn(self, move):
        self.traces[move.state] += 1
        self.v += self.alpha * self.td_error(move) * self.traces
        self.traces *= move.discount * self.lambda_ * (not move.is_last)


class MonteCarloPrediction(Predictor):
    def prepare(self):
        self.visits = np.zeros_like(self.v)

    def learn(self, move):
        self.moves.append(move)
        if move.is_last:
            totals = returns(self.moves, self.v[move.next_state])
            states = [past.state for past in self.moves]
            for state, total in dict(zip(states[::-1], totals[::-1], strict=True)).items():
                self.visits[state] += 1
                self.v[state] += (total - self.v[state]) / self.visits[state]
            self.moves = []


class LSTD(Predictor):
    def prepare(self):
        self.matrix, self.rewards = 1e-3 * np.eye(len(self.v)), np.zeros_like(self.v)

    def learn(self, move):
        self.matrix[move.state, move.state] += 1
        self.matrix[move.state, move.next_state] -= move.discount
        self.rewards[move.state] += move.reward

    def result(self):
        return np.linalg.solve(self.matrix, self.rewards)[:, None]


class TDC(Predictor):
    def prepare(self):
        self.errors = np.zeros_like(self.v)

    def learn(self, move):
        error, expected = self.td_error(move), self.errors[move.state]
        self.v[move.state] += self.alpha * error
        self.v[move.next_state] -= self.alpha * move.discount * expected
        self.errors[move.state] += self.beta * (error - expected)
