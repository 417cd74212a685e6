"""Bins that are fitted once, on training bars, and then applied to any."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

Readings = Mapping[str, np.ndarray]
"""Each indicator's value at each bar."""


def fit_edges(values: np.ndarray, bins: int) -> np.ndarray:
    """Edges that split `values` evenly. A value on an edge is in the lower bin."""
    known = np.sort(values[~np.isnan(values)])
    if not len(known):
        return np.zeros(bins - 1)
    edges = known[(np.arange(1, bins) * len(known) - 1) // bins]
    # Else a flag that is mostly on would fall in one bin.
    capped: np.ndarray = np.minimum(edges, np.nextafter(known[-1], -np.inf))
    return capped


@dataclass(frozen=True, eq=False)
class Bins:
    indicators: tuple[str, ...]
    edges: np.ndarray
    """A row for each indicator."""

    @classmethod
    def fitted(cls, readings: Readings, names: tuple[str, ...], bins: int, bars: slice) -> Bins:
        return cls(names, np.array([fit_edges(readings[name][bars], bins) for name in names]))

    @property
    def count(self) -> int:
        """Bins for each indicator."""
        return int(self.edges.shape[1]) + 1

    def cells(self, readings: Readings, bars: slice) -> np.ndarray:
        """One number for each bar's bins. An unknown value counts as a middling one."""
        cells = np.zeros((), np.int32)
        for name, edges in zip(self.indicators, self.edges, strict=True):
            values = readings[name][bars]
            bins = np.where(np.isnan(values), self.count // 2, edges.searchsorted(values))
            cells = cells * self.count + bins
        return cells.astype(np.int32)

    def labels(self, row: int) -> list[str]:
        edges = [f"{edge:.3g}" for edge in self.edges[row]]
        between = [f"{low} to {high}" for low, high in pairwise(edges)]
        return [f"up to {edges[0]}", *between, f"over {edges[-1]}"]

    def __str__(self) -> str:
        return f"{' + '.join(self.indicators)} in {self.count} bins"
