"""The default agent on finite problems, beside Q-learning tuned for each one."""

import dataclasses
import functools
import itertools
import time

import gymnasium as gym
import numpy as np
from gymnasium.envs.toy_text.frozen_lake import generate_random_map

import thorndike as td
from benchmarks.timing import fastest, header, row
from thorndike.experiments.drivers import CompiledDriver
from thorndike.experiments.episode_log import NoLog
from thorndike.experiments.greedy import greedy_policy
from thorndike.experiments.interaction import new_interaction
from thorndike.experiments.run_record import share_of_way

MARK, STEPS = 0.95, 10**6
SEEDS, TUNING_SEEDS = range(20), range(100, 115)
CHECKS = np.unique(np.geomspace(10, STEPS, 80).round().astype(int)).tolist()  # 16% apart.
ALPHAS = 0.03, 0.1, 0.3, 0.6, 1.0, *(td.ByVisits(power=power) for power in (0.5, 0.7, 1.0))
EPSILONS = 0.0, 0.05, 0.2, 0.5, 1.0
FINALISTS = 6


def gymnasium_lake(seed):
    drawing = generate_random_map(20, 0.9, seed)
    return gym.make("FrozenLake-v1", desc=drawing, max_episode_steps=2000)


NAMED = "Taxi-v4", "FrozenLake-v1", "FrozenLake8x8-v1", "Blackjack-v1", "river-swim"
FIXED = {name: name for name in (*NAMED, "warehouse", "swamp", "four-rooms")}
FIXED["Slippery cliff"] = gym.make("CliffWalking-v1", is_slippery=True)
BY_SEED = {
    "20x20 lakes": lambda seed: td.problem("lake", layout=seed),
    "20x20 lakes, Gymnasium's": gymnasium_lake,
}
NAMES = *FIXED, *BY_SEED


class Course:
    """A problem and its exact scores."""

    def __init__(self, source):
        self.problem = td.problem(source)
        first = td.train(self.problem, td.QLearning(), steps=1)
        self.scores, self.exact = first.source, first.exact

    def steps_to_mark(self, agent, seed, checks):
        """The first of `checks` at which the greedy policy is at the mark, or infinity."""
        world, spaces = self.problem.fresh()
        interaction = new_interaction(world, spaces, agent, NoLog(), self.problem.time_limit, seed)
        driver = CompiledDriver(interaction, spaces)
        for check in checks:
            while left := check - int(driver.interaction.position[0]["steps"]):
                driver.advance(left, STEPS)
            table = driver.interaction.agent.learner.values.table()
            value = self.scores.start_value(greedy_policy(table, spaces, self.problem.has_actions))
            if share_of_way(np.array(value), self.exact.baseline, self.exact.optimal) >= MARK:
                return check
        return np.inf


@functools.cache
def course(name, seed):
    if name in BY_SEED:
        return Course(BY_SEED[name](seed))
    return course(name, 0) if seed else Course(FIXED[name])


def median_steps(name, agent, seeds, checks=CHECKS):
    taken = []
    for seed in seeds:
        taken.append(course(name, seed).steps_to_mark(agent, seed, checks))
        if 2 * taken.count(np.inf) > len(seeds):
            return np.inf
    return float(np.median(taken))


def tuned_q_learning(name):
    """The fastest setting on other seeds. Its initial values may come from the true solution."""
    best = td.solve(course(name, TUNING_SEEDS[0]).problem, gamma=0.99)
    highest = max(best.values.values())
    initials = {float(f"{value:.2g}") for value in (0, best.start_value, highest, 2 * highest)}
    screened = {}
    for initial, alpha, epsilon in itertools.product(sorted(initials), ALPHAS, EPSILONS):
        agent = td.QLearning(alpha=alpha, epsilon=epsilon, initial=initial)
        least = min([STEPS, *screened.values()])
        checks = [check for check in CHECKS[::-3][::-1] if least / 20 <= check <= 2 * least]
        if (steps := median_steps(name, agent, TUNING_SEEDS[:5], checks)) < np.inf:
            screened[agent] = steps
    finalists = sorted(screened, key=screened.get)[:FINALISTS]
    return min(finalists, key=lambda agent: median_steps(name, agent, TUNING_SEEDS), default=None)


def final_shares(name):
    """Of whole runs with no agent named, and the seconds of the slowest."""
    shares, seconds = [], []
    td.train(course(name, 0).problem, steps=1000)  # Compiles.
    for seed in SEEDS:
        problem, began = course(name, seed).problem, time.perf_counter()
        run = td.train(problem, steps=STEPS, seed=seed, progress=False)
        seconds.append(time.perf_counter() - began)
        shares.append(run.shares[-1])
    return np.array(shares), max(seconds)


def shown(steps):
    return f"{float(f'{steps:.2g}'):,.0f}" if steps < np.inf else "over a million"


def against_q_learning(names=NAMES):
    columns = "Seeds passing", "Worst share", "Median steps", "Q-learning's", "Ratio"
    header("Problem", *columns, "Its alpha, epsilon, initial", "Slowest run, s")
    for name in names:
        ours = median_steps(name, td.OptimisticPlanner(), SEEDS)
        shares, seconds = final_shares(name)
        theirs, setting = np.inf, "none reaches the mark"
        if rival := tuned_q_learning(name):
            theirs = median_steps(name, rival, SEEDS)
            alpha = getattr(rival.alpha, "power", None)
            alpha = f"1/n^{alpha:g}" if alpha else f"{rival.alpha:g}"
            setting = f"{alpha}, {rival.epsilon:g}, {rival.initial:g}"
        ratio = f"{ours / theirs:.2f}" if theirs < np.inf else f"under {ours / STEPS:.2f}"
        passing = int((shares >= MARK).sum()), f"{shares.min():.3f}"
        row(name, *passing, shown(ours), shown(theirs), ratio, setting, seconds)


def passes_with_rewards(name, seed, change):
    problem = course(name, seed).problem
    model = dataclasses.replace(problem.model, reward=change(problem.model.reward))
    changed = Course(td.problem(model, time_limit=problem.time_limit))
    return changed.steps_to_mark(td.OptimisticPlanner(), seed, [STEPS]) == STEPS


def other_rewards(names=NAMES):
    changes = {
        "Rewards x 1000": lambda reward: reward * 1000,
        "x 0.001": lambda reward: reward * 0.001,
        "Shifted to -1 and below": lambda reward: reward - reward.max() - 1,
    }
    header("Seeds passing", *changes)
    for name in names:
        row(name, *(sum(passes_with_rewards(name, s, c) for s in SEEDS) for c in changes.values()))


def time_one_seed(names=NAMES):
    header("A million steps of the default agent", "Seconds")
    for name in names:
        problem = course(name, 0).problem
        row(name, *fastest(functools.partial(td.train, problem, progress=False), repeats=2))


def main():
    against_q_learning()
    other_rewards()
