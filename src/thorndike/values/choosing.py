"""The representation that an agent gets."""

import numpy as np

from thorndike.engine.spaces import Box, Spaces
from thorndike.engine.tree import rebuilt
from thorndike.values.contract import Representation, Values
from thorndike.values.divergence import Watch
from thorndike.values.table import new_table
from thorndike.values.tiles import Tiles


def new_values(
    representation: Representation | None,
    spaces: Spaces,
    initial: float | str,
    generator: np.random.Generator,
    gamma: float = 1.0,
) -> Values:
    """`gamma` bounds the true values, so divergence is caught sooner."""
    if representation is None and not isinstance(spaces.states, Box):
        return new_table(spaces, initial, generator)
    values = (representation or Tiles()).build(spaces, initial, generator)
    return rebuilt(
        values, lambda _, f: f._replace(gamma=float(gamma)) if isinstance(f, Watch) else f
    )
