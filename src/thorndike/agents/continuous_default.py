"""The agent for problems whose states are vectors, when none is named."""

from thorndike.agents.agent import Agent
from thorndike.agents.lambda_methods import SarsaLambda
from thorndike.agents.schedules import Decay
from thorndike.engine.spaces import Spaces


def continuous_default(spaces: Spaces) -> Agent:
    """SARSA(lambda) on tiles. Both rates fall, so that the last policy is not a chance one."""
    return SarsaLambda(alpha=Decay(0.2, 0.999997, 0.01), epsilon=Decay(0.1, 0.99999, 0.002))
