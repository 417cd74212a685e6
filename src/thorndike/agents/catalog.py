"""The library's agents, by name."""

import importlib
import pkgutil
from typing import Any

from thorndike import agents, values
from thorndike.agents.agent import Agent
from thorndike.engine import settings

for package in (agents, values):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)

AGENTS: dict[str, type[Agent]] = {
    cls.name: cls
    for cls in settings.OUR_SETTINGS.values()
    if issubclass(cls, Agent) and vars(cls).get("name")
}


def parse(text: str) -> Any:
    """`settings.parse`, with every setting of the library known."""
    return settings.parse(text)
