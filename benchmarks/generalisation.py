"""SARSA on mountain car with each representation, against NumPy. Then the default agent."""

import itertools
import math

import gymnasium as gym
import numpy as np

import thorndike as td
from benchmarks.timing import fastest, header, row

ALPHA, GAMMA, EPSILON = 0.1, 0.99, 0.1
LOW, RANGE = np.array([-1.2, -0.07]), np.array([1.8, 0.14])
SEEDS = range(100, 110)  # The default was chosen on seeds below 100.


class PlainTiles:
    def __init__(self, tilings, tiles):
        self.offsets = np.outer(range(tilings), [1, 3]) % tilings / tilings
        self.tiles, self.firsts = tiles, np.arange(tilings) * (tiles + 1) ** 2
        self.strides = np.array([tiles + 1, 1])
        self.weights = np.zeros((tilings * (tiles + 1) ** 2, 3))

    def encode(self, place):
        return self.firsts + (place * self.tiles + self.offsets).astype(int) @ self.strides

    def values(self, active):
        return self.weights[active].sum(axis=0)

    def move(self, active, action, target):
        error = target - self.weights[active, action].sum()
        self.weights[active, action] += ALPHA / len(active) * error


class PlainBasis:
    def __init__(self, encode):
        self.encode = encode
        self.weights = np.zeros((3, len(encode(np.zeros(2)))))

    def values(self, features):
        return self.weights @ features

    def move(self, features, action, target):
        self.weights[action] += ALPHA * (target - self.weights[action] @ features) * features


class PlainNetwork:
    def __init__(self, hidden=32):
        self.first = np.random.default_rng(0).uniform(-8, 8, (hidden, 3))
        self.second = np.zeros((3, hidden))

    def encode(self, place):
        return np.append(2 * place - 1, 1)

    def hidden(self, inputs):
        return 1 / (1 + np.exp(-self.first @ inputs))

    def values(self, inputs):
        return self.second @ self.hidden(inputs)

    def move(self, inputs, action, target):
        hidden, weights = self.hidden(inputs), self.second[action]
        amount = ALPHA / len(hidden) * (target - weights @ hidden)
        self.first += np.outer(amount * weights * hidden * (1 - hidden), inputs)
        weights += amount * hidden


def plain_fourier(order=5):
    frequencies = np.pi * np.array(list(itertools.product(range(order + 1), repeat=2)))
    return PlainBasis(lambda place: np.cos(frequencies @ place) / (order + 1))


def plain_radial(centres=8, width=0.6):
    grid = np.array(list(itertools.product(range(centres), repeat=2)))
    return PlainBasis(
        lambda place: np.exp(((place * (centres - 1) - grid) ** 2).sum(axis=1) / (-2 * width**2))
    )


def plain_sarsa(model, steps):
    """The dynamics are written in, so that Gymnasium's overhead is not counted."""
    generator, age = np.random.default_rng(0), 0

    def look(position, velocity):
        features = model.encode((np.array([position, velocity]) - LOW) / RANGE)
        values = model.values(features)
        action = generator.integers(3) if generator.random() < EPSILON else values.argmax()
        return features, int(action), values[action]

    for _ in range(steps):
        if age == 0:
            position, velocity = generator.uniform(-0.6, -0.4), 0.0
            features, action, _ = look(position, velocity)
        velocity += 0.001 * (action - 1) - 0.0025 * math.cos(3 * position)
        velocity = min(max(velocity, -0.07), 0.07)
        position = max(position + velocity, -1.2)
        velocity *= position > -1.2
        next_features, next_action, next_value = look(position, velocity)
        model.move(features, action, -1 + GAMMA * next_value * (position < 0.5))
        features, action = next_features, next_action
        age = (age + 1) % 200 * (position < 0.5)


def speeds(steps=2 * 10**6, slow_steps=10**4):
    header("SARSA on mountain car, million steps a second", "thorndike", "NumPy", "Ratio")
    for values, plain in [
        (td.Tiles(), PlainTiles(8, 8)),
        (td.Aggregation(), PlainTiles(1, 10)),
        (td.Fourier(), plain_fourier()),
        (td.Radial(), plain_radial()),
        (td.Network(), PlainNetwork()),
    ]:
        agent = td.Sarsa(alpha=ALPHA, gamma=GAMMA, epsilon=EPSILON, values=values)
        ours, theirs = fastest(
            lambda agent=agent: td.train("mountain-car", agent, steps=steps),
            lambda plain=plain: plain_sarsa(plain, slow_steps),
        )
        ours, theirs = steps / ours / 1e6, slow_steps / theirs / 1e6
        row(type(values).__name__, ours, theirs, f"{ours / theirs:.0f}")


def default_agent(seeds=SEEDS, steps=10**6):
    header("Default agent", "Threshold", "Seeds that reach it", "Median greedy mean", "Worst")
    for name in ("MountainCar-v0", "CartPole-v1"):
        runs = (td.train(name, steps=steps, seed=seed) for seed in seeds)
        means = np.array([run.greedy_returns(episodes=100).mean() for run in runs])
        threshold = gym.spec(name).reward_threshold
        passing = f"{np.sum(means >= threshold)} of {len(means)}"
        row(name, threshold, passing, f"{np.median(means):.1f}", f"{means.min():.1f}")


def main():
    speeds()
    default_agent()
