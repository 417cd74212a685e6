"""What the loop's status means when a world or a learner misbehaves."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numba
import numpy as np

from thorndike.engine.parts import Part, is_ours
from thorndike.engine.spaces import Box, Spaces
from thorndike.engine.tree import holds_distrusted, walk
from thorndike.errors import DivergenceError, InputError
from thorndike.experiments import interaction as loop


def raise_any_fault(interaction: loop.Interaction, spaces: Spaces) -> None:
    at = interaction.position[0]
    status, culprit = int(at["status"]), float(at["culprit"])
    if status <= loop.WAITING:
        return
    if status == loop.BAD_START:
        raise InputError(f"An episode started in {_bad_state(spaces, culprit)}")
    state, action = interaction.states.held(0), int(at["action"])
    place = f"state {state.tolist() if isinstance(spaces.states, Box) else spaces.states[state]!r}"
    if status == loop.BAD_ACTION:
        if not any(spaces.legal.allows(state, other) for other in range(spaces.num_actions)):
            raise InputError(
                f"No action is legal in {place}, yet the episode has not ended. "
                "Allow one, or end it."
            )
        require_finite(interaction)
        raise InputError(
            f"The learner chose action number {action} in {place}. "
            f"It must choose a legal one below {spaces.num_actions}."
        )
    place = f"In {place}, action {spaces.actions[action]!r}"
    if status == loop.BAD_NEXT_STATE:
        raise (DivergenceError if np.isnan(culprit) else InputError)(
            f"{place} led to {_bad_state(spaces, culprit)}"
        )
    if status == loop.BAD_REWARD:
        raise (DivergenceError if np.isinf(culprit) else InputError)(
            f"{place} gave the reward {culprit}. Rewards must be finite numbers."
        )
    raise InputError(f"{place} took the time {culprit}. Durations must be finite, and at least 0.")


def _bad_state(spaces: Spaces, flaw: float) -> str:
    if not isinstance(spaces.states, Box):
        return f"state {flaw:.0f}. States must be from 0 to {spaces.num_states - 1}."
    found = "a state that is not finite" if np.isnan(flaw) else f"a state of {flaw:.0f} numbers"
    return f"{found}. States must be {len(spaces.states.low)} finite numbers."


def require_finite(interaction: loop.Interaction) -> None:
    if not interaction.agent.learner.values.is_finite():
        raise DivergenceError(
            f"The values diverged within {interaction.position[0]['steps']:,} steps. "
            "Lower alpha, or scale the rewards down. Off-policy learning with features can diverge "
            "at any alpha: there use Sarsa to control, or TDC or LSTD to predict."
        )


def blamed(error: Exception, root: Any) -> Exception:
    """Compiled code has no traceback, so say whose it is and how to get one."""
    own = {type(p).__name__ for _, p in walk(root) if isinstance(p, Part) and not is_ours(p)}
    if numba.config.DISABLE_JIT or not (own or holds_distrusted(root)):
        return error
    if not own:
        return InputError(f"The saved run was tampered with: {error}. Start a new run.")
    return InputError(
        f"{' or '.join(sorted(own))} failed: {error}. Set NUMBA_DISABLE_JIT=1 to see the line."
    )


@contextlib.contextmanager
def blaming(root: Any) -> Iterator[None]:
    try:
        yield
    except (IndexError, ZeroDivisionError) as error:
        raise blamed(error, root) from None
