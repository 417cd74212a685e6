"""What every representation of action values promises."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from thorndike.engine.contracts import State
from thorndike.engine.settings import Settings
from thorndike.engine.spaces import Spaces
from thorndike.values.choices import Choices


class Gradient(Protocol):
    """The slopes of one value with respect to the cells that it depends on. No cell repeats."""

    def size(self) -> int: ...

    def cell(self, entry: int) -> int: ...

    def slope(self, entry: int) -> float: ...


class Values(Protocol):
    """Learned action values. State values are the values of a single action, number 0.

    Gradients have a length of about 1, so a step size means the same whatever the representation.
    What `at` or `gradient` returns may live in scratch space, until that method is called again.
    """

    @property
    def cells(self) -> np.ndarray:
        """Every learned number, flat. Learners may change them directly."""

    def at(self, state: State) -> Choices: ...

    def value(self, state: State, action: int) -> float: ...

    def gradient(self, state: State, action: int) -> Gradient: ...

    def add(self, state: State, action: int, amount: float) -> None:
        """Add `amount` times the gradient to the cells."""

    def move_toward(self, state: State, action: int, target: float, step_size: float) -> None:
        """Add `step_size` times the distance to `target`."""

    def table(self) -> np.ndarray:
        """States by actions, where states are finite. Only Python calls this."""

    def is_finite(self) -> bool:
        """False once the values have diverged. Only Python calls this."""


@dataclass(frozen=True)
class Representation(Settings, ABC):
    """A way to hold values other than in a table."""

    @abstractmethod
    def build(self, spaces: Spaces, initial: float | str, generator: np.random.Generator) -> Values:
        """Values that start at `initial`, or at small numbers around 0 if that is "random"."""
