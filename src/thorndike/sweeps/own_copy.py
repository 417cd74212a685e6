"""A copy for each run of an environment that Python steps."""

import copy
import inspect
import io
import pickle
from collections import deque
from collections.abc import Callable
from types import ModuleType
from typing import Any

import cloudpickle
import numpy as np

from thorndike.engine.likeness import read_by
from thorndike.errors import InputError
from thorndike.problems.problem import Problem
from thorndike.sweeps.own_code import ingredients, is_own


def copy_of(problem: Problem) -> Problem:
    """Unlike in a `deepcopy`, a lambda that reads the environment then reads the copy.

    Other globals, such as a generator or an open file, stay shared, as they do for methods.
    """
    held, functions = set[int](), list[Any]()

    def share_functions(value: Any) -> list[Any]:
        held.add(id(value))
        functions.extend(shared := [value] if inspect.isfunction(value) else [])
        return shared

    def share_globals(value: Any) -> list[Any]:
        read = read_by(value) if inspect.isfunction(value) else {}
        return [
            each
            for name, each in read.items()
            if name not in value.__code__.co_freevars
            and not inspect.isfunction(each)
            and id(each.__self__ if inspect.ismethod(each) else each) not in held
        ]

    copied = _copy(problem, share_functions)
    return _copy(problem, share_globals) if functions else copied


def _copy(problem: Problem, shared_at: Callable[[Any], list[Any]]) -> Problem:
    kept: dict[int, Any] = {id(shared): shared for shared in (problem.model, problem.scorers)}

    def keep(value: Any) -> int | None:
        kept.update((id(shared), shared) for shared in shared_at(value))
        if id(value) in kept or isinstance(value, type | ModuleType):
            kept.setdefault(id(value), value)
        elif _is_unseeded(value):  # Its copies would give every run the same noise.
            kept[id(value)] = np.random.default_rng()
        elif hasattr(type(value), "__deepcopy__") and not isinstance(
            value, np.ndarray | np.generic
        ):
            kept[id(value)] = copy.deepcopy(value, kept)
        return id(value) if id(value) in kept else None

    file = io.BytesIO()
    writer: Any = cloudpickle.Pickler(file, protocol=5)
    reader: Any = pickle.Unpickler(file)
    writer.persistent_id, reader.persistent_load = keep, kept.__getitem__
    try:
        writer.dump(problem)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(
            f"Each run needs its own copy of {problem.name}, but: {error}. Give it a __deepcopy__."
        ) from error
    file.seek(0)
    copied: Problem = reader.load()
    return copied


def _is_unseeded(value: Any) -> bool:
    seeds = value.bit_generator.seed_seq if isinstance(value, np.random.Generator) else None
    return isinstance(entropy := getattr(seeds, "entropy", 0), int) and entropy >= 2**64


def require_own_copies(problem: Problem) -> None:
    """Classes and modules are not copied, so they must not read the environment by its name."""
    if (env := getattr(problem, "env", None)) is None:
        return
    from thorndike.problems.gym_problem import layers_of  # Slow: imports Gymnasium.

    originals, seen = set(map(id, layers_of(env))), dict[int, Any]()
    deque(ingredients(vars(copy_of(problem))["env"], seen), 0)
    for _, function in seen.values():
        if inspect.isfunction(function) and is_own(function) and function.__name__ != "__init__":
            for name in (n for n, value in read_by(function).items() if id(value) in originals):
                raise InputError(
                    f"Each run steps its own copy of {problem.name}, but {function.__qualname__} "
                    f"reads the original as {name}. Use self.env or self.unwrapped in a wrapper."
                )
