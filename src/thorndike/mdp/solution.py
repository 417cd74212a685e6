"""An optimal policy, read by the model's own names."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from thorndike.engine.names import ByName
from thorndike.engine.settings import whole
from thorndike.errors import InputError
from thorndike.mdp.answer import Answer, Effort
from thorndike.mdp.bellman import STOP
from thorndike.mdp.chain import TRANSIENT
from thorndike.mdp.criterion import Criterion, at_start
from thorndike.mdp.model import Model


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """Values are costs if the model has costs. Margins and losses are never negative."""

    model: Model
    criterion: Criterion
    answer: Answer
    effort: Effort

    @cached_property
    def policy(self) -> ByName:
        """The best action in each state, or None if it has none.

        With a horizon, at the first step.
        """
        return self._actions(self.answer.pairs)

    def policy_at(self, step: int) -> ByName:
        """The best actions after `step` steps of the horizon."""
        if self.answer.schedule is None:
            raise InputError("Only a policy for a horizon changes with the step. Use `policy`.")
        places = self.answer.schedule[whole(0, len(self.answer.schedule) - 1)("step", step)]
        return self._actions(np.where(places == STOP, STOP, self.model.first_pair[:-1] + places))

    @cached_property
    def values(self) -> ByName:
        """For the average: relative values, 0 in the first state of each closed class."""
        return self.reported(self.answer.values)

    @cached_property
    def gains(self) -> ByName | None:
        """For the average: the long-run average a step from each state."""
        return None if self.answer.gains is None else self.reported(self.answer.gains)

    @property
    def gain(self) -> float | ByName | None:
        """One number if all states share it, and else `gains`."""
        if self.gains is None or np.ptp(self.gains.array) > self.error_bound:
            return self.gains
        return self.start_value

    @property
    def start_value(self) -> float:
        """The criterion, averaged over the starts."""
        return self.model.sign * at_start(self.model, self.answer.achieved) + 0.0

    @property
    def error_bound(self) -> float:
        """No value or gain is further from the optimum, and the policy loses no more."""
        return self.answer.error_bound

    @property
    def history(self) -> list[float]:
        return self.effort.history

    @cached_property
    def runner_up(self) -> ByName:
        return self._actions(self._runners_up)

    @cached_property
    def margin(self) -> ByName:
        """What taking the runner-up once would lose. NaN where there is none."""
        return ByName(self.model.states, np.append(self.regrets, np.nan)[self._runners_up])

    @cached_property
    def regrets(self) -> np.ndarray:
        """By pair: what taking it once, and acting best afterward, loses.

        inf if it lowers the gain.
        """
        bellman, answer = self.model.bellman, self.answer
        later = answer.values if answer.next_values is None else answer.next_values
        q, best = bellman.q_values(later, self.criterion.gamma), answer.pairs[bellman.pair_state]
        regrets: np.ndarray = np.maximum(q[best] - q[:-1], 0.0)
        if answer.gains is not None:
            reach = bellman.onward @ answer.gains
            regrets[reach[:-1] < reach[best] - self.error_bound - bellman.rounding(reach)] = np.inf
        return regrets

    @cached_property
    def _runners_up(self) -> np.ndarray:
        scores = np.append(-np.minimum(self.regrets, np.finfo(float).max), 0.0)
        scores[self.answer.pairs] = -np.inf
        return self.model.bellman.best_pairs(scores)

    def endless_states(self) -> np.ndarray:
        """For total reward, where ends exist: the states that the policy never leaves."""
        if self.criterion != Criterion() or not self.model.bellman.can_end:
            return np.empty(0, int)
        return np.flatnonzero(self.model.bellman.chain(self.answer.pairs).classes != TRANSIENT)

    def columns(self) -> dict[str, Any]:
        """The answer as a table, with a row for each state."""
        columns: dict[str, Any] = {"state": self.model.states, "action": self.policy.values()}
        columns |= {"value": self.values.array, "runner_up": self.runner_up.values()}
        return (
            columns
            | {"margin": self.margin.array}
            | ({"gain": self.gains.array} if self.gains else {})
        )

    def schedule_columns(self) -> dict[str, Any]:
        """For a horizon: each state's best action, in a row for each step at which it changes."""
        assert self.answer.schedule is not None
        schedule, model = self.answer.schedule, self.model
        states, steps = np.nonzero((np.diff(schedule, axis=0, prepend=STOP) != 0).T)
        actions = model.action[model.first_pair[states] + schedule[steps, states]]
        named = (
            [model.states[s] for s in states.tolist()],
            [model.actions[a] for a in actions.tolist()],
        )
        return {"state": named[0], "from_step": steps, "action": named[1]}

    def reported(self, rewards: np.ndarray) -> ByName:
        return ByName(self.model.states, self.model.sign * rewards + 0.0)  # Adding 0 clears -0.

    def _actions(self, pairs: np.ndarray) -> ByName:
        return ByName(self.model.states, self.model.actions_of(pairs), self.model.actions)

    def describe(self) -> str:
        return self.criterion.describe("cost" if self.model.costs else "reward")

    def __repr__(self) -> str:
        return (
            f"Solution({self.describe()}: {self.start_value:.7g} from the start, "
            f"within {self.error_bound:.1g}; policy {self.policy})"
        )
