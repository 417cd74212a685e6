"""The agent for problems whose states are vectors, when none is named."""

from thorndike.agents.agent import Agent
from thorndike.agents.lambda_methods import SarsaLambda
from thorndike.engine.spaces import Spaces


def continuous_default(spaces: Spaces) -> Agent:
    return SarsaLambda()
