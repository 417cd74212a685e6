"""Known models, and logs drawn from them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

import thorndike as td
from thorndike.engine.names import Names
from thorndike.logs.log import Log
from thorndike.mdp.criterion import Criterion


def clinic(levels=7, kinds=1, treatments=3):
    """Patients get better or worse until they recover, for 1, or die. One treatment suits each."""
    suits = np.random.default_rng(0).integers(treatments, size=(levels, kinds))

    def outcomes(state):
        level, kind = state

        def moves(better):
            return [
                (chance / 3, (to, (kind + drift) % kinds), float(to < 0), not 0 <= to < levels)
                for chance, to in [(better, level - 1), (1 - better, level + 1)]
                for drift in (-1, 0, 1)
            ]

        offered = range(treatments if 0 <= level < levels else 0)
        return {f"drug {a}": moves(0.7 if a == suits[state] else 0.42) for a in offered}

    return td.Model.from_function(outcomes, [(levels // 2, kind) for kind in range(kinds)])


@dataclass(frozen=True)
class World:
    model: td.Model
    gamma: float
    time_limit: int
    merge: Callable | None = None
    """Gives the name under which a state is logged, where the log cannot tell some apart."""

    @cached_property
    def seen_as(self):
        """The states that the log can have, and the number there of each of the model's."""
        names = list(map(self.merge or (lambda state: state), self.model.states))
        distinct = Names(dict.fromkeys(names))
        return distinct, np.array(list(map(distinct.number, names)))

    @cached_property
    def best(self):
        """The chance of each pair under an optimal policy."""
        pairs = td.solve(self.model, gamma=self.gamma).answer.pairs
        return np.bincount(pairs[pairs >= 0], minlength=len(self.model.action)).astype(float)

    def behaviour(self, epsilon):
        """Optimal, but random with chance `epsilon`."""
        choices = np.diff(self.model.first_pair)[self.model.pair_state]
        return (1 - epsilon) * self.best + epsilon / choices

    def value(self, chances):
        """Exact, with no time limit, and as a reward."""
        chain = self.model.bellman.mixed_chain(chances)
        return float(self.model.start @ Criterion(self.gamma).evaluate(chain))

    def extended(self, log, chances, behaviour):
        """A policy for the pairs of `log` as one for the model. Elsewhere it is `behaviour`."""
        model, state = self.model, self.seen_as[1][self.model.pair_state]
        table = np.zeros((len(log.states), len(model.actions)))
        table[log.pair_state, log.outcomes.action] = chances
        return np.where(log.outcomes.has_actions[state], table[state, model.action], behaviour)

    def log(self, behaviour, episodes, seed, with_probabilities=False):
        model, generator = self.model, np.random.default_rng(seed)
        pair_of = np.repeat(np.arange(len(model.action)), np.diff(model.first_outcome))
        # Each acting state owns one unit of this scale, so one search draws action and outcome.
        scale, unit = np.cumsum(behaviour[pair_of] * model.probability), model.has_actions.cumsum()
        episode, steps = np.arange(episodes), []
        state = generator.choice(len(model.states), episodes, p=model.start)
        while len(episode) and len(steps) < self.time_limit:
            outcome = np.searchsorted(scale, unit[state] - generator.uniform(1e-9, 1, len(state)))
            steps.append((episode, outcome))
            going_on = ~model.terminated[outcome]
            episode, state = episode[going_on], model.next_state[outcome[going_on]]
        episode, outcome = map(np.concatenate, zip(*steps, strict=True))
        outcome = outcome[np.argsort(episode, kind="stable")]
        pair, (states, numbers) = pair_of[outcome], self.seen_as
        return Log(
            states,
            model.actions,
            numbers[model.pair_state[pair]],
            model.action[pair].astype(int),
            model.outcome_rewards()[outcome],
            numbers[model.next_state[outcome]],
            model.terminated[outcome],
            np.append(0, np.bincount(episode).cumsum()),
            behaviour[pair] if with_probabilities else None,
        )


def frame_of(log):
    states, actions = (np.array([*map(str, names)], object) for names in (log.states, log.actions))
    columns = {"episode": log.episode, "state": states[log.state], "action": actions[log.action]}
    columns |= {"reward": log.reward, "next_state": states[log.next_state]}
    return pd.DataFrame(columns | {"terminated": log.terminated})
