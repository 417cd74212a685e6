"""Where each of a model's entries goes in the fronts, worked out once for all its policies."""

import numpy as np
from scipy import sparse

from thorndike.engine.memory import frozen
from thorndike.mdp.closed_classes import moves_of
from thorndike.mdp.criterion import Criterion
from thorndike.mdp.dissection import Dissection, dissect
from thorndike.mdp.endings import state_graph
from thorndike.mdp.fronts import EXTRA, LEAK, PIECE, REWARD, TIME, DissectedModel
from thorndike.mdp.graphs import row_of_entries
from thorndike.mdp.many_policies import endless_value
from thorndike.mdp.model import Model

_MOST_STATES, _MOST_OUTCOMES = 150_000, 4 * 10**6
_MOST_ROOM = 2**21  # Vectors of scratch for each thread: 134 MB.


def is_too_large(model: Model) -> bool:
    return len(model.next_state) > _MOST_OUTCOMES


def cost_of_iterating(model: Model, gamma: float) -> float:
    """The multiplications in fronts that take about as long as valuing a policy's `Chain`."""
    width = model.bellman.onward.nnz / len(model.action)
    if gamma < 1:  # Wide rows mix fast, and so need few sweeps.
        width = min(width, 8)
    return float(5e6 + len(model.states) * width * 5 / max(1 - gamma, 1 / 300))


def dissected_model(
    model: Model, criterion: Criterion, states: np.ndarray, most_cost: float
) -> DissectedModel | None:
    """`states` must hold the starts and all that they lead to."""
    if len(states) > _MOST_STATES:
        return None
    graph = state_graph(model.bellman, np.ones(len(model.action), bool))[states][:, states]
    if not (tree := dissect(sparse.csr_array(graph + graph.T), most_cost)):
        return None
    layout, states = _Layout(tree), states[tree.order]
    if layout.room > _MOST_ROOM:
        return None
    row, entries = _equations(model, criterion.gamma, states)
    piece = np.repeat(np.arange(len(tree.own)), tree.own)[np.minimum(row, entries.indices)]
    keys, slot = np.unique(
        piece * layout.room + layout.cell(piece, row, entries.indices), return_inverse=True
    )
    return DissectedModel(
        moves_of(model),
        frozen(states, np.int64),
        frozen(entries.indptr, np.uint32),
        frozen(slot, np.uint32),
        frozen(entries.data),
        frozen(keys % layout.room),
        frozen(layout.pieces(keys // layout.room)),
        frozen(layout.places_in_parents(), np.int32),
        layout.room,
        endless_value(model, criterion.gamma),
        criterion.average,
    )


def _equations(
    model: Model, gamma: float, states: np.ndarray
) -> tuple[np.ndarray, sparse.csr_array]:
    """Each entry's row in a chain, and the entries: pairs and the start, by `states` and extras."""
    bellman, row_of_state = model.bellman, np.full(len(model.states), -1)
    row_of_state[states] = np.arange(len(states))
    ending = 1.0 - bellman.onward.sum(axis=1)
    ending[ending <= np.diff(bellman.onward.indptr) * 2.0**-52] = 0.0
    extra = np.zeros((len(ending) + 1, EXTRA))
    extra[:-1, LEAK], extra[:-1, REWARD] = 1.0 - gamma + gamma * ending, bellman.reward
    extra[:-1, TIME] = 1.0
    moves = sparse.vstack([gamma * bellman.onward, sparse.csr_array(model.start[None])], "csr")
    row = np.append(row_of_state[model.pair_state], [-1, len(states)])
    entries = sparse.hstack([moves[:, states], sparse.csr_array(extra)], "csr")
    entries.data[row[row_of_entries(entries)] < 0] = 0.0
    entries.eliminate_zeros()
    return row[row_of_entries(entries)], entries


class _Layout:
    """Pieces of one depth take turns in one front. The last piece has only the start's row."""

    def __init__(self, tree: Dissection) -> None:
        count, states = tree.members.shape
        rows = sparse.vstack([tree.members, sparse.csr_array((1, states))], "csr")
        self._members = sparse.hstack([rows, sparse.csr_array(np.ones((count + 1, EXTRA)))], "csr")
        self._tree, self._size, depth = tree, np.diff(rows.indptr), np.append(tree.depth, 0)
        self._piece = row_of_entries(self._members).astype(int)
        self._keys = self._piece * (states + EXTRA) + self._members.indices
        rooms = np.zeros(depth.max() + 1, int)
        np.maximum.at(rooms, depth, (self._size + 1) * (self._size + EXTRA))
        self._first, self.room = (np.cumsum(rooms) - rooms)[depth], int(rooms.sum())

    def _place(self, piece: np.ndarray, member: np.ndarray) -> np.ndarray:
        found = np.searchsorted(self._keys, piece * self._members.shape[1] + member)
        return np.asarray(found - self._members.indptr[piece])

    def cell(self, piece: np.ndarray, row: np.ndarray, column: np.ndarray) -> np.ndarray:
        within = self._place(piece, row) * (self._size[piece] + EXTRA) + self._place(piece, column)
        return np.asarray(self._first[piece] + within)

    def places_in_parents(self) -> np.ndarray:
        """For all members of each piece in turn. Those for its own states mean nothing."""
        return self._place(np.append(self._tree.parent, 0)[self._piece], self._members.indices)

    def pieces(self, piece_of_slot: np.ndarray) -> np.ndarray:
        tree, pieces = self._tree, np.zeros(len(self._tree.own), PIECE)
        pieces["own"], pieces["size"], pieces["cell"] = tree.own, self._size[:-1], self._first[:-1]
        pieces["parent"], pieces["parent_size"] = self._first[tree.parent], self._size[tree.parent]
        pieces["slots"] = np.searchsorted(piece_of_slot, np.arange(len(pieces)), "right")
        pieces["places"] = self._members.indptr[:-2] + tree.own
        return pieces
