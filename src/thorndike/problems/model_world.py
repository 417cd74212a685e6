"""A model as a world: its outcomes, drawn in constant time by Walker's alias method."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.compile import kernel
from thorndike.engine.contracts import Actions
from thorndike.engine.memory import aligned_zeros, frozen, zeros
from thorndike.engine.parts import part
from thorndike.engine.random import Random, split
from thorndike.engine.spaces import every_action
from thorndike.mdp.model import Model

_SLOT = np.dtype([("reward", "f8"), ("arrival", "i8"), ("keep", "u8"), ("alias", "i4")], align=True)
"""An arrival is the next state, with the sign bit set if it ends the episode."""
_SIGN = -(2**63)
_LOW_HALF = 2**32 - 1  # Vectors multiply faster where a factor is seen to fit in this.
_MOST_PADDING = 3
_FULL = 1.0 - 1e-15


@part
class ModelWorld(NamedTuple):
    """Each state and action owns a run of slots. The last run is for starts."""

    slots: np.ndarray
    first: np.ndarray
    width: int  # Of every pair's run, which saves a look-up; 0 where widths differ too much.
    aliases: bool  # False if each run's slots are equally likely.
    starts: int
    actions: Actions

    def reset(self, random: Random) -> int:
        slot = self._draw(len(self.slots) - self.starts, self.starts, random)
        return int(slot["arrival"] & _LOW_HALF)

    def step(self, state: int, action: int, random: Random) -> tuple[int, float, bool]:
        pair = state * self.actions.size() + action
        if self.width > 1:
            slot = self._draw((pair & _LOW_HALF) * self.width, self.width, random)
        elif self.width:
            slot = self.slots[uint64(pair)]
        else:
            first = self.first[uint64(pair)]
            slot = self._draw(first, self.first[uint64(pair + 1)] - first, random)
        return int(slot["arrival"] & _LOW_HALF), slot["reward"], slot["arrival"] < 0

    def _draw(self, first: int, width: int, random: Random) -> np.void:
        offset, bits = split(random.bits(), width & _LOW_HALF)
        slot: np.void = self.slots[uint64(first + offset)]
        if self.aliases and bits >= slot["keep"]:
            slot = self.slots[uint64(first + slot["alias"])]
        return slot


def model_world(model: Model) -> ModelWorld:
    num_actions = len(model.actions)
    pairs = model.pair_state.astype(np.int64) * num_actions + model.action
    counts = np.diff(model.first_outcome)
    widths = zeros((len(model.states) * num_actions,), np.int64)
    width = int(counts.max())
    if width * len(widths) <= _MOST_PADDING * len(model.next_state):
        widths[:] = width
    else:
        widths[pairs], width = counts, 0
    first = np.concatenate([[0], np.cumsum(widths)])
    starts = np.flatnonzero(model.start)
    slots = aligned_zeros((first[-1] + len(starts),), _SLOT)
    places = np.repeat(first[pairs] - model.first_outcome[:-1], counts) + np.arange(counts.sum())
    keep = slots["keep"].view(np.float64)  # A chance, until the slots are paired off.
    keep[places] = model.probability
    slots["reward"][places] = model.outcome_rewards()
    slots["arrival"][places] = model.next_state | _SIGN * model.terminated
    keep[first[-1] :], slots["arrival"][first[-1] :] = model.start[starts], starts
    if width > 1:  # A certain outcome fills its run, which then needs no alias.
        runs, certain = slots[: first[-1]].reshape(-1, width), pairs[counts == 1]
        keep[first[certain]] /= width
        runs[certain] = runs[certain, :1]
    work = np.empty(max(int(counts.max()), len(starts)), np.int64)
    _pair_off(keep, slots["alias"], np.append(first, len(slots)), work)
    aliases = bool(keep.min() < _FULL)
    slots["keep"] = np.ceil(np.clip(keep, 0, 1 - 2.0**-53) * 2.0**53) * 2.0**11  # Of 2**64 draws.
    actions = every_action(num_actions)
    return ModelWorld(frozen(slots), frozen(first), width, aliases, len(starts), actions)


@kernel
def _pair_off(keep: np.ndarray, alias: np.ndarray, bounds: np.ndarray, work: np.ndarray) -> None:
    """Turn probabilities into alias slots: each unlikely outcome shares with a likely one."""
    for run in range(len(bounds) - 1):
        first, width = bounds[run], bounds[run + 1] - bounds[run]
        unlikely, likely = 0, width  # Two stacks, from the two ends of `work`.
        for offset in range(width):
            keep[first + offset] *= width
            alias[first + offset] = offset
            if keep[first + offset] < _FULL:
                work[unlikely], unlikely = offset, unlikely + 1
            else:
                work[likely - 1], likely = offset, likely - 1
        while unlikely and likely < width:
            taker, giver = first + work[unlikely - 1], first + work[likely]
            alias[taker] = work[likely]
            keep[giver] -= 1.0 - keep[taker]
            if keep[giver] < _FULL:
                work[unlikely - 1], likely = work[likely], likely + 1
            else:
                unlikely -= 1
