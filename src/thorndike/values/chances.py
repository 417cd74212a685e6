"""The chances of a game's outcomes, held in one of the library's representations.

A game worth up to m points has 2m - 1 chances. The middle one is that of winning. Those after it
are of winning over 1, 2, ... points, and those before it of losing at most 1, 2, ... points.
So the other player's chances are these, reversed and taken from 1.
"""

from typing import NamedTuple, Protocol

import numpy as np
from numpy import uint64

from thorndike.engine.contracts import State
from thorndike.engine.parts import part
from thorndike.values.contract import Values
from thorndike.values.perceptron import Perceptron, sigmoid

_FIRST_GAIN = 40.0  # So that at alpha 0.1 the first step, from even odds, about closes the error.


class Chances(Protocol):
    @property
    def cells(self) -> np.ndarray:
        """Every learned number, flat. Only Python reads this."""

    def size(self) -> int: ...

    def worth(self, state: State) -> float:
        """The expected result, from 0 for the worst to 1 for the best."""

    def predict(self, state: State, out: np.ndarray) -> None: ...

    def move_toward(self, state: State, target: np.ndarray, step_size: float) -> None: ...


@part
class PlainChance(NamedTuple):
    """The value is the chance of winning."""

    values: Values

    @property
    def cells(self) -> np.ndarray:
        return self.values.cells

    def size(self) -> int:
        return 1

    def worth(self, state: State) -> float:
        return self.values.value(state, 0)

    def predict(self, state: State, out: np.ndarray) -> None:
        out[0] = self.worth(state)

    def move_toward(self, state: State, target: np.ndarray, step_size: float) -> None:
        self.values.move_toward(state, 0, target[0], step_size)


@part
class LogOdds(NamedTuple):
    """The value is the log of the odds of winning, so a sum of features stays a chance.

    Each cell's steps shrink with the errors that it has met, as in AdaGrad (Duchi, Hazan and
    Singer, 2011). So rare patterns learn in a few visits, while common ones settle.
    """

    values: Values
    squared_errors: np.ndarray

    @property
    def cells(self) -> np.ndarray:
        return self.values.cells

    def size(self) -> int:
        return 1

    def worth(self, state: State) -> float:
        return sigmoid(self.values.value(state, 0))

    def predict(self, state: State, out: np.ndarray) -> None:
        out[0] = self.worth(state)

    def move_toward(self, state: State, target: np.ndarray, step_size: float) -> None:
        error, gradient = target[0] - self.worth(state), self.values.gradient(state, 0)
        push = step_size * _FIRST_GAIN * error
        for entry in range(gradient.size()):
            cell = uint64(gradient.cell(entry))
            self.squared_errors[cell] += error * error
            damping = np.sqrt(1.0 + self.squared_errors[cell])
            self.values.cells[cell] += push * gradient.slope(entry) / damping


@part
class NetworkChances(NamedTuple):
    """An output for the log odds of each chance. Steps descend the cross-entropy."""

    network: Perceptron
    errors: np.ndarray

    @property
    def cells(self) -> np.ndarray:
        return self.network.weights

    def size(self) -> int:
        return len(self.errors)

    def worth(self, state: State) -> float:
        self.predict(state, self.errors)
        total = self.errors[self.size() // 2]  # From losing 1 point to winning 1 is a step of 2.
        for outcome in range(self.size()):
            total += self.errors[uint64(outcome)]
        return float(total / (self.size() + 1))

    def predict(self, state: State, out: np.ndarray) -> None:
        self.network.feed(state)
        for outcome in range(self.size()):
            out[uint64(outcome)] = sigmoid(self.network.outputs[uint64(outcome)])

    def move_toward(self, state: State, target: np.ndarray, step_size: float) -> None:
        self.predict(state, self.errors)
        for outcome in range(self.size()):
            self.errors[outcome] = step_size * (target[outcome] - self.errors[outcome])
        self.network.nudge(self.errors)
