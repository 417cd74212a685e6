"""Acting on learned values, without exploring or learning."""

from collections.abc import Callable
from copy import copy
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from thorndike.agents.agent import Agent
from thorndike.agents.controller import Controller
from thorndike.engine.compile import compiled
from thorndike.engine.contracts import State
from thorndike.engine.parts import part
from thorndike.engine.random import Random, stream_seed
from thorndike.engine.spaces import Box, MaskedActions, Spaces
from thorndike.errors import InputError
from thorndike.experiments.drivers import new_driver, start_interaction
from thorndike.experiments.episode_log import new_episode_log
from thorndike.experiments.interrupts import stop_if_asked
from thorndike.problems.problem import Problem
from thorndike.values.contract import Values

_UNLIMITED_EPISODE = 10_000


def legal_values(table: np.ndarray, spaces: Spaces) -> np.ndarray:
    """`table` with -inf for illegal actions, in states that have a legal one."""
    if not isinstance(spaces.legal, MaskedActions):
        return table
    mask = spaces.legal.mask
    return np.where(mask | ~mask.any(axis=1, keepdims=True), table, -np.inf)


def greedy_policy(table: np.ndarray, spaces: Spaces, has_actions: np.ndarray | None) -> np.ndarray:
    """The first best legal action in each state, and -1 where nothing is ever chosen."""
    policy = legal_values(table, spaces).argmax(axis=1).astype(np.min_scalar_type(-table.shape[1]))
    return policy if has_actions is None else np.where(has_actions, policy, -1)


@part
class GreedyRule(NamedTuple):
    values: Values

    def act(self, state: State, random: Random) -> int:
        return self.values.at(state).greedy(uint64(0))


def greedy_trial(problem: Problem, values_for: Callable[[Spaces], Values]) -> tuple[Problem, Agent]:
    """Without a time limit, or if a wrapper has overruled it, episodes stop at 10,000 steps."""
    limited, limit = copy(problem.for_trials()), problem.time_limit or _UNLIMITED_EPISODE
    limited.time_limit = max(limit, _UNLIMITED_EPISODE) if problem.stops_itself else limit
    limited.stops_itself = False
    return limited, Controller(lambda spaces: GreedyRule(values_for(spaces)))


def trial_seed(seed: int) -> int:
    return stream_seed(seed, "greedy")


def play_greedily(
    problem: Problem, values_for: Callable[[Spaces], Values], episodes: int, seed: int
) -> np.ndarray:
    """The total reward of each episode."""
    trial = greedy_trial(problem, values_for)
    started = start_interaction(*trial, new_episode_log, trial_seed(seed))
    driver, returns = new_driver(*started), list[float]()
    log: Any = driver.interaction.log
    while len(returns) < episodes:
        driver.advance(2**16, log.expect(episodes - len(returns)))
        stop_if_asked()
        returns += log.drain()["total"].tolist()
    return np.array(returns)


def _best(values: Values, state: State) -> tuple[int, float]:
    choices = values.at(state)
    return choices.greedy(uint64(0)), choices.best


class ByVector:
    """For vector states: the greedy action's name, or without `spaces` the best value."""

    def __init__(self, values: Values, box: Box, spaces: Spaces | None = None) -> None:
        self._values, self._size, self._spaces = values, len(box.low), spaces
        self._best = compiled(_best, values, np.zeros(self._size))

    def __getitem__(self, state: Any) -> Any:
        vector = np.array(state, np.float64).reshape(-1)
        if len(vector) != self._size or not np.isfinite(vector).all():
            raise InputError(f"A state must be {self._size} finite numbers, not {state!r}.")
        action, value = self._best(self._values, vector)
        if not self._spaces:
            return value
        # A world may cut an action short, as one does an order that would overfill its store.
        taken = getattr(self._spaces.afterstates, "action_taken", None)
        return taken(vector, action) if taken else self._spaces.actions[action]

    __call__ = __getitem__
    __iter__ = None
