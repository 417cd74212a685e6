"""What is read off a learner as it trains, to be scored."""

from typing import Any

import numpy as np

from thorndike.engine.contracts import Learner
from thorndike.engine.spaces import Box, Spaces
from thorndike.experiments.faults import require_finite
from thorndike.experiments.greedy import greedy_policy
from thorndike.experiments.interaction import Interaction
from thorndike.problems.problem import Problem


def snapshot(
    interaction: Interaction, spaces: Spaces, problem: Problem, predicts: bool
) -> np.ndarray:
    """The greedy policy, or a predictor's values. Nothing where states are vectors."""
    require_finite(interaction)
    if isinstance(spaces.states, Box):
        return np.empty(0, np.int8)
    table = interaction.agent.learner.values.table()
    return np.array(table[:, 0]) if predicts else greedy_policy(table, spaces, problem.has_actions)


def measures_of(world: Any, problem: Problem) -> np.ndarray:
    return np.array(world.measures if problem.measure_names else [], float)


def worth_in(learner: Learner) -> Any:
    """The values that say what states are worth. A policy learner's own are only preferences."""
    return getattr(learner, "critic", learner).values
