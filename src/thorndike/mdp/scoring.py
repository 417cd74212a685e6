"""Exact values of learned policies, beside the best and the plainest."""

from functools import cached_property
from typing import Any

import numpy as np

from thorndike.errors import InputError
from thorndike.mdp.answer import Answer, Effort
from thorndike.mdp.chain import Chain
from thorndike.mdp.criterion import Criterion, at_start
from thorndike.mdp.endings import state_graph
from thorndike.mdp.front_layout import cost_of_iterating, dissected_model, is_too_large
from thorndike.mdp.fronts import DissectedModel
from thorndike.mdp.graphs import steps_to
from thorndike.mdp.many_policies import QuickModel, banded_model, certain_model, quick_start_values
from thorndike.mdp.model import Model

_MOST_CONSTANT_ACTIONS = 16
_MOST_WORK = 2 * 10**8
_CHEAP, _CHEAP_A_STATE = 10**5, 100  # Up to these costs of a band, dissecting does not pay.


class Scorer:
    """A policy is an action number for each state. All values are rewards, even for costs."""

    def __init__(self, model: Model, criterion: Criterion) -> None:
        self.model, self.criterion = model, criterion

    def __getstate__(self) -> dict[str, Any]:
        """A copy of `quick` would have only writable arrays, which it takes for scratch."""
        return {name: value for name, value in vars(self).items() if name != "quick"}

    def chain_of(self, policy: np.ndarray) -> Chain:
        return self.model.bellman.chain(self.model.pairs_of(policy))

    def values(self, policy: np.ndarray) -> np.ndarray:
        return self.criterion.evaluate(self.chain_of(policy))

    def visits(self, chain: Chain, time_limit: int | None) -> np.ndarray:
        """To each state in an episode, or in its first steps if it goes on for long."""
        visits, going, backward = np.zeros(len(chain.reward)), self.model.start, chain.onward.T
        for _ in range(min(time_limit or _MOST_WORK, 1 + _MOST_WORK // (chain.onward.nnz + 10**5))):
            visits, going = visits + going, backward @ going
            if going.sum() < 1e-12:
                break
        return visits

    def start_values(self, policies: np.ndarray) -> np.ndarray:
        quick, found = self.quick, np.full(len(policies), np.nan)
        if isinstance(quick, DissectedModel):
            found = quick.start_values(policies)
        elif quick:
            found = quick_start_values(quick, policies)
        known: dict[bytes, float] = {}
        for number in np.flatnonzero(np.isnan(found)):
            if (key := policies[number].tobytes()) not in known:
                known[key] = at_start(self.model, self.values(policies[number]))
            found[number] = known[key]
        return found

    @cached_property
    def quick(self) -> QuickModel | DissectedModel | None:
        """The cheapest way to value many policies. It depends on the model and criterion alone."""
        model, criterion, band = self.model, self.criterion, None
        if criterion.horizon:
            return None
        if not criterion.average:
            if certain := certain_model(model, criterion.gamma):
                return certain
            band = banded_model(model, criterion.gamma)
            if band and band.cost <= max(_CHEAP, _CHEAP_A_STATE * len(model.states)):
                return band
        if is_too_large(model):  # Before the search for its reachable states.
            return band
        most_cost = band.cost / 2 if band else cost_of_iterating(model, criterion.gamma)
        return dissected_model(model, criterion, np.flatnonzero(self.reachable), most_cost) or band

    @cached_property
    def reachable(self) -> np.ndarray:
        """By state, whether some policy can get there from a start."""
        graph = state_graph(self.model.bellman, np.ones(len(self.model.action), bool))
        return np.asarray(np.isfinite(steps_to(graph.T, self.model.start > 0)))

    @cached_property
    def _best(self) -> Answer | None:
        bellman = self.model.bellman
        if self.criterion == Criterion():  # What cannot be reached must not make totals unbounded.
            bellman = bellman.only(self.reachable[bellman.pair_state])
        effort = Effort(tolerance=1e-9 * np.abs(bellman.best_rewards).max())
        try:
            best = self.criterion.solve_equations(bellman, effort)
        except InputError:
            return None
        if best.is_useless:
            return None
        places = best.pairs - bellman.first_pair[:-1]
        pairs = np.where(best.pairs < 0, best.pairs, self.model.first_pair[:-1] + places)
        return Answer(pairs, best.achieved, best.error_bound)

    @property
    def optimal_value(self) -> float | None:
        """None if total reward is unbounded, or beyond floating point."""
        return None if self._best is None else at_start(self.model, self._best.values)

    @cached_property
    def baseline_value(self) -> float:
        """The better of acting at random, and always taking one action wherever it is legal."""
        model = self.model
        even = 1.0 / np.diff(model.first_pair)[model.pair_state]
        policies = [even]
        if len(model.actions) <= _MOST_CONSTANT_ACTIONS and len(model.next_state) <= 10**6:
            for action in range(len(model.actions)):
                is_legal = model.pairs_of(np.full(len(model.states), action)) >= 0
                policies.append(np.where(is_legal[model.pair_state], model.action == action, even))
        chains = map(model.bellman.mixed_chain, policies)
        values = [at_start(model, self.criterion.evaluate(chain)) for chain in chains]
        return max((value for value in values if not np.isnan(value)), default=-np.inf)

    def optimal_cut_off(self, time_limit: int) -> float | None:
        """The chance that the best policy, on its way to an end, is still going at the limit."""
        if self._best is None:
            return None
        chain = self.model.bellman.chain(self._best.pairs)
        going, backward = self.model.start, chain.onward.T
        for step in range(time_limit):
            going = backward @ going
            if going.sum() < 1e-3:
                return float(going.sum())
            if step * (chain.onward.nnz + 5000) > _MOST_WORK:
                return None
        return float(going[chain.reaches(chain.ends)].sum())

    def likeliest_path(self, policy: np.ndarray, most_steps: int = 100_000) -> list[int]:
        """From the likeliest start, by each action's likeliest outcome, until an end or a loop."""
        model, pairs = self.model, self.model.pairs_of(policy)
        path = {int(np.argmax(model.start)): None}
        while len(path) < most_steps and (pair := pairs[next(reversed(path))]) >= 0:
            first, last = model.first_outcome[pair : pair + 2]
            likeliest = first + np.argmax(model.probability[first:last])
            if (state := int(model.next_state[likeliest])) in path:
                break
            path[state] = None
            if model.terminated[likeliest]:
                break
        return list(path)
