"""Cheap runs, three in step on one core, which hides each one's waits on memory and arithmetic."""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from thorndike.agents.exploration import EpsilonChooser
from thorndike.agents.schedules import Rate
from thorndike.engine.parts import part
from thorndike.engine.pinning import unpin
from thorndike.engine.random import Random, split
from thorndike.engine.tree import rebuilt
from thorndike.experiments.interaction import RUNNING, Interaction
from thorndike.values.choices import Choices

LANES = 3
_MOST_ACTIONS = 8


def _listed(members: int) -> int:
    """The positions of the set bits, four bits each, with their count from bit 32 up."""
    positions = [bit for bit in range(_MOST_ACTIONS) if members >> bit & 1]
    return len(positions) << 32 | sum(position << 4 * n for n, position in enumerate(positions))


_LISTS = np.array([_listed(members) for members in range(2**_MOST_ACTIONS)])


@part
class BranchlessChooser(NamedTuple):
    """Chooses just as `EpsilonChooser` does, by a look-up.

    That takes longer, so a lone run loses by it. But a mispredicted branch stalls every lane.
    """

    epsilon: Rate

    def choose(self, choices: Choices, random: Random) -> int:
        explores, bits = random.chance(self.epsilon.at(choices.state, 0))
        best = legal = 0
        for action in range(choices.size()):
            best |= choices.is_best(action) << action
            legal |= choices.allows(action) << action
        listed = _LISTS[uint64(best | legal & -int(explores))]
        return int(listed >> 4 * split(bits, listed >> 32)[0] & 15)


def for_lanes(interaction: Interaction) -> Interaction:
    if interaction.actions.size() > _MOST_ACTIONS:
        return interaction
    return rebuilt(
        interaction, lambda _, p: BranchlessChooser(*p) if type(p) is EpsilonChooser else p
    )


def advance_lanes(
    address: int, kind: Any, stride: int, count: int, most: int, steps: int, episodes: int
) -> None:
    """The runs must be level, and their count a multiple of `LANES`."""
    for run in range(0, count, LANES):
        a = unpin(address, kind, run * stride).interaction
        b = unpin(address, kind, (run + 1) * stride).interaction
        c = unpin(address, kind, (run + 2) * stride).interaction
        a.log.tally[0]["wanted"] = b.log.tally[0]["wanted"] = c.log.tally[0]["wanted"] = episodes
        at_a, at_b, at_c, taken = a.resume(), b.resume(), c.resume(), 0
        wanted = min(most, steps - a.position[0]["steps"])
        while taken < wanted and at_a[4] | at_b[4] | at_c[4] == RUNNING:
            at_a, at_b, at_c = a.advance(at_a), b.advance(at_b), c.advance(at_c)
            taken += 1
        a.suspend(at_a, taken)
        b.suspend(at_b, taken)
        c.suspend(at_c, taken)
