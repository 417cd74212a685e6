"""The command's names for agents' options."""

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
    from thorndike.agents.agent import ValueAgent
    from thorndike.agents.schedules import Decay
    from thorndike.api.agents import agent_named
    from thorndike.engine.settings import fraction

    if name is None and not options:
        return None
    options = dict(options)
    if "epsilon_decay" in options:
        start = options.get("epsilon", ValueAgent.epsilon)
        if not isinstance(start, int | float):
            raise InputError("With a decay, give epsilon as a number.")
        options["epsilon"] = Decay(
            fraction("epsilon", start), fraction("The decay", options.pop("epsilon_decay"))
        )
    if name in (None, "q-learning") and "planning_steps" in options:
        name = "dyna-q"
    return agent_named(name or "q-learning", **options)
