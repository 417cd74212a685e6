"""The one loop in which every learner meets every world."""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy import uint64

from thorndike.agents.actor import Actor, new_actor
from thorndike.agents.agent import Agent
from thorndike.engine.constants import require_unchanged
from thorndike.engine.contracts import Actions, State, StateSlots, Step, World, outcome
from thorndike.engine.hints import seldom
from thorndike.engine.parts import part
from thorndike.engine.random import Random, seeded
from thorndike.engine.spaces import Spaces
from thorndike.engine.tree import borrow

RUNNING, LOG_FULL, WAITING = range(3)
BAD_START, BAD_ACTION, BAD_NEXT_STATE, BAD_REWARD, BAD_DURATION = range(3, 8)
POSITION = np.dtype(
    [
        ("steps", "i8"),
        ("action", "i8"),
        ("age", "i8"),
        ("total", "f8"),
        ("status", "i8"),
        ("culprit", "f8"),  # The number at fault.
    ]
)
Cursor = tuple[State, int, int, float, int]
"""The state, the action chosen for it, the episode's steps and reward so far, and the status."""


class Log(Protocol):
    def record_step(self, step: Step) -> None: ...

    def record_episode(self, total: float, length: int, terminated: bool) -> bool:
        """True ends the chunk."""


@part
class Interaction(NamedTuple):
    """All that changes is in arrays, so the loop can stop after any step and go on later."""

    world: World
    random: Random  # The world's. The agent has its own.
    agent: Actor
    log: Log
    states: StateSlots  # The present state and the next.
    actions: Actions
    time_limit: int
    position: np.ndarray

    def run(self, steps: int) -> None:
        """Take `steps` more steps, or fewer if the status stops being RUNNING."""
        cursor, taken = self.resume(), 0
        while taken < steps and cursor[4] == RUNNING:
            cursor = self.advance(cursor)
            taken += 1
        self.suspend(cursor, taken)

    def with_agent(self, agent: Any) -> Any:
        world, random, _, log, states, actions, time_limit, position = self
        return Interaction(world, random, agent, log, states, actions, time_limit, position)

    def resume(self) -> Cursor:
        at = self.position[0]
        return self.states.held(0), at["action"], at["age"], at["total"], RUNNING

    def suspend(self, cursor: Cursor, taken: int) -> None:
        at = self.position[0]
        self.states.hold(0, cursor[0])
        at["action"], at["age"], at["total"], at["status"] = cursor[1:]
        at["steps"] += taken

    def advance(self, cursor: Cursor) -> Cursor:
        if cursor[2] == 0:
            seldom()
            cursor = self.open_episode(cursor, self.world.reset(self.random))
            if cursor[4] != RUNNING:
                return cursor
        return self.move(cursor)

    def move(self, cursor: Cursor) -> Cursor:
        return self.absorb(cursor, *outcome(*self.world.step(cursor[0], cursor[1], self.random)))

    def open_episode(self, cursor: Cursor, first: State) -> Cursor:
        if not self.states.admits(first):
            return self._fail(cursor, BAD_START, self.states.flaw(first))
        state = self.states.carry(0, first)
        return self.acting(state, self.agent.start(state), 0, 0.0, RUNNING)

    def absorb(
        self,
        cursor: Cursor,
        reached: State,
        reward: float,
        terminated: bool,
        truncated: bool,
        duration: float,
    ) -> Cursor:
        """Learn from what the cursor's action led to, and choose the next."""
        state, action, age, total, _ = cursor
        if not self.states.admits(reached):
            return self._fail(cursor, BAD_NEXT_STATE, self.states.flaw(reached))
        if math.isnan(reward - reward):  # The cheapest test that it is finite.
            return self._fail(cursor, BAD_REWARD, reward)
        if not 0.0 <= duration < np.inf:
            return self._fail(cursor, BAD_DURATION, duration)

        next_state, age, total = self.states.carry(1, reached), age + 1, total + reward
        truncated |= age >= self.time_limit
        step = Step(state, action, reward, next_state, terminated, truncated, duration)
        next_action = self.agent.respond(step)
        self.log.record_step(step)
        status = WAITING if self.agent.is_waiting() else RUNNING
        if step.ends_episode():
            seldom()
            is_full = self.log.record_episode(total, age, terminated)
            return state, action, 0, 0.0, max(status, LOG_FULL * is_full)
        return self.acting(self.states.carry(0, next_state), next_action, age, total, status)

    def acting(self, state: State, action: int, age: int, total: float, status: int) -> Cursor:
        is_action = uint64(np.int64(action)) < uint64(self.actions.size())
        is_legal = is_action and self.actions.allows(state, action)
        return state, action, age, total, status if is_legal else BAD_ACTION

    def _fail(self, cursor: Cursor, status: int, culprit: float) -> Cursor:
        seldom()
        self.position[0]["culprit"] = culprit
        return cursor[0], cursor[1], cursor[2], cursor[3], status


def run_steps(interaction: Interaction, steps: int) -> None:
    borrow(interaction).run(steps)


def new_interaction(
    world: Any, spaces: Spaces, agent: Agent, log: Log, time_limit: int | None, seed: int
) -> Interaction:
    actor, position = new_actor(agent, spaces, seed), np.zeros(1, POSITION)
    require_unchanged((world, actor))
    limit = time_limit or np.iinfo(np.int64).max
    return Interaction(
        world, seeded(seed, "world"), actor, log, spaces.slots(2), spaces.legal, limit, position
    )
