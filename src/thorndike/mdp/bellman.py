"""The Bellman operators of a model. A policy here is a pair for each state; pair -1 stops."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from thorndike.engine.compile import kernel
from thorndike.mdp.chain import Chain
from thorndike.mdp.rows import Rows, rows_of

STOP = -1


@dataclass(frozen=True, eq=False)
class Bellman:
    """Arrays by pair have one more entry, for STOP, which ends and earns nothing."""

    first_pair: np.ndarray
    onward: sparse.csr_array
    """Pairs by states: the chance of going on in each state.

    Rows that may end sum to less than 1.
    """
    reward: np.ndarray
    ends: np.ndarray

    @classmethod
    def without_choice(cls, chain: Chain) -> Bellman:
        size, onward = len(chain.reward), chain.onward
        bounds = np.append(onward.indptr, onward.nnz).astype(np.int32)
        onward = sparse.csr_array((onward.data, onward.indices, bounds), (size + 1, size))
        return cls(
            np.arange(size + 1), onward, np.append(chain.reward, 0.0), np.append(chain.ends, True)
        )

    @property
    def size(self) -> int:
        return len(self.first_pair) - 1

    @cached_property
    def pair_state(self) -> np.ndarray:
        return np.repeat(np.arange(self.size, dtype=np.int32), np.diff(self.first_pair))

    @cached_property
    def can_end(self) -> bool:
        return bool(self.ends[:-1].any() or not np.diff(self.first_pair).all())

    @cached_property
    def precision(self) -> float:
        """The relative error of one backup in floating point."""
        return float(np.diff(self.onward.indptr).max() + 4) * 2.0**-53

    @cached_property
    def best_rewards(self) -> np.ndarray:
        """Each state's best immediate reward. Unlike the worst, these set the size of values."""
        return np.asarray(self.reward[self.best_pairs(self.reward)])

    def rounding(self, *values: np.ndarray) -> float:
        """The most by which floating point can miss in backing up a pair that is close to the best.

        Such a pair's reward is at most about twice the largest value.
        """
        return 3 * self.precision * float(max(max(some.max(), -some.min()) for some in values))

    def rows(self, gamma: float) -> Rows:
        return rows_of(self.onward, self.reward, gamma)

    def q_values(self, values: np.ndarray, gamma: float = 1.0) -> np.ndarray:
        q: np.ndarray = self.reward + gamma * (self.onward @ values)
        return q

    def best_pairs(self, scores: np.ndarray) -> np.ndarray:
        """Each state's first pair of highest score. STOP if it has none above -inf."""
        pairs = np.empty(self.size, np.int64)
        _best_pairs(self.first_pair, scores, pairs)
        return pairs

    def only(self, allowed: np.ndarray) -> Bellman:
        """The same states with just the allowed pairs."""
        kept = np.flatnonzero(np.append(allowed, True))
        first_pair = np.searchsorted(kept, self.first_pair)
        return Bellman(first_pair, self.onward[kept], self.reward[kept], self.ends[kept])

    def chain(self, pairs: np.ndarray) -> Chain:
        return Chain(self.onward[pairs], self.reward[pairs], self.ends[pairs])

    def mixed_chain(self, chances: np.ndarray) -> Chain:
        """The chain of a policy that takes each pair with the given chance."""
        used = np.flatnonzero(chances)
        shape = self.size, len(self.reward)
        mixing = sparse.csr_array((chances[used], (self.pair_state[used], used)), shape)
        ends = (mixing @ self.ends > 0) | (np.diff(mixing.indptr) == 0)
        return Chain(mixing @ self.onward, mixing @ self.reward, ends)


@kernel
def _best_pairs(first_pair: np.ndarray, scores: np.ndarray, pairs: np.ndarray) -> None:
    for state in range(len(pairs)):
        best, chosen = -np.inf, STOP
        for pair in range(first_pair[state], first_pair[state + 1]):
            if scores[pair] > best:
                best, chosen = scores[pair], pair
        pairs[state] = chosen
