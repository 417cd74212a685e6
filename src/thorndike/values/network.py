"""Values from a small neural network, with an output for each action."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.contracts import Actions, State, Step
from thorndike.engine.parts import called, part
from thorndike.engine.settings import instance, number, one_of, option, optional, whole
from thorndike.engine.spaces import Spaces
from thorndike.engine.tree import borrow
from thorndike.values.choices import Choices, cell_of, choices_from
from thorndike.values.coding import Coding, Recent, new_recent, tabulated
from thorndike.values.contract import Representation, Values
from thorndike.values.divergence import Watch, new_watch
from thorndike.values.linear import Basis
from thorndike.values.perceptron import Perceptron, new_perceptron
from thorndike.values.scaling import Cube, new_cube
from thorndike.values.slopes import Slopes
from thorndike.values.table import RANDOM_SPREAD

_FIRST_SPREAD = {"sigmoid": 8.0, "rectified": 0.1}
"""Sigmoids start steep enough to tell parts of the cube apart. Rectifiers bend at any scale."""
_MEAN_SQUARE_ACTIVITY = 0.17  # Of such a sigmoid, less its centre.


@part
class Coordinates(NamedTuple):
    """A state's place in the cube, from its middle."""

    cube: Cube
    scale: float

    def encode(self, state: State, features: np.ndarray, levels: np.ndarray) -> int:
        for axis in range(len(levels)):
            features[axis], levels[axis] = axis, self.scale * (self.cube.place(state, axis) - 0.5)
        return len(levels)


@part
class NetworkValues(NamedTuple):
    cells: np.ndarray  # The same array as the network's weights.
    actions: Actions
    network: Perceptron
    recent: Recent
    watch: Watch
    largest_error: float
    outputs: np.ndarray  # The rest is scratch.
    amounts: np.ndarray
    slope_cells: np.ndarray
    slopes: np.ndarray

    def at(self, state: State) -> Choices:
        _feed(self.network, self.recent, state)
        for action in range(self.actions.size()):
            self.outputs[action] = self.network.outputs[action]
        return choices_from(self.outputs, 0, self.actions, state)

    def value(self, state: State, action: int) -> float:
        _feed(self.network, self.recent, state)
        return float(self.network.outputs[uint64(action)])

    def gradient(self, state: State, action: int) -> Slopes:
        _feed(self.network, self.recent, state)
        output = int(np.int64(cell_of(0, action, self.actions.size())))
        return self.network.gradient(output, self.slope_cells, self.slopes)

    def add(self, state: State, action: int, amount: float) -> None:
        _feed(self.network, self.recent, state)
        self._nudge(action, amount)

    def move_toward(self, state: State, action: int, target: float, step_size: float) -> None:
        error, most = target - self.value(state, action), self.largest_error
        self._nudge(
            action, step_size * (math.copysign(most, error) if abs(error) > most else error)
        )

    def tick(self, step: Step) -> None:
        if self.watch.is_due(step):
            self.watch.record(self.network.outputs[0])

    def table(self) -> np.ndarray:
        return tabulated(self)

    def is_finite(self) -> bool:
        return self.watch.is_calm() and bool(np.isfinite(self.cells).all())

    def _nudge(self, action: int, amount: float) -> None:
        self.amounts[uint64(action)] = amount
        _back_propagate(self.network, self.amounts)
        self.amounts[uint64(action)] = 0.0


@called
def _feed(network: Perceptron, recent: Recent, state: State) -> None:
    network, recent, count = borrow(network), borrow(recent), 0
    slot = recent.slot_of(state)
    for entry in range(recent.counts[slot]):
        count = network.put(count, recent.features[slot, entry], recent.levels[slot, entry])
    network.forward(count)


@called
def _back_propagate(network: Perceptron, amounts: np.ndarray) -> None:
    borrow(network).nudge(amounts)


@dataclass(frozen=True)
class Network(Representation):
    """One hidden layer of units, and a linear output for each action."""

    hidden: int = option(32, "The number of hidden units.", whole(1, 10**5))
    inputs: Basis | None = option(
        None,
        "Features to feed it. None: the state's own numbers, scaled.",
        optional(instance(Basis, "Features(matrix)")),
    )
    units: str = option(
        "sigmoid",
        "'sigmoid', or 'rectified', which suits many inputs and values of a wide range.",
        one_of(*_FIRST_SPREAD),
    )
    largest_error: float | None = option(
        None,
        "Larger errors count as this one, so a rare disaster cannot wreck the hidden units. "
        "Eligibility traces take no notice of it.",
        optional(number(0, above=True)),
    )

    def build(self, spaces: Spaces, initial: float | str, generator: np.random.Generator) -> Values:
        coding = self.inputs.coding(spaces.states) if self.inputs else _coordinates(spaces)
        actions, gain = spaces.num_actions, (1 + _MEAN_SQUARE_ACTIVITY * self.hidden) ** -0.5
        spread, rectifies = _FIRST_SPREAD[self.units], self.units == "rectified"
        network = new_perceptron(
            *(coding.features, self.hidden, actions),
            generator,
            spread=spread,
            centre=0.0 if rectifies else 0.5,
            gain=gain,
            rectifies=rectifies,
        )
        last = network.layers()[1]
        if isinstance(initial, str):
            last *= RANDOM_SPREAD / spread
        else:
            last[:, :-1], last[:, -1] = 0.0, initial / gain
        recent, watch = new_recent(coding, spaces.states), new_watch(initial)
        scratch = np.zeros(actions), np.zeros(actions), *network.gradient_room()
        most = self.largest_error or math.inf
        return NetworkValues(network.weights, spaces.legal, network, recent, watch, most, *scratch)


def _coordinates(spaces: Spaces) -> Coding:
    cube = new_cube(spaces.states)
    axes = cube.dimensions()
    return Coding(Coordinates(cube, (12 / axes) ** 0.5), axes, axes, lambda: 0.0)
