"""Plain learners that update after every step."""

import numpy as np

from benchmarks.plain.loop import Learner, SoftmaxLearner


class QLearning(Learner):
    def learn(self, move):
        error = self.error(move, self.q[move.next_state].max())
        self.q[move.state, move.action] += self.alpha * error


class DynaQ(QLearning):
    def learn(self, move):
        super().learn(move)
        self.moves.append(move)
        for past in self.random.integers(len(self.moves), size=10):
            super().learn(self.moves[past])


class Sarsa(Learner):
    def learn(self, move):
        self.q[move.state, move.action] += self.alpha * self.sarsa_error(move)


class ExpectedSarsa(Learner):
    def learn(self, move):
        expected = self.chances(move.next_state) @ self.q[move.next_state]
        self.q[move.state, move.action] += self.alpha * self.error(move, expected)


class DoubleQ(Learner):
    def prepare(self):
        self.other = self.q.copy()

    def row(self, state):
        return self.q[state] + self.other[state]

    def learn(self, move):
        if self.random.random() < 0.5:
            self.q, self.other = self.other, self.q
        judged = self.other[move.next_state, self.q[move.next_state].argmax()]
        self.q[move.state, move.action] += self.alpha * self.error(move, judged)

    def result(self):
        return (self.q + self.other) / 2


class DifferentialSarsa(Learner):
    beta, average = 0.01, 0.0

    def learn(self, move):
        error = self.sarsa_error(move._replace(discount=bool(move.discount))) - self.average
        self.average += self.beta * error
        self.q[move.state, move.action] += self.alpha * error


class SarsaLambda(Learner):
    def prepare(self):
        self.traces = np.zeros_like(self.q)

    def learn(self, move):
        self.spread(move, self.sarsa_error(move), not move.is_last)

    def spread(self, move, error, goes_on):
        self.traces[move.state, move.action] = 1
        self.q += self.alpha * error * self.traces
        self.traces *= move.discount * self.lambda_ * goes_on


class QLambda(SarsaLambda):
    def learn(self, move):
        best = self.q[move.next_state].max()
        is_greedy = self.q[move.next_state, move.next_action] == best
        self.spread(move, self.error(move, best), is_greedy and not move.is_last)


class TrueOnlineSarsa(SarsaLambda):
    old = 0.0

    def learn(self, move):
        pair, error = (move.state, move.action), self.sarsa_error(move)
        change, self.old = self.q[pair] - self.old, self.q[move.next_state, move.next_action]
        self.traces[pair] += 1 - self.alpha * self.traces[pair]
        self.q += self.alpha * (error + change) * self.traces
        self.q[pair] -= self.alpha * change
        self.traces *= move.discount * self.lambda_ * (not move.is_last)


class ActorCritic(SoftmaxLearner):
    def learn(self, move):
        error = self.td_error(move)
        self.reinforce(move, error)
        self.v[move.state] += self.beta * error
