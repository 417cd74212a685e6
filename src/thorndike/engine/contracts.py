"""What worlds, learners and their parts promise each other.

Any part inside a learner, at any depth, may also define these hooks. The loop calls them.

    begin(state)      An episode starts, before the first action is chosen.
    tick(step)        A real step has been learned from. Schedules advance here.
    needs_service()   True ends the chunk after this step. Python then replaces the part with
    service()         what this returns: the same with more room, say, or with a model solved.
"""

from typing import Any, NamedTuple, Protocol

from thorndike.engine.parts import inline, part
from thorndike.engine.random import Random

State = Any
"""A number from 0, or a float vector that is valid until the next step: copy it to keep it."""


@part
class Step(NamedTuple):
    """One transition."""

    state: State
    action: int
    reward: float
    next_state: State
    terminated: bool
    truncated: bool
    duration: float

    def ends_episode(self) -> bool:
        return self.terminated or self.truncated

    def discount(self, gamma: float) -> float:
        """The weight of the next state's value. A time limit is not an end, so it keeps weight."""
        if self.terminated:
            return 0.0
        return gamma if self.duration == 1.0 else float(gamma**self.duration)


@inline
def outcome(
    next_state: State,
    reward: float,
    terminated: bool,
    truncated: bool = False,
    duration: float = 1.0,
) -> tuple[State, float, bool, bool, float]:
    """What `World.step` returns, with the optional values filled in."""
    return next_state, float(reward), bool(terminated), bool(truncated), float(duration)


class World(Protocol):
    """The dynamics of a problem."""

    def reset(self, random: Random) -> State: ...

    def step(self, state: State, action: int, random: Random) -> tuple[Any, ...]:
        """The arguments of `outcome`: three to five values."""


class Actions(Protocol):
    """How many actions there are, and which are legal in a state."""

    def size(self) -> int: ...

    def allows(self, state: State, action: int) -> bool: ...


class StateSlots(Protocol):
    """Numbered places that keep copies of states."""

    def admits(self, state: State) -> bool: ...

    def flaw(self, state: State) -> float:
        """A number that says what is wrong with a state that is not admitted."""

    def hold(self, slot: int, state: State) -> None: ...

    def carry(self, slot: int, state: State) -> State:
        """`state` in the form that learners see. Only a vector needs the slot."""

    def held(self, slot: int) -> State: ...


class Learner(Protocol):
    @property
    def values(self) -> Any:
        """The values whose greedy policy is scored. Only Python reads this."""

    def act(self, state: State, random: Random) -> int: ...

    def learn(self, step: Step, random: Random) -> int | None:
        """A learner that must choose its next action before it updates returns that action."""
