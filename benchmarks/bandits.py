"""Each bandit learner, and the count bonus, beside the usual NumPy loop."""

from functools import partial

import numpy as np

import thorndike as td
from benchmarks.timing import fastest, header, row

STEPS = {10: 4 * 10**6, 1000: 10**5}
SLOW_STEPS = 10**4


def epsilon_greedy(pull, arms, steps, rng):
    q, counts = np.zeros(arms), np.zeros(arms)
    for _ in range(steps):
        arm = rng.integers(arms) if rng.random() < 0.1 else q.argmax()
        counts[arm] += 1
        q[arm] += (pull(arm) - q[arm]) / counts[arm]


def ucb(pull, arms, steps, rng, c=2.0, alpha=None):
    q, counts = np.zeros(arms), np.zeros(arms)
    for step in range(steps):
        arm = step if step < arms else (q + c * np.sqrt(np.log(step + 1) / counts)).argmax()
        counts[arm] += 1
        q[arm] += (alpha or 1 / counts[arm]) * (pull(arm) - q[arm])


def gradient(pull, arms, steps, rng):
    preferences, baseline = np.zeros(arms), 0.0
    for step in range(steps):
        chances = np.exp(preferences - preferences.max())
        chances /= chances.sum()
        arm = chances.cumsum()[:-1].searchsorted(rng.random())
        reward = pull(arm)
        baseline += (reward - baseline) / (step + 1)
        preferences -= 0.1 * (reward - baseline) * chances
        preferences[arm] += 0.1 * (reward - baseline)


def gaussian_thompson(pull, arms, steps, rng):
    q, counts = np.zeros(arms), np.zeros(arms)
    for step in range(steps):
        arm = step if step < arms else (q + rng.standard_normal(arms) / np.sqrt(counts)).argmax()
        counts[arm] += 1
        q[arm] += (pull(arm) - q[arm]) / counts[arm]


def bernoulli_thompson(pull, arms, steps, rng):
    wins, losses = np.ones(arms), np.ones(arms)
    for _ in range(steps):
        arm = rng.beta(wins, losses).argmax()
        (wins if pull(arm) else losses)[arm] += 1


LEARNERS = {
    "Q-learning": (td.QLearning(), epsilon_greedy),
    "Epsilon-greedy": (td.EpsilonBandit(), epsilon_greedy),
    "UCB": (td.UCB(), ucb),
    "Q-learning, count bonus": (
        td.QLearning(exploration=td.CountBonus()),
        partial(ucb, c=1.0, alpha=0.1),
    ),
    "Gradient": (td.GradientBandit(), gradient),
    "Thompson, Gaussian": (td.Thompson(), gaussian_thompson),
    "Thompson, Bernoulli": (td.Thompson(rewards="bernoulli"), bernoulli_thompson),
}


def speeds(agent, in_numpy, arms):
    """Steps a second of both, on Bernoulli arms, which every learner takes."""
    rng = np.random.default_rng(0)
    means = rng.random(arms)
    problem = td.problem("bandit", means=means, rewards="bernoulli")
    ours, plain = fastest(
        lambda: td.train(problem, agent, steps=STEPS[arms]),
        lambda: in_numpy(lambda arm: float(rng.random() < means[arm]), arms, SLOW_STEPS, rng),
        repeats=2,
    )
    return STEPS[arms] / ours, SLOW_STEPS / plain


def main():
    header("Million pulls a second", "Arms", "thorndike", "NumPy", "Ratio")
    for arms in STEPS:
        for name, (agent, in_numpy) in LEARNERS.items():
            ours, plain = speeds(agent, in_numpy, arms)
            row(name, f"{arms:,}", ours / 1e6, plain / 1e6, ours / plain)
