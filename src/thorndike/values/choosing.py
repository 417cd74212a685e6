"""The representation that an agent gets."""

import numpy as np

from thorndike.engine.spaces import Spaces
from thorndike.values.contract import Representation, Values
from thorndike.values.table import new_table


def new_values(
    representation: Representation | None,
    spaces: Spaces,
    initial: float | str,
    generator: np.random.Generator,
) -> Values:
    if representation:
        return representation.build(spaces, initial, generator)
    return new_table(spaces, initial, generator)
