"""A learned model: how often each outcome followed each state and action."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.contracts import Step
from thorndike.engine.memory import enlarged, zeros
from thorndike.engine.parts import part
from thorndike.engine.random import Random, split
from thorndike.engine.spaces import Spaces

_FIRST_BLOCK = 4
_SEEN = np.dtype([("state", "i8"), ("first_pair", "i8"), ("pairs", "i8")])
_PAIR = np.dtype(
    [("action", "i8"), ("visits", "i8"), ("first", "i8"), ("outcomes", "i4"), ("room", "i4")]
)
_OUTCOME = np.dtype(
    [
        ("visits_so_far", "i8"),  # Of this outcome and those before it in its block.
        ("reward", "f8"),
        ("discount", "f8"),
        ("next_state", "u4"),
        ("terminated", "u4"),
    ]
)
_SIZES = np.dtype([(name, "i8") for name in ("steps", "seen", "pairs", "used", "widest")])


@part
class CountModel(NamedTuple):
    """A pair's outcomes, with their mean rewards and discounts, lie in one block of a pool.

    A full block moves to one twice its size, and Python enlarges the pool.
    """

    seen: np.ndarray  # States in order of first visit.
    pairs: np.ndarray  # For each seen state, its actions in order of first use.
    pool: np.ndarray
    place_of: np.ndarray  # By state: its place in `seen`, or -1.
    pair_of: np.ndarray  # By state and action: its place in `pairs`, or -1.
    sizes: np.ndarray

    def record(self, step: Step, discount: float) -> None:
        if self.pair_of[step.state, step.action] < 0:
            self._add_pair(step.state, step.action)
        pair = self.pair(step.state, step.action)
        found = self._find(pair, step)
        self.sizes[0]["steps"] += 1
        pair["visits"] += 1
        for slot in range(found, pair["first"] + pair["room"]):
            self.pool[uint64(slot)]["visits_so_far"] += 1
        outcome, visits = self.pool[found], self.visits_of(pair, found)
        outcome["reward"] += (step.reward - outcome["reward"]) / visits
        outcome["discount"] += (discount - outcome["discount"]) / visits

    def sample(self, random: Random) -> tuple[int, int, float, float, int]:
        """A seen state, an action taken there, and an outcome in proportion to its count."""
        place, bits = split(random.bits(), self.sizes[0]["seen"])
        seen = self.seen[uint64(place)]
        choice, bits = split(bits, seen["pairs"])
        pair = self.pairs[uint64(seen["first_pair"] + choice)]
        reward, discount, next_state = self.draw_outcome(pair, bits)
        return seen["state"], pair["action"], reward, discount, next_state

    def draw_outcome(self, pair: np.void, bits: uint64) -> tuple[float, float, int]:
        slot = pair["first"]
        if self.sizes[0]["widest"] > 1:
            slot = self._slot_of_visit(pair, split(bits, pair["visits"])[0])
        outcome = self.pool[uint64(slot)]
        return outcome["reward"], outcome["discount"], int(np.int64(outcome["next_state"]))

    def totals(self, pair: np.void, values: np.ndarray) -> tuple[float, float, float]:
        """Sums over the pair's visits: of rewards, discounts and discounted `values` of states."""
        rewards, discounts, onward, before = 0.0, 0.0, 0.0, 0
        for slot in range(pair["first"], pair["first"] + pair["outcomes"]):
            outcome = self.pool[uint64(slot)]
            visits, before = outcome["visits_so_far"] - before, outcome["visits_so_far"]
            rewards += visits * outcome["reward"]
            discounts += visits * outcome["discount"]
            onward += visits * outcome["discount"] * values[outcome["next_state"]]
        return rewards, discounts, onward

    def pair(self, state: int, action: int) -> np.void:
        """The record of an action that has been tried."""
        pair: np.void = self.pairs[uint64(self.pair_of[uint64(state), uint64(action)])]
        return pair

    def count_outcomes(self, state: int, action: int) -> int:
        is_tried = self.pair_of[uint64(state), uint64(action)] >= 0
        return int(np.int64(self.pair(state, action)["outcomes"])) if is_tried else 0

    def visits_of(self, pair: np.void, slot: int) -> int:
        before = self.pool[slot - 1]["visits_so_far"] if slot > pair["first"] else 0
        return int(self.pool[slot]["visits_so_far"] - before)

    def needs_service(self) -> bool:
        sizes = self.sizes[0]
        return bool(sizes["used"] + 2 * sizes["widest"] + _FIRST_BLOCK > len(self.pool))

    def service(self) -> CountModel:
        return self._replace(pool=enlarged(self.pool, 3 * len(self.pool)))

    def _slot_of_visit(self, pair: np.void, visit: int) -> int:
        """Halve the block down to four slots, then count, which has no branch to mispredict."""
        first, room = pair["first"], pair["room"]
        while room > _FIRST_BLOCK:
            room >>= 1
            first += room * (self.pool[uint64(first + room - 1)]["visits_so_far"] <= visit)
        slot: int = first
        for offset in range(_FIRST_BLOCK - 1):
            slot += self.pool[uint64(first + offset)]["visits_so_far"] <= visit
        return slot

    def _add_pair(self, state: int, action: int) -> None:
        if self.place_of[state] < 0:
            place = self.place_of[state] = self.sizes[0]["seen"]
            self.seen[place]["state"] = state
            self.seen[place]["first_pair"] = place * self.pair_of.shape[1]
            self.sizes[0]["seen"] += 1
        seen = self.seen[self.place_of[state]]
        self.pair_of[state, action] = seen["first_pair"] + seen["pairs"]
        self.pairs[self.pair_of[state, action]]["action"] = action
        seen["pairs"] += 1
        self.sizes[0]["pairs"] += 1

    def _find(self, pair: np.void, step: Step) -> int:
        """The slot of this step's outcome, which is added if it is new."""
        for slot in range(pair["first"], pair["first"] + pair["outcomes"]):
            known = self.pool[uint64(slot)]
            if known["next_state"] == step.next_state and known["terminated"] == step.terminated:
                return slot
        if pair["outcomes"] == pair["room"]:
            self._move(pair, max(2 * pair["room"], _FIRST_BLOCK))
        slot = pair["first"] + pair["outcomes"]
        pair["outcomes"] += 1
        self.sizes[0]["widest"] = max(self.sizes[0]["widest"], pair["outcomes"])
        self.pool[slot]["next_state"] = step.next_state
        self.pool[slot]["terminated"] = step.terminated
        return int(slot)

    def _move(self, pair: np.void, room: int) -> None:
        first = self.sizes[0]["used"]
        for offset in range(room):
            if offset < pair["outcomes"]:
                self.pool[first + offset] = self.pool[pair["first"] + offset]
            else:
                self.pool[first + offset]["visits_so_far"] = pair["visits"]
        pair["first"], pair["room"] = first, room
        self.sizes[0]["used"] += room


def new_count_model(spaces: Spaces) -> CountModel:
    states, actions = spaces.num_states, spaces.num_actions
    return CountModel(
        seen=zeros((states,), _SEEN),
        pairs=zeros((states * actions,), _PAIR),
        pool=zeros((1024,), _OUTCOME),
        place_of=zeros((states,), np.int32) - 1,
        pair_of=zeros((states, actions), np.int32) - 1,
        sizes=zeros((1,), _SIZES),
    )
