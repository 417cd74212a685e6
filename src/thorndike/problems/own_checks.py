"""Mistakes in a user's own environment that can be found before it runs."""

from typing import Any

import numba
import numpy as np
from numba import types

from thorndike.engine.compile import return_type
from thorndike.engine.contracts import State
from thorndike.engine.likeness import methods_of
from thorndike.engine.random import Random, seeded
from thorndike.engine.spaces import Box, Spaces
from thorndike.errors import InputError

_WANTED = {False: "a whole number", True: "a tuple or array of numbers"}


def require_members(world: Any) -> None:
    states = ["low", "high"] if hasattr(world, "low") else ["num_states"]
    for member in ("reset", "step", "num_actions", *states):
        if not hasattr(world, member):
            raise InputError(
                f"{type(world).__name__} has no {member}. An environment needs reset(random), "
                "step(state, action, random), num_actions, and num_states or else low and high."
            )


def check_returns(world: Any, spaces: Spaces) -> None:
    """Compiled code would take 1.5 for a state, so the types are checked before it runs."""
    is_vector = isinstance(spaces.states, Box)
    wanted = _WANTED[is_vector]
    first, stepped = _returned_types(world, spaces)
    if not _is_state(first, is_vector):
        raise InputError(
            f"{type(world).__name__}.reset returns {first}. It must return a state: {wanted}."
        )
    kinds = list(stepped) if isinstance(stepped, types.BaseTuple) else []
    numbers, flags = (types.Integer, types.Float), (types.Boolean,)
    rest = zip(kinds[1:], (numbers, flags, flags, numbers), strict=False)
    if not (
        3 <= len(kinds) <= 5
        and _is_state(kinds[0], is_vector)
        and all(isinstance(kind, allowed) for kind, allowed in rest)
    ):
        raise InputError(
            f"{type(world).__name__}.step returns {stepped}. On every path it must return "
            f"(next_state, reward, terminated): {wanted}, a number, and True or False."
        )


def check_afterstates(world: Any, spaces: Spaces) -> None:
    if numba.config.DISABLE_JIT or not hasattr(world, "afterstate"):
        return
    found = return_type(_afterstate, world, spaces.slots(1).held(0), 0)
    after: Any
    after, reward = found if _is_pair(found) else (None, None)
    if hasattr(world, "start_features"):
        wanted = "a pair of arrays, positions and amounts"
        fits = _is_pair(after) and all(_is_state(row, True) for row in after)
        fits = fits and isinstance(after[0].dtype, types.Integer)
    else:
        is_vector = not hasattr(world, "num_afterstates") and (
            hasattr(world, "num_features") or hasattr(world, "low")
        )
        wanted, fits = _WANTED[is_vector], _is_state(after, is_vector)
    if not (fits and isinstance(reward, types.Integer | types.Float)):
        raise InputError(
            f"{type(world).__name__}.afterstate returns {found}. On every path it must return "
            f"(afterstate, reward): {wanted}, and a number."
        )


def _returned_types(world: Any, spaces: Spaces) -> tuple[Any, Any]:
    random = seeded(0, "probe")
    if numba.config.DISABLE_JIT:
        with np.errstate(over="ignore"):
            first = world.reset(random)
            legal = [
                a for a in spaces.actions if not hasattr(world, "legal") or world.legal(first, a)
            ]
            return numba.typeof(first), numba.typeof(world.step(first, legal[0], random))
    state = spaces.slots(1).held(0)
    return return_type(_reset, world, random), return_type(_step, world, state, 0, random)


def refuse_unseeded_draws(world: Any) -> None:
    for name, method in methods_of(type(world)):
        used = set(method.__code__.co_names)
        modules = {getattr(method.__globals__.get(word), "__name__", "") for word in used}
        if modules & {"random", "numpy.random"} or (
            "numpy" in modules and "random" in used - set(world._fields)
        ):
            raise InputError(
                f"{type(world).__name__}.{name} draws global random numbers, which no seed "
                "controls. Use its argument: random.uniform(), random.below(n) or random.normal()."
            )


def _is_state(kind: Any, is_vector: bool) -> bool:
    if not is_vector:
        return isinstance(kind, types.Integer)
    is_row = isinstance(kind, types.UniTuple) or (isinstance(kind, types.Array) and kind.ndim == 1)
    return is_row and isinstance(kind.dtype, types.Integer | types.Float)


def _is_pair(kind: Any) -> bool:
    return isinstance(kind, types.BaseTuple) and len(kind) == 2


def _afterstate(world: Any, state: State, action: int) -> Any:
    return world.afterstate(state, action)


def _reset(world: Any, random: Random) -> Any:
    return world.reset(random)


def _step(world: Any, state: State, action: int, random: Random) -> Any:
    return world.step(state, action, random)
