import numpy as np
from matplotlib.figure import Figure

from thorndike.engine.names import Names
from thorndike.problems.problem import Panel
from thorndike.reports.maps import draw_actions


def test_numbered_actions_are_drawn_as_amounts_beside_an_unused_word():
    axes, actions = Figure().subplots(), Names([10, 20, 30, 40, "refuse"])
    draw_actions(axes, Panel(np.arange(4).reshape(2, 2)), Names(range(4)), actions, np.arange(4))
    assert axes.images[0].get_array().tolist() == [[10, 20], [30, 40]]
