"""The gradient of a value that depends on many cells."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.parts import part


@part
class Slopes(NamedTuple):
    cells: np.ndarray
    slopes: np.ndarray
    length: int

    def size(self) -> int:
        return self.length

    def cell(self, entry: int) -> int:
        return int(self.cells[uint64(entry)])

    def slope(self, entry: int) -> float:
        return float(self.slopes[uint64(entry)])
