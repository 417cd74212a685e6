"""Solving V = r + gamma P V directly."""

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from thorndike.engine.compile import kernel
from thorndike.engine.memory import zeros
from thorndike.engine.parts import inline
from thorndike.mdp.rows import Rows

_KRYLOV_FROM = 1500


class Envelope:
    """Gaussian elimination within the band of a chain whose states lead to near neighbours.

    Pivots are sums of the chances of leaving a state, never differences (Grassmann, Taksar and
    Heyman, 1985), so values stay accurate however long the chain takes to end.
    """

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.offsets = np.zeros(len(rows.first) + 1, np.int64)
        self.cost = _measure(rows, self.offsets)
        """At most this many multiplications."""

    def solve(self) -> np.ndarray:
        size = len(self.offsets) - 1
        values = np.empty(size)
        _eliminate(
            self.rows,
            self.offsets,
            zeros((int(self.offsets[-1]),)),
            np.zeros(size),
            np.empty(size),
            values,
        )
        return values


@kernel
def _measure(rows: Rows, offsets: np.ndarray) -> float:
    reach, cost = 0, 0.0
    for state in range(len(offsets) - 1):
        lowest, reach = state, max(reach, state)
        for entry in rows.entries(state):
            lowest, reach = (
                min(lowest, int(rows.column[entry])),
                max(reach, int(rows.column[entry])),
            )
        offsets[state + 1] = offsets[state] + reach - state
        cost += (state - lowest) + 4.0 * (reach - state) + offsets[state] - offsets[lowest]
    return cost


@inline
def eliminate(
    rows: Rows,
    offsets: np.ndarray,
    upper: np.ndarray,
    work: np.ndarray,
    leaks: np.ndarray,
    values: np.ndarray,
) -> None:
    """Write each state's value in terms of later states alone, then substitute from the last.

    Values are not finite if the chain may never end.
    """
    one = np.uint64(1)
    for state in range(len(values)):
        lowest, values[state], leak, rounding = state, rows.reward[state], 1.0, 0.0
        for entry in rows.entries(state):
            work[rows.column[entry]] += rows.gamma * rows.weight[entry]
            lowest = min(lowest, int(rows.column[entry]))
            leak, rounding = leak - rows.weight[entry], rounding + 2.0**-52
        leak = 1.0 - rows.gamma + (rows.gamma * leak if leak > rounding else 0.0)
        for earlier in range(lowest, state):
            weight, work[earlier] = work[earlier], 0.0
            if weight:
                values[state] += weight * values[earlier]
                leak += weight * leaks[earlier]
                first, after = np.uint64(offsets[earlier]), np.uint64(earlier) + one
                for k in range(np.uint64(offsets[earlier + 1]) - first):
                    work[after + k] += weight * upper[first + k]
        first, after, leaving = np.uint64(offsets[state]), np.uint64(state) + one, leak
        for k in range(np.uint64(offsets[state + 1]) - first):
            leaving += work[after + k]
        scale, work[state] = np.float64(1.0) / leaving, 0.0
        values[state], leaks[state] = values[state] * scale, leak * scale
        for k in range(np.uint64(offsets[state + 1]) - first):
            upper[first + k], work[after + k] = work[after + k] * scale, 0.0
    for state in range(len(values) - 1, -1, -1):
        first, after, total = np.uint64(offsets[state]), np.uint64(state) + one, values[state]
        for k in range(np.uint64(offsets[state + 1]) - first):
            total += upper[first + k] * values[after + k] if upper[first + k] else 0.0
        values[state] = total


_eliminate = kernel(eliminate)


def solve_sparse(matrix: sparse.sparray, targets: np.ndarray) -> np.ndarray:
    """Chains that mix fast suit a Krylov method and ruin a factorisation; slow ones the reverse."""
    from scipy.sparse import linalg  # Slow to import, and seldom needed.

    if len(targets) > _KRYLOV_FROM:
        solution, size = np.zeros(len(targets)), np.abs(targets).max()
        precision = (np.diff(matrix.tocsr().indptr).max() + 8) * 2.0**-52
        # On a busy machine, threads make each small dot product a thousand times slower.
        with np.errstate(all="ignore"), threadpool_limits(1, "blas"):
            for _ in range(3):
                residual = targets - matrix @ solution
                scale = np.abs(residual).max()
                if scale <= precision * (size + np.abs(solution).max()):
                    return solution
                step, failed = linalg.bicgstab(matrix, residual / scale, rtol=1e-9, maxiter=300)
                if failed:
                    break
                solution += scale * step
    try:
        factors = linalg.splu(sparse.csc_array(matrix))
    except RuntimeError:  # Singular in floating point; callers refuse values that are not finite.
        return np.full(len(targets), np.nan)
    solution = factors.solve(targets)
    refined: np.ndarray = solution + factors.solve(targets - matrix @ solution)
    return refined
