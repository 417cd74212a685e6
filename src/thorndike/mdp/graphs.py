"""Where a process can go, whatever the chances."""

import numpy as np
from scipy import sparse


def steps_to(graph: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
    """The fewest moves from each state to one marked in `targets`; inf if there is no way."""
    from scipy.sparse import csgraph  # Slow to import, and seldom needed.

    if not targets.any():
        return np.full(len(targets), np.inf)
    backward, sources = sparse.csr_array(graph.T), np.flatnonzero(targets)
    steps: np.ndarray = csgraph.dijkstra(backward, indices=sources, unweighted=True, min_only=True)
    return steps


def components(graph: sparse.csr_array) -> np.ndarray:
    """A label for each state, shared by the states that can reach each other."""
    from scipy.sparse import csgraph

    graph = graph.copy()
    graph.sum_duplicates()  # SciPy's search may not end on repeated entries.
    labels: np.ndarray = csgraph.connected_components(graph, connection="strong")[1]
    return labels


def row_of_entries(matrix: sparse.csr_array) -> np.ndarray:
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def banded_order(graph: sparse.csr_array) -> np.ndarray:
    """An order of the states that keeps moves short."""
    from scipy.sparse import csgraph

    return np.array(csgraph.reverse_cuthill_mckee(graph + graph.T, symmetric_mode=True), np.int64)
