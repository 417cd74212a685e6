"""Numbers and names for what was just seen and done."""

from itertools import product
from typing import NamedTuple

from thorndike.engine.names import Names, ProductNames
from thorndike.engine.parts import part
from thorndike.engine.spaces import Spaces


@part
class Histories(NamedTuple):
    """A history's number has a digit for each remembered step, then the present observation.

    The digit 0 stands for the time before the episode, so a first observation is its own number.
    """

    observations: int
    actions: int
    pasts: int  # How many ways the remembered steps can be filled.

    def size(self) -> int:
        return self.pasts * self.observations

    def present(self, history: int) -> int:
        return history % self.observations

    def after(self, history: int, action: int, observation: int) -> int:
        past, present = divmod(history, self.observations)
        past = past * (1 + self.observations * self.actions) + 1 + present * self.actions + action
        return past % self.pasts * self.observations + observation


def new_histories(spaces: Spaces, k: int) -> Histories:
    observations, actions = spaces.num_states, spaces.num_actions
    return Histories(observations, actions, (1 + observations * actions) ** k)


def history_names(spaces: Spaces, k: int) -> Names:
    """Tuples of k (observation, action) pairs or None, oldest first, and the present."""
    assert isinstance(spaces.states, Names)
    steps = Names([None, *product(spaces.states, spaces.actions)])
    return ProductNames([*[steps] * k, spaces.states])
