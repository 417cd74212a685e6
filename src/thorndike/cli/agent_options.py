"""The command's names for agents' options."""

import dataclasses
from typing import Annotated, Any

from thorndike.cli.options import text
from thorndike.errors import InputError

Alpha = Annotated[str | None, text("The step size: a number, 'Decay(0.5, 0.999)' or 'ByVisits()'.")]
Epsilon = Annotated[str | None, text("The chance of a random action.", "--epsilon", "--rar")]
EpsilonDecay = Annotated[
    str | None, text("Multiply epsilon by this after each step.", "--epsilon-decay", "--radr")
]
PlanningSteps = Annotated[
    str | None, text("Dyna-Q's updates from its model a step.", "--planning-steps", "--dyna")
]
Initial = Annotated[str | None, text("The first values: a number, or random.")]


def chosen_agent(name: str | None, options: dict[str, Any]) -> Any:
    """None for the default agent. Options alone mean Q-learning, or with planning steps Dyna-Q."""
    from thorndike.agents.schedules import Decay
    from thorndike.api.agents import agent_named
    from thorndike.engine.settings import fraction

    if name is None and not options:
        return None
    options = dict(options)
    decay = options.pop("epsilon_decay", None)
    if name in (None, "q-learning") and "planning_steps" in options:
        name = "dyna-q"
    agent: Any = agent_named(name or "q-learning", **options)
    if decay is None:
        return agent
    if not isinstance(start := getattr(agent, "epsilon", None), float):
        raise InputError("A decay needs an agent whose epsilon is a number.")
    return dataclasses.replace(agent, epsilon=Decay(start, fraction("The decay", decay)))
