"""Slow, plain versions of the library's learners and grid, which share no code with it."""

import hashlib


class Wyrand:
    def __init__(self, seed, stream):
        digest = hashlib.blake2b(f"{seed}/{stream}".encode(), digest_size=8).digest()
        self.state = int.from_bytes(digest)

    def bits(self):
        self.state = (self.state + 0xA0761D6478BD642F) % 2**64
        high, low = divmod(self.state * (self.state ^ 0xE7037ED1A0B428DB), 2**64)
        return high ^ low

    def chance(self, probability, items, others):
        """One of `items` with `probability`, and else one of `others`."""
        high, low = divmod(self.bits(), 2**32)
        items = items if high / 2**32 < probability else others
        return items[low * len(items) >> 32]

    def pick(self, items):
        return items[self.bits() * len(items) >> 64]


class Robot:
    def __init__(self, rows, seed):
        self.rows, self.random = rows, Wyrand(seed, "world")

    def reset(self):
        return self.random.pick([i for i, cell in enumerate("".join(self.rows)) if cell == "S"])

    def step(self, state, action):
        action = (action + self.random.chance(0.2, [-1, 0, 1, 2], [0])) % 4
        row, column = divmod(state, len(self.rows[0]))
        row, column = row + (-1, 0, 1, 0)[action], column + (0, 1, 0, -1)[action]
        inside = 0 <= row < len(self.rows) and 0 <= column < len(self.rows[0])
        if not inside or (cell := self.rows[row][column]) == "#":
            return state, -1.0, False
        return (
            row * len(self.rows[0]) + column,
            {"G": 1.0, "Q": -100.0}.get(cell, -1.0),
            cell == "G",
        )


class Dyna:
    """Q-learning if it does not plan. `alpha` takes the number of earlier visits to the pair."""

    def __init__(self, states, seed, alpha, gamma, epsilon, decay=1.0, planning=0, capacity=None):
        self.q = [[0.0] * 4 for _ in range(states)]
        self.random, self.alpha, self.gamma = Wyrand(seed, "agent"), alpha, gamma
        self.epsilon, self.decay, self.planning, self.capacity = epsilon, decay, planning, capacity
        self.model, self.memory, self.visits, self.steps = {}, {}, {}, 0

    def act(self, state):
        best = [a for a in range(4) if self.q[state][a] == max(self.q[state])]
        return self.random.chance(self.epsilon, range(4), best)

    def update(self, state, action, reward, next_state, ended):
        alpha = self.alpha(self.visits.get((state, action), 0))
        target = reward + (0.0 if ended else self.gamma * max(self.q[next_state]))
        self.q[state][action] += alpha * (target - self.q[state][action])

    def learn(self, state, action, reward, next_state, ended):
        self.update(state, action, reward, next_state, ended)
        outcomes = self.model.setdefault(state, {}).setdefault(action, {})
        outcomes.setdefault((next_state, ended), []).append(reward)
        self.memory[self.steps % (self.capacity or 1)] = state, action, reward, next_state, ended
        for _ in range(self.planning):
            self.update(*(self.random.pick(self.memory) if self.capacity else self.imagine()))
        self.visits[state, action] = self.visits.get((state, action), 0) + 1
        self.epsilon *= self.decay
        self.steps += 1

    def imagine(self):
        place, rest = divmod(self.random.bits() * len(self.model), 2**64)
        state, actions = list(self.model.items())[place]
        place, rest = divmod(rest * len(actions), 2**64)
        action, outcomes = list(actions.items())[place]
        visits = [outcome for outcome, rewards in outcomes.items() for _ in rewards]
        outcome = visits[rest * len(visits) >> 64]
        return state, action, sum(outcomes[outcome]) / len(outcomes[outcome]), *outcome


def train(world, learner, steps, time_limit):
    returns, age = [], 0
    for _ in range(steps):
        if age == 0:
            state, total = world.reset(), 0.0
            action = learner.act(state)
        next_state, reward, ended = world.step(state, action)
        learner.learn(state, action, reward, next_state, ended)
        state, age, total = next_state, age + 1, total + reward
        if ended or age == time_limit:
            returns.append(total)
            age = 0
        else:
            action = learner.act(state)
    return returns
