"""A graph cut into ever smaller pieces, so that eliminating its nodes links few others.

This is nested dissection by level sets (George and Liu, 1978).
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from thorndike.mdp.graphs import components, row_of_entries, steps_to

_SMALLEST_CUT = 6
_MOST_DEPTH = 60


@dataclass(frozen=True)
class Dissection:
    """A tree of pieces. Each has nodes of its own, whose removal parts its children.

    Pieces are numbered children first, and own ranges of `order`.
    """

    order: np.ndarray
    own: np.ndarray
    """By piece: how many nodes it owns."""
    parent: np.ndarray
    """By piece. The number after the last stands above all."""
    depth: np.ndarray
    members: sparse.csr_array
    """Pieces by places in `order`: its own nodes, and then the later ones that touch its branch."""
    cost: float
    """About as many multiplications as it takes to eliminate every node."""


def dissect(graph: sparse.csr_array, most_cost: float) -> Dissection | None:
    """None if the graph has no cuts that are small enough. It must be symmetric."""
    size = graph.shape[0]
    left, count, cost = np.arange(size), 0, 0.0
    owner, branches, borders = np.empty(size, int), [], []
    while len(left):
        onward = graph[left]
        piece = components(inside := onward[:, left])
        is_own, pieces = _cuts(inside, piece), int(piece.max()) + 1
        branches.append(branch := np.full(size, size))
        branch[left], owner[left[is_own]] = count + piece, count + piece[is_own]
        outward = branch[onward.indices] == size
        touching = piece[row_of_entries(onward)[outward]], onward.indices[outward]
        borders.append(sparse.csr_array((np.ones(outward.sum()), touching), (pieces, size)))
        border = np.diff(borders[-1].indptr).astype(float)
        cost += float(((border + np.bincount(piece[is_own])) ** 3 - border**3).sum() / 3)
        if cost > most_cost or len(branches) > _MOST_DEPTH:
            return None
        left, count = left[~is_own], count + pieces
    return _tree(owner, np.array(branches), borders, cost)


def _cuts(graph: sparse.csr_array, piece: np.ndarray) -> np.ndarray:
    """The nodes that best part each piece, or all those of one that is too small or too dense."""
    sizes, level = np.bincount(piece), np.zeros(len(piece), int)
    first = np.cumsum(sizes) - sizes
    for _ in range(2):  # Steps from any node, and then from the one that is furthest from it.
        is_far = np.zeros(len(piece), bool)
        is_far[np.lexsort((-level, piece))[first]] = True
        level = steps_to(graph, is_far).astype(int)
    rows, leads_on = row_of_entries(graph), np.zeros(len(piece), bool)
    leads_on[rows[level[graph.indices] > level[rows]]] = True
    # A piece has no more levels than nodes, so all their levels fit in one array.
    slot, owner = first[piece] + level, np.repeat(np.arange(len(sizes)), sizes)
    cut = np.bincount(slot, leads_on, len(piece))
    within = np.cumsum(np.bincount(slot, minlength=len(piece))) - first[owner]
    balance = (within - cut) * (sizes[owner] - within) / np.maximum(cut, 1)
    best = np.lexsort((-balance, owner))[first]
    is_whole = (sizes < _SMALLEST_CUT) | (balance[best] == 0)
    return np.asarray(is_whole[piece] | (leads_on & (slot == best[piece])))


def _tree(
    owner: np.ndarray, branches: np.ndarray, borders: list[sparse.csr_array], cost: float
) -> Dissection:
    """`branches` is depths by nodes: the piece that holds the node, or a larger number if none."""
    order, size = np.lexsort(branches[::-1]), len(owner)
    first = np.flatnonzero(np.diff(owner[order], prepend=-1))
    pieces, own = owner[order[first]], np.diff(first, append=size)
    depth = np.repeat(np.arange(len(borders)), [border.shape[0] for border in borders])[pieces]
    parent = np.full(len(pieces), len(pieces))
    parent[depth > 0] = np.argsort(pieces)[branches[depth - 1, order[first]][depth > 0]]
    owned = sparse.csr_array((np.ones(size), np.arange(size), np.append(first, size)))
    members = sparse.csr_array(owned + sparse.vstack(borders, "csr")[pieces][:, order])
    members.sort_indices()
    return Dissection(order, own, parent, depth + 1, members, cost)
