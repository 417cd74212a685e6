"""The greedy policy of a table of values."""

import numpy as np

from thorndike.engine.spaces import MaskedActions, Spaces


def legal_values(table: np.ndarray, spaces: Spaces) -> np.ndarray:
    """`table` with -inf for illegal actions, in states that have a legal one."""
    if not isinstance(spaces.legal, MaskedActions):
        return table
    mask = spaces.legal.mask
    return np.where(mask | ~mask.any(axis=1, keepdims=True), table, -np.inf)


def greedy_policy(table: np.ndarray, spaces: Spaces, has_actions: np.ndarray | None) -> np.ndarray:
    """The first best legal action in each state, and -1 where nothing is ever chosen."""
    policy = legal_values(table, spaces).argmax(axis=1).astype(np.min_scalar_type(-table.shape[1]))
    return policy if has_actions is None else np.where(has_actions, policy, -1)
