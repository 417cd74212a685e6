"""The library's agents, by name."""

from thorndike.agents.agent import Agent
from thorndike.agents.dyna import DynaQ
from thorndike.agents.q_learning import QLearning

_CLASSES: list[type[Agent]] = [
    QLearning,
    DynaQ,
]
AGENTS = {cls.name: cls for cls in _CLASSES}
