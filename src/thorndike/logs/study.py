"""Choose a policy on some episodes of a log, and assess it on the others."""

from dataclasses import dataclass

import numpy as np

from thorndike.engine.random import stream_seed
from thorndike.engine.settings import Settings, fraction, number, one_of, option, whole
from thorndike.errors import InputError
from thorndike.logs.assessment import MOST_UNTRIED, Assessment
from thorndike.logs.fit import Fit
from thorndike.logs.log import Log
from thorndike.logs.methods import cautious, fit_and_solve
from thorndike.logs.model_estimate import ModelEstimate

METHODS = CAUTIOUS, FIT_AND_SOLVE, Q_LEARNING = "cautious", "fit-and-solve", "q-learning"
_LARGEST_REWARD = 1e100


@dataclass(frozen=True)
class LogStudy(Settings):
    is_internal = True

    gamma: float = option(0.99, "The discount for each step.", fraction)
    method: str = option(CAUTIOUS, "How the policy is chosen.", one_of(*METHODS))
    min_count: int = option(10, "Actions seen less often keep their logged chances.", whole(1))
    held_out: float = option(0.5, "The share of episodes kept for scoring.", number(0.05, 0.95))
    seed: int = option(0, "Decides which episodes are held out.", whole())

    def improve(self, log: Log) -> Assessment:
        self._check(log)
        order = np.random.default_rng(stream_seed(self.seed, "held out")).permutation(log.episodes)
        held_out = order < min(round(self.held_out * log.episodes), log.episodes - 1)
        fit = Fit(log, ~held_out[log.episode], self.gamma)
        fewest = self.min_count if self.method == CAUTIOUS else 1
        had_choice = bool((log.by_state(fit.counts >= fewest) > 1).any())
        return self._assess(log, held_out, self._choose(fit), had_choice)

    def evaluate(self, log: Log, chances: np.ndarray) -> Assessment:
        """A policy that was made without this log is scored on all of it."""
        self._check(log)
        return self._assess(log, np.ones(log.episodes, bool), chances, True)

    def _choose(self, fit: Fit) -> np.ndarray:
        if self.method == Q_LEARNING:
            from thorndike.logs.replaying import replayed_q_learning  # Imports the agents.

            return replayed_q_learning(fit, self.seed)
        return cautious(fit, self.min_count) if self.method == CAUTIOUS else fit_and_solve(fit)

    def _check(self, log: Log) -> None:
        if self.gamma == 1 and not log.terminated.any():
            raise InputError(
                "No episode of the log terminates, so at gamma 1 its total has no end. "
                "Use a gamma below 1."
            )
        if np.abs(log.reward).max() > _LARGEST_REWARD:
            raise InputError(f"A reward is over {_LARGEST_REWARD:g}. Scale the rewards down.")

    def _assess(
        self, log: Log, held_out: np.ndarray, chances: np.ndarray, had_choice: bool
    ) -> Assessment:
        whole_log = Fit(log, np.ones(len(log.state), bool), self.gamma)
        model = ModelEstimate(whole_log, held_out, chances)
        if (trapped := model.visits * model.policy.endless).sum() > MOST_UNTRIED:
            raise InputError(
                f"As far as the log shows, the policy never ends from state "
                f"{log.states[int(trapped.argmax())]!r}, so at gamma 1 its total has no limit. "
                "Use a gamma below 1."
            )
        return Assessment(model, had_choice)
