"""The agent that `train` uses when none is named."""

from thorndike.agents.agent import Agent
from thorndike.agents.continuous_default import continuous_default
from thorndike.agents.optimistic import OptimisticPlanner
from thorndike.agents.q_learning import QLearning
from thorndike.engine.spaces import Box, Spaces

_MOST_PLANNED_PAIRS = (
    10**6
)  # A model takes about 200 bytes a pair, and needs several tries of each.


def default_agent(spaces: Spaces) -> Agent:
    if isinstance(spaces.states, Box):
        return continuous_default(spaces)
    if spaces.num_states * spaces.num_actions > _MOST_PLANNED_PAIRS:
        return QLearning()
    return OptimisticPlanner()
