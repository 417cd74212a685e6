"""A learner in action: told what happened, it answers with its next action."""

from typing import NamedTuple

from thorndike.agents.agent import Agent, Setup
from thorndike.engine.contracts import Learner, State, Step
from thorndike.engine.parts import part
from thorndike.engine.random import Random, seeded
from thorndike.engine.spaces import Spaces
from thorndike.engine.tree import coerced, notify

NO_ACTION = -1


@part
class Actor(NamedTuple):
    learner: Learner
    random: Random

    def start(self, state: State) -> int:
        notify(self.learner, "begin", (state,))
        return self.learner.act(state, self.random)

    def respond(self, step: Step) -> int:
        """Learn from `step`, and return the next action unless the episode is over."""
        chosen = self.learner.learn(step, self.random)
        notify(self.learner, "tick", (step,))
        return NO_ACTION if step.ends_episode() else self._next_action(chosen, step.next_state)

    def is_waiting(self) -> bool:
        return notify(self.learner, "needs_service", ())

    def _next_action(self, chosen: int | None, state: State) -> int:
        if chosen is None:  # As an argument, this is settled when compiling.
            return self.learner.act(state, self.random)
        return chosen


def new_actor(agent: Agent, spaces: Spaces, seed: int) -> Actor:
    return Actor(coerced(agent.build(Setup(spaces, seed))), seeded(seed, "agent"))
