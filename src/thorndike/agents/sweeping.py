"""Prioritized sweeping (Moore and Atkeson, 1993), with expected updates."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.agents.agent import PlanningAgent, Setup
from thorndike.agents.count_model import CountModel, new_count_model
from thorndike.agents.exploration import Chooser
from thorndike.agents.priority_queue import PriorityQueue, new_priority_queue
from thorndike.engine.contracts import Learner, Step
from thorndike.engine.memory import enlarged, zeros
from thorndike.engine.parts import part
from thorndike.engine.random import Random
from thorndike.engine.settings import number, option, whole
from thorndike.values.table import Table, new_table

_LINK = np.dtype([("state", "i8"), ("action", "i8"), ("next", "i8")])


@part
class Predecessors(NamedTuple):
    """For each state, a linked list of the pairs that have led to it. Link 0 ends a list."""

    first: np.ndarray
    links: np.ndarray
    used: np.ndarray

    def add(self, step: Step) -> None:
        self.used[0] += 1
        link = self.links[self.used[0]]
        link["state"], link["action"] = step.state, step.action
        link["next"], self.first[step.next_state] = self.first[step.next_state], self.used[0]

    def needs_service(self) -> bool:
        return bool(self.used[0] + 1 >= len(self.links))

    def service(self) -> Predecessors:
        return self._replace(links=enlarged(self.links, 3 * len(self.links)))


@part
class SweepingRule(NamedTuple):
    values: Table
    state_values: np.ndarray
    model: CountModel
    predecessors: Predecessors
    queue: PriorityQueue  # States whose change in value has not yet reached their predecessors.
    pending: np.ndarray  # The next link to update, so that a long list can span several steps.
    updates: np.ndarray  # How many it has made. It makes none from an empty queue.
    chooser: Chooser
    gamma: float
    planning_steps: int

    def act(self, state: int, random: Random) -> int:
        return self.chooser.choose(self.values.at(state), random)

    def learn(self, step: Step, random: Random) -> None:
        known = self.model.count_outcomes(step.state, step.action)
        self.model.record(step, step.discount(self.gamma))
        if self.model.count_outcomes(step.state, step.action) > known and not step.terminated:
            self.predecessors.add(step)
        self._back_up(step.state, step.action)
        for _ in range(self.planning_steps):
            while self.pending[0] == 0 and not self.queue.is_empty():
                self.pending[0] = self.predecessors.first[uint64(self.queue.pop())]
            if self.pending[0] == 0:
                break
            link = self.predecessors.links[uint64(self.pending[0])]
            self.pending[0] = link["next"]
            self._back_up(link["state"], link["action"])

    def _back_up(self, state: int, action: int) -> None:
        self.updates[0] += 1
        pair = self.model.pair(state, action)
        rewards, _, onward = self.model.totals(pair, self.state_values)
        self.values.move_toward(state, action, (rewards + onward) / pair["visits"], 1.0)
        best = self.values.at(state).best
        if best != self.state_values[uint64(state)]:
            self.queue.urge(state, abs(best - self.state_values[uint64(state)]))
            self.state_values[uint64(state)] = best


@dataclass(frozen=True, kw_only=True)
class PrioritizedSweeping(PlanningAgent):
    """Plan backward on a learned model, from the states whose values have changed most."""

    name = "prioritized-sweeping"

    planning_steps: int = option(
        10, "The most updates from the model after each step.", whole(0, 10**7)
    )
    threshold: float = option(1e-6, "A smaller change in value is not passed on.", number(0))

    def build(self, setup: Setup) -> Learner:
        states = setup.spaces.num_states
        first, used = zeros((states,), np.int64), np.zeros(1, np.int64)
        return SweepingRule(
            values=new_table(setup.spaces, self.initial, setup.generator),
            state_values=np.full(states, self.initial),
            model=new_count_model(setup.spaces),
            predecessors=Predecessors(first, zeros((1024,), _LINK), used),
            queue=new_priority_queue(states, self.threshold),
            pending=np.zeros(1, np.int64),
            updates=np.zeros(1, np.int64),
            chooser=self.build_chooser(setup),
            gamma=self.gamma,
            planning_steps=self.planning_steps,
        )
