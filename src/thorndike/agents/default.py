"""The agent that `train` uses when none is named."""

from thorndike.agents.agent import Agent
from thorndike.agents.q_learning import QLearning
from thorndike.engine.spaces import Spaces


def default_agent(spaces: Spaces) -> Agent:
    return QLearning()
