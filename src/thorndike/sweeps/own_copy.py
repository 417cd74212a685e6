"""A copy for each run of an environment that Python steps."""

import builtins
import copy
import inspect
from collections import deque
from types import CellType, FunctionType
from typing import Any

import numpy as np

from thorndike.engine.likeness import read_by
from thorndike.errors import InputError
from thorndike.problems.problem import Problem
from thorndike.sweeps.own_code import ingredients, is_own


class _Overlay(dict[str, Any]):
    """Some globals, in front of a module's live ones."""

    behind: dict[str, Any]

    def __missing__(self, name: str) -> Any:
        return self.behind[name]

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or name in self.behind


def copy_of(problem: Problem) -> Problem:
    """Unlike in a plain `deepcopy`, a lambda that reads the environment then reads the copy."""
    shared = {id(problem.model): problem.model, id(problem.scorers): problem.scorers}
    try:
        copied = copy.deepcopy(problem, copies := dict(shared))
        for holder in [copies[key] for key in copies.keys() - shared.keys()]:
            for name, value in list(getattr(holder, "__dict__", {}).items()):
                if inspect.isfunction(value):
                    vars(holder)[name] = _redirected(value, copies)
                elif _is_unseeded(value):  # Its copies would give every run the same noise.
                    value.bit_generator.state = type(value.bit_generator)().state
    except TypeError as error:
        raise InputError(
            f"Each run needs its own copy of {problem.name}, but: {error}. Give it a __deepcopy__."
        ) from error
    return copied


def _redirected(value: Any, copies: dict[int, Any]) -> Any:
    """What stands for `value` in the copy. Generators, files and the like stay shared."""
    if inspect.ismethod(value) and id(value.__self__) in copies:
        return copy.deepcopy(value, copies)
    if id(value) in copies or not (inspect.isfunction(value) and is_own(value)):
        return copies.get(id(value), value)
    copies[id(value)] = value  # For now, as it may call itself.
    scope = _Overlay(__builtins__=vars(builtins))
    scope.behind = value.__globals__
    cells = dict(zip(value.__code__.co_freevars, value.__closure__ or (), strict=True))
    for name, each in read_by(value).items():
        is_state = name in cells and isinstance(each, list | dict | set | np.ndarray)
        twin = copy.deepcopy(each, copies) if is_state else _redirected(each, copies)
        if twin is not each and name in cells:
            cells[name] = CellType(twin)
        elif twin is not each:
            scope[name] = twin
    defaults = tuple(_redirected(each, copies) for each in value.__defaults__ or ())
    globals_ = scope if len(scope) > 1 else value.__globals__
    copies[id(value)] = twin = FunctionType(
        value.__code__, globals_, None, defaults, tuple(cells.values()), value.__kwdefaults__
    )
    twin.__dict__, twin.__module__ = value.__dict__, value.__module__
    return twin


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
    reads = [
        (function, [name for name, value in read_by(function).items() if id(value) in originals])
        for _, function in seen.values()
        if inspect.isfunction(function) and is_own(function) and function.__name__ != "__init__"
    ]
    # A wrapper also keeps a record of the function that it was given, and never calls that.
    redirected = {function.__code__ for function, names in reads if not names}
    for function, names in reads:
        if function.__code__ not in redirected:
            raise InputError(
                f"Each run steps its own copy of {problem.name}, but {function.__qualname__} reads "
                f"the original as {names[0]}. Use self.env or self.unwrapped in a wrapper."
            )
