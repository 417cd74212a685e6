"""Learners with models on a small and a large problem, beside plain NumPy."""

import heapq
from collections import Counter, defaultdict

import numpy as np

import thorndike as td
from benchmarks.plain import control, loop
from benchmarks.timing import fastest, header, row
from benchmarks.training import large_grid


class DynaQPlus(control.QLearning):
    def prepare(self):
        self.outcomes, self.seen, self.clock = defaultdict(list), [], 0
        self.tried_at = np.zeros_like(self.q)

    def learn(self, move):
        super().learn(move)
        if not self.tried_at[move.state].any():
            self.seen.append(move.state)
        self.clock += 1
        self.tried_at[move[:2]] = self.clock
        self.outcomes[move[:2]].append(move)
        for place, action, visit in self.random.random((10, 3)):
            pair = self.seen[int(place * len(self.seen))], int(action * self.q.shape[1])
            moves = self.outcomes[pair] or [loop.Move(*pair, 0.0, 0.99, pair[0], 0, False)]
            drawn = moves[int(visit * len(moves))]
            bonus = 1e-4 * np.sqrt(self.clock - self.tried_at[pair])
            super().learn(drawn._replace(reward=drawn.reward + bonus))


class Counting(loop.Learner):
    def prepare(self):
        self.counts, self.visits = defaultdict(Counter), np.zeros_like(self.q)
        self.leading_to, self.queue, self.clock = defaultdict(set), [], 0

    def record(self, move):
        self.clock += 1
        self.visits[move[:2]] += 1
        self.counts[move[:2]][move.reward, move.discount, move.next_state] += 1

    def total(self, pair, unit=1.0):
        outcomes = self.counts[pair].items()
        return sum(n * (r / unit + discount * self.v[to]) for (r, discount, to), n in outcomes)


class PrioritizedSweeping(Counting):
    def learn(self, move):
        self.record(move)
        self.leading_to[move.next_state].add(move[:2])
        self.back_up(move[:2])
        for _ in range(10):
            while self.queue and not self.moves:
                self.moves = list(self.leading_to[heapq.heappop(self.queue)[1]])
            if self.moves:
                self.back_up(self.moves.pop())

    def back_up(self, pair):
        self.q[pair] = self.total(pair) / self.visits[pair]
        state, best = pair[0], self.q[pair[0]].max()
        if (change := abs(best - self.v[state])) > 1e-6:
            heapq.heappush(self.queue, (-change, state))
        self.v[state] = best


class ModelBased(Counting):
    due = 100

    def learn(self, move):
        self.record(move)
        if self.clock < self.due:
            return
        self.due += max(100, self.due // 10)
        rows = [(*p, *o, n) for p, outcomes in self.counts.items() for o, n in outcomes.items()]
        state, action, reward, discount, to, count = map(np.array, zip(*rows, strict=True))
        cells, place = np.unique(state * self.q.shape[1] + action, return_inverse=True)
        chance, seen, change = count / self.visits[state, action], np.unique(state), np.inf
        while change > 1e-8:
            self.q.flat[cells] = np.bincount(place, chance * (reward + discount * self.v[to]))
            best = self.q[seen].max(axis=1)
            change, self.v[seen] = np.abs(best - self.v[seen]).max(), best


class OptimisticPlanner(Counting):
    epsilon = scale = earned = endings = credit = 0.0

    def prepare(self):
        super().prepare()
        self.q += 1
        self.v += 1

    def learn(self, move):
        self.record(move)
        self.earned += move.reward
        self.endings += 1 - move.discount
        self.scale = max(self.scale, move.reward / (1 - move.discount), -move.reward)
        self.credit += 500 / np.sqrt(self.visits[move[:2]])
        self.back_up(move[:2])
        while self.credit > 0:
            self.moves = self.moves or list(self.counts)
            pair = self.moves.pop()
            self.back_up(pair)
            self.credit -= 4 + len(self.counts[pair])

    def back_up(self, pair):
        scale = max(self.scale, -self.earned / self.endings)
        prize = 4 * scale * np.sqrt(self.clock / len(self.counts)) or np.inf
        imagined = 0.5 * self.endings / self.clock
        self.q[pair] = (self.total(pair, prize) + imagined) / (self.visits[pair] + imagined)
        self.v[pair[0]] = self.q[pair[0]].max()


PLAIN = DynaQPlus, PrioritizedSweeping, ModelBased, OptimisticPlanner


def measure(problem, plain, steps, plain_steps):
    agent, model = getattr(td, plain.__name__)(), problem.model
    sizes = len(model.states), len(model.actions)
    td.train(problem, agent, steps=steps)  # Compiles every solver that the run reaches.
    long, short, slow = fastest(
        lambda: td.train(problem, agent, steps=steps, progress=False),
        lambda: td.train(problem, agent, steps=plain_steps, progress=False),
        lambda: loop.train(model, plain(*sizes), plain_steps, problem.time_limit),
        repeats=1,
    )
    row(agent.name, f"{long / steps * 1e9:,.0f}", f"{slow / plain_steps * 1e9:,.0f}", slow / short)


def main(side=100, steps=10**6, plain_steps=20_000):
    """Planning costs most early in a run, so the speed-up is between runs of the same length."""
    problems = {"FrozenLake8x8-v1": "FrozenLake8x8-v1", f"{side}x{side} grid": large_grid(side)}
    for label, source in problems.items():
        problem = td.problem(source) if isinstance(source, str) else td.Grid(source)
        columns = f"ns a step, over {steps:,}", f"NumPy's, over {plain_steps:,}"
        header(label, *columns, f"Speed-up over {plain_steps:,}")
        for plain in PLAIN:
            measure(problem, plain, steps, plain_steps)
