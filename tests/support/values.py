"""Values built by hand. Their methods run as plain Python, so nothing compiles."""

import numpy as np

from thorndike.engine.contracts import Step
from thorndike.engine.names import Names
from thorndike.engine.spaces import Box, Spaces, every_action
from thorndike.engine.tree import notify
from thorndike.values.choosing import new_values


def box(*bounds):
    return Box(*np.array(bounds, float).T)


def spaces_of(states, actions=1):
    names = states if isinstance(states, Box) else Names(states)
    return Spaces(names, Names(range(actions)), every_action(actions))


def built(representation, states, actions=1, initial=0.0, gamma=1.0):
    generator = np.random.default_rng(0)
    return new_values(representation, spaces_of(states, actions), initial, generator, gamma)


def dense_gradient(values, state, action=0):
    gradient, dense = values.gradient(state, action), np.zeros(len(values.cells))
    cells = [gradient.cell(entry) for entry in range(gradient.size())]
    assert len(set(cells)) == len(cells)
    dense[cells] = [gradient.slope(entry) for entry in range(gradient.size())]
    return dense


def visit(values, states, reward=0.0):
    for state in states:
        values.value(state, 0)
        notify(values, "tick", (Step(state, 0, reward, state, False, False, 1.0),))
