"""A learner run as plain Python on steps that a test dictates."""

import numpy as np

import thorndike as td
from thorndike.agents.actor import new_actor
from thorndike.engine.names import Names
from thorndike.engine.spaces import MaskedActions, Spaces
from thorndike.engine.tree import serviced


class Lesson:
    """`table` sets the first values, and `legal` is a mask of states by actions."""

    def __init__(self, agent, table=None, *, states=3, actions=2, legal=None, seed=0):
        states, actions = (
            np.shape(table) if table is not None and legal is None else (states, actions)
        )
        mask = np.ones((states, actions), bool) if legal is None else np.array(legal, bool)
        names = (Names(range(size)) for size in mask.shape)
        self.actor = new_actor(agent, Spaces(*names, MaskedActions(mask)), seed)
        if table is not None:
            self.table[:] = table

    @property
    def learner(self):
        return self.actor.learner

    @property
    def table(self):
        return self.learner.values.table()

    def start(self, state):
        with np.errstate(over="ignore"):
            return self.actor.start(state)

    def step(self, state, action, reward, reached, terminated=False, truncated=False, duration=1.0):
        step = td.Step(state, action, reward, reached, terminated, truncated, duration)
        with np.errstate(over="ignore"):
            chosen = self.actor.respond(step)
        if self.actor.is_waiting():
            self.actor = serviced(self.actor)
        return chosen

    def episode(self, *steps):
        self.start(steps[0][0])
        for step in steps:
            self.step(*step)
        return self
