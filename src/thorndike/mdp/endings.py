"""Which choices of actions end a process, and which can keep it going for ever."""

import numpy as np
from scipy import sparse

from thorndike.engine.compile import kernel
from thorndike.mdp.bellman import Bellman
from thorndike.mdp.graphs import components, row_of_entries, steps_to


def state_graph(bellman: Bellman, allowed: np.ndarray) -> sparse.csr_array:
    """States by states: positive where an allowed pair leads. `allowed` has no entry for STOP."""
    return bellman.mixed_chain(allowed.astype(float)).onward


def states_with(bellman: Bellman, pairs: np.ndarray) -> np.ndarray:
    return np.bincount(bellman.pair_state[pairs], minlength=bellman.size) > 0


def way_out(bellman: Bellman, allowed: np.ndarray, settled: np.ndarray) -> np.ndarray:
    """For each state, an allowed pair on the way to an end or a settled state; else STOP."""
    ends = allowed & bellman.ends[:-1]
    steps = 1 + steps_to(state_graph(bellman, allowed), settled | states_with(bellman, ends))
    steps[settled] = 0
    onward, owners = bellman.onward, row_of_entries(bellman.onward)
    leads_on = ends.copy()
    leads_on[owners[steps[onward.indices] < steps[bellman.pair_state[owners]]]] = True
    steps_left = (onward @ np.minimum(steps, 2 * bellman.size))[:-1]
    return bellman.best_pairs(np.where(allowed & leads_on, -steps_left, -np.inf))


def lasting(bellman: Bellman, allowed: np.ndarray) -> np.ndarray:
    """The allowed pairs after which allowed pairs can follow for ever."""
    kept, into = allowed & ~bellman.ends[:-1], sparse.csc_array(bellman.onward)
    counts = np.bincount(bellman.pair_state[kept], minlength=bellman.size)
    doomed = np.argsort(counts > 0, kind="stable")
    _drop_doomed(
        into.indptr,
        into.indices,
        bellman.pair_state,
        kept,
        counts,
        doomed,
        int((counts == 0).sum()),
    )
    return np.asarray(kept)


@kernel
def _drop_doomed(
    first: np.ndarray,
    entering: np.ndarray,
    owner: np.ndarray,
    kept: np.ndarray,
    counts: np.ndarray,
    doomed: np.ndarray,
    found: int,
) -> None:
    done = 0
    while done < found:
        for pair in entering[first[doomed[done]] : first[doomed[done] + 1]]:
            if kept[pair]:
                kept[pair] = False
                counts[owner[pair]] -= 1
                if counts[owner[pair]] == 0:
                    doomed[found], found = owner[pair], found + 1
        done += 1


def recurring(bellman: Bellman, allowed: np.ndarray) -> np.ndarray:
    """The allowed pairs that a policy of allowed pairs can take infinitely often."""
    owners = row_of_entries(bellman.onward)
    # A pair that only stays put recurs by itself. Left in, it would cost a round for each state.
    stays = allowed & ~bellman.ends[:-1]
    stays[owners[bellman.onward.indices != bellman.pair_state[owners]]] = False
    allowed = allowed & ~stays
    while (allowed := lasting(bellman, allowed)).any():
        labels = components(state_graph(bellman, allowed))
        leaving = owners[labels[bellman.pair_state[owners]] != labels[bellman.onward.indices]]
        if not allowed[leaving].any():
            break
        allowed[leaving] = False
    return np.asarray(allowed | stays)
