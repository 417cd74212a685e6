"""The agent for problems whose states are vectors, when none is named."""

from thorndike.agents.agent import Agent
from thorndike.agents.lambda_methods import SarsaLambda
from thorndike.agents.schedules import Decay
from thorndike.engine.spaces import Box, Spaces
from thorndike.values.tiles import Tiles


def continuous_default(spaces: Spaces) -> Agent:
    """SARSA(lambda) on tiles. Both rates fall, so that the last policy is not a chance one."""
    is_short = isinstance(spaces.states, Box) and len(spaces.states.low) <= 2
    return SarsaLambda(
        alpha=Decay(0.3, 0.999997, floor=0.01),
        epsilon=Decay(0.2, 0.999993, floor=0.001),
        lambda_=0.85,
        values=Tiles(16 if is_short else None, tiles=12),  # Longer states get 16 or more anyway.
    )
