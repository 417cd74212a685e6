"""Any agent, one step at a time, for whoever owns the loop."""

import secrets
from collections.abc import Callable, Iterable
from operator import index
from typing import Any

import numpy as np

from thorndike.agents.agent import Agent
from thorndike.engine.compile import brief, compiled
from thorndike.engine.contracts import State
from thorndike.engine.names import Names
from thorndike.engine.pinning import Pinned, unpin
from thorndike.engine.settings import instance, whole
from thorndike.engine.spaces import Box, Spaces, every_action
from thorndike.engine.tree import arrays_of, serviced
from thorndike.errors import InputError
from thorndike.experiments.episode_log import NoLog
from thorndike.experiments.faults import blamed, raise_any_fault, require_finite
from thorndike.experiments.interaction import (
    BAD_ACTION,
    RUNNING,
    WAITING,
    Interaction,
    new_interaction,
)

EPISODE_OVER, _ATTENTION = -1, -2


@brief
def _open(address: int, kind: Any, state: State) -> int:
    interaction = unpin(address, kind, 0)
    cursor = interaction.open_episode(interaction.resume(), state)
    interaction.suspend(cursor, 0)
    return int(cursor[1]) if cursor[4] == RUNNING else _ATTENTION


@brief
def _tell(
    address: int,
    kind: Any,
    state: State,
    reward: float,
    terminated: bool,
    truncated: bool,
    duration: float,
) -> int:
    interaction = unpin(address, kind, 0)
    cursor = interaction.absorb(
        interaction.resume(), state, reward, terminated, truncated, duration
    )
    interaction.suspend(cursor, 1)
    if cursor[4] != RUNNING:
        return _ATTENTION
    return int(cursor[1]) if cursor[2] else EPISODE_OVER


class Remote:
    """An interaction whose world is outside: Python reports each state, and gets an action."""

    def __init__(self, interaction: Interaction, spaces: Spaces) -> None:
        self.spaces = spaces
        self._is_vector = isinstance(spaces.states, Box)
        self._as_state: Callable[[Any], Any] = _as_vector if self._is_vector else index
        self._mask: np.ndarray = spaces.legal.mask  # type: ignore[attr-defined]
        self._has_masked, self._is_open = not self._mask.all(), bool(interaction.position[0]["age"])
        self._bind(interaction)

    def _bind(self, interaction: Interaction) -> None:
        self.interaction, self._pinned = interaction, Pinned(interaction)
        self._address, self._kind = self._pinned.address, self._pinned.kind
        example = self._address, self._kind, interaction.states.held(0)
        self._open = compiled(_open, *example, pinned=interaction)
        self._tell = compiled(_tell, *example, 0.0, False, False, 1.0, pinned=interaction)

    def __getstate__(self) -> dict[str, Any]:
        """A copy is bound afresh, to its own arrays."""
        bound = "_pinned", "_address", "_kind", "_open", "_tell"
        return {name: value for name, value in vars(self).items() if name not in bound}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._bind(self.interaction)

    def start(self, state: State, legal: Iterable[bool] | None = None) -> int:
        """Begin an episode in `state`, and return the first action.

        `legal` is a mask of actions.
        """
        try:
            if legal is not None or self._has_masked:
                self._announce(state, legal)
            action = self._open(self._address, self._kind, self._as_state(state))
        except (TypeError, OverflowError) as error:
            raise self._not_numbers(state) from error
        except (IndexError, ZeroDivisionError) as error:
            raise blamed(error, self.interaction) from None
        self._is_open = action >= 0
        return action if action >= 0 else self._attend()

    def step(
        self,
        state: State,
        reward: float,
        terminated: bool = False,
        truncated: bool = False,
        legal: Iterable[bool] | None = None,
        duration: float = 1.0,
    ) -> int | None:
        """Learn that the last action led here. Returns the next action, or None after the end."""
        if not self._is_open:
            raise InputError(
                "No episode is under way. Give the first state of one before this step."
            )
        try:
            if (legal is not None or self._has_masked) and not terminated:
                self._announce(state, legal, truncated)
            action = self._tell(
                self._address,
                self._kind,
                self._as_state(state),
                reward,
                terminated,
                truncated,
                duration,
            )
        except (TypeError, OverflowError) as error:
            raise self._not_numbers(state, reward) from error
        except (IndexError, ZeroDivisionError) as error:
            raise blamed(error, self.interaction) from None
        if action >= 0:
            return action
        if action == _ATTENTION:
            action = self._attend()
        self._is_open = bool(self.interaction.position[0]["age"])
        return action if self._is_open else None

    def _announce(self, state: State, legal: Any, is_last: bool = False) -> None:
        self._has_masked = True
        if legal is not None and np.shape(legal) != self._mask.shape[-1:]:
            raise InputError(
                f"legal must be {self._mask.shape[-1]} flags, one for each action, not {legal!r}."
            )
        if legal is not None and not any(legal):
            if is_last:  # That says only that time is up. What was legal here before still is.
                return
            raise InputError(
                f"No action is legal in state {state!r}, yet the episode has not ended. "
                "Allow one, or end it."
            )
        if self._is_vector or 0 <= index(state) < len(self._mask):
            self._mask[... if self._is_vector else state] = True if legal is None else legal

    def _attend(self) -> int:
        status = self.interaction.position[0]["status"]
        if status == WAITING or (status == BAD_ACTION and self.interaction.agent.is_waiting()):
            self._bind(serviced(self.interaction))
        self._is_open = self._is_open and status != BAD_ACTION
        raise_any_fault(self.interaction, self.spaces)
        return int(self.interaction.position[0]["action"])

    def _not_numbers(self, state: State, reward: Any = 0.0) -> InputError:
        wanted = "a vector of numbers" if self._is_vector else "a whole number"
        return InputError(
            f"The state must be {wanted} and the reward a number, not {state!r} and {reward!r}."
        )


def _as_vector(state: Any) -> np.ndarray:
    try:
        return np.array(state, np.float64).reshape(-1)
    except ValueError:
        raise TypeError from None


class Stepper(Remote):
    """`start(state)` returns an action, and `step(state, reward)` learns and returns the next.

    States are numbers below `states`, or vectors in a `Box`. Actions are numbers below `actions`.
    """

    def __init__(
        self, agent: Agent, states: int | Box, actions: int, *, seed: int | None = None
    ) -> None:
        instance(Agent, "td.QLearning()")("agent", agent)
        actions = whole(1)("actions", actions)
        named = states if isinstance(states, Box) else Names(range(whole(1)("states", states)))
        spaces = Spaces(named, Names(range(actions)), every_action(actions)).announced()
        self.seed = secrets.randbits(32) if seed is None else whole()("seed", seed)
        super().__init__(new_interaction(None, spaces, agent, NoLog(), None, self.seed), spaces)

    @property
    def learner(self) -> Any:
        return self.interaction.agent.learner

    @property
    def q(self) -> np.ndarray:
        """States by actions. Writing sets values, and is refused where they are derived."""
        require_finite(self.interaction)
        table: np.ndarray = self.learner.values.table()
        own = arrays_of(self.learner).values()
        if not any(np.may_share_memory(table, array) for array in own):
            table.flags.writeable = False
        return table

    def greedy(self, state: int) -> int:
        """The best legal action, without exploring or learning."""
        state = whole(0, self.spaces.num_states - 1)("state", state)
        require_finite(self.interaction)
        return int(
            np.where(self._mask[state], self.learner.values.table()[state], -np.inf).argmax()
        )
