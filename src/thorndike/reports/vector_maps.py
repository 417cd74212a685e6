"""Values and policy over a plane of states that are pairs of bounded numbers."""

import numpy as np

from thorndike.engine.names import Names
from thorndike.engine.spaces import Box
from thorndike.errors import InputError
from thorndike.experiments.run import Run
from thorndike.problems.problem import Panel
from thorndike.reports.figures import plotting
from thorndike.reports.maps import draw_actions, draw_numbers
from thorndike.reports.page import Plot

_SIDE = 41


def draw_vector_maps(plots: list[Plot], run: Run, box: Box) -> None:
    if len(box.low) != 2 or np.abs([box.low, box.high]).max() > 1e12:
        return
    across, up = np.linspace(box.low, box.high, _SIDE).T
    points, states = [(x, y) for y in up[::-1] for x in across], Names(range(_SIDE**2))
    rows, columns = (
        tuple(f"{number:.2g}" for number in axis.round(12)) for axis in (up[::-1], across)
    )
    panel = Panel(
        np.arange(len(points)).reshape(_SIDE, _SIDE),
        "",
        "Second number",
        "First number",
        rows,
        columns,
    )
    try:
        values = np.array([run.values[point] for point in points])
    except InputError:  # A saved run of the user's own code cannot be asked.
        return
    with plotting(
        plots, "Values", "The learner's own estimates, which are a guess where it never went.", 3.8
    ) as axes:
        draw_numbers(axes, panel, states, values, "Learned value")
    if not run.summary.predicts:
        policy = np.array([run.actions.number(run.policy[point]) for point in points])
        with plotting(plots, "Policy", "The greedy action in each state.", 3.8) as axes:
            draw_actions(axes, panel, states, run.actions, policy)
