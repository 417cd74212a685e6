"""From whatever a user calls a problem to a `Problem`."""

import inspect
import os
import re
import sys
from annotationlib import Format
from pathlib import Path
from typing import Any

from thorndike.engine.parts import Part
from thorndike.engine.settings import optional, whole, with_options
from thorndike.errors import InputError, suggestion
from thorndike.games.catalog import game_name
from thorndike.mdp.model import Model
from thorndike.problems.catalog import PROBLEMS
from thorndike.problems.grid import Grid
from thorndike.problems.model_problem import ModelProblem
from thorndike.problems.own_problem import OwnProblem
from thorndike.problems.problem import Problem


def problem(
    source: Any, /, *, time_limit: int | None = None, start: Any = None, **options: Any
) -> Problem:
    """A built-in name, a Gymnasium id or instance, a file, a data frame, a `Model` or a part.

    `options` go to the built-in, to `gymnasium.make` or to the grid. `start` is for models.
    """
    time_limit = optional(whole(1))("time_limit", time_limit)
    if isinstance(source, str | os.PathLike):
        found = _named(source, time_limit, options)
    elif options:
        raise InputError(
            f"Options such as {next(iter(options))!r} go with a name or a file. "
            "Set them when making this problem."
        )
    else:
        found = _given(source)
    if start is not None:
        found = _restarted(found, start)
    return found.with_time_limit(time_limit) if time_limit else found


def env(source: Any, /, **options: Any) -> Any:
    """Any problem as a Gymnasium environment."""
    from thorndike.problems.gym_face import ProblemEnv
    from thorndike.problems.gym_problem import SteppedProblem

    found = problem(source, **options)
    if not isinstance(found, SteppedProblem):
        return ProblemEnv(found)
    return found.limited_env()


def spelled_alike(name: str, known: Any) -> str | None:
    """The known name that differs from `name` at most in case, hyphens, underscores and spaces."""
    squeezed = str.maketrans("", "", "-_ ")
    return next(
        (k for k in known if k.translate(squeezed).lower() == name.translate(squeezed).lower()),
        None,
    )


def _named(source: Any, time_limit: int | None, options: dict[str, Any]) -> Problem:
    if re.search(r"\.py(:\w+)?$", str(source)):
        raise InputError(
            f"{source} is code, which is never run from a name. Import your environment in Python, "
            "and give an instance to td.train or td.compare."
        )
    if "name" in options:
        raise InputError("A problem has no option 'name'. Leave it out.")
    if isinstance(source, str) and "\n" in source:
        return Grid(source, **options)
    if isinstance(source, str) and (name := spelled_alike(source, PROBLEMS)):
        return with_options(PROBLEMS[name], **options)
    if not isinstance(source, str) or _is_file(source):
        return _from_file(Path(source), options)
    if game_name(source):
        raise InputError(
            f"{source} is a game for two. Learn it with td.train_game, or `thorndike train`."
        )
    return _from_gymnasium(source, {"max_episode_steps": time_limit} | options)


def _is_file(source: str) -> bool:
    """Gymnasium's ids may have dots too, as in "my.envs:Lake-0.5-v0"."""
    is_id = re.search(r"-v\d+$|^[\w.]{2,}:\w+$", source)
    return bool(Path(source).suffix and not is_id) or Path(source[:255]).exists()


def _from_gymnasium(source: str, options: dict[str, Any]) -> Problem:
    import gymnasium as gym

    unversioned = {re.sub(r"-v\d+$", "", known) for known in gym.registry}
    if ":" not in source and source not in gym.registry.keys() | unversioned:
        near = suggestion(source, [*PROBLEMS, *gym.registry])
        raise InputError(
            f"{source!r} is no built-in problem, Gymnasium id or file.{near} `thorndike list` "
            "shows the built-ins."
        )
    try:
        made = gym.make(source, **options)
        _require_flags(type(made.unwrapped), options)
        return _given(made)
    except InputError:
        raise
    except (
        gym.error.Error,
        TypeError,
        ImportError,
        LookupError,
        ValueError,
        AssertionError,
    ) as error:
        raise InputError(f"Gymnasium cannot make {source}: {error}") from error


def _require_flags(make: type, options: dict[str, Any]) -> None:
    """Gymnasium would take a misspelt False, or the pair True,False, for True."""
    parameters = inspect.signature(make, annotation_format=Format.FORWARDREF).parameters
    for name in (name for name in parameters if isinstance(options.get(name), str | tuple | list)):
        if isinstance(parameters[name].default, bool):
            raise InputError(
                f"{name} must be True or False, not {options[name]!r}. To compare both, list two "
                "problems in Python or in a TOML file."
            )


def _from_file(path: Path, options: dict[str, Any]) -> Problem:
    from thorndike.files.cells import read_sheets  # Slow: imports pandas.
    from thorndike.mdp.model_file import is_model, read_model

    if not is_model(sheets := read_sheets(path)):
        return Grid(sheets[0], name=path.name, **options)
    if options:
        raise InputError(
            f"A model file has no option {next(iter(options))!r}. "
            "Its options are start and time_limit."
        )
    return ModelProblem(read_model(sheets), path.name)


def _given(source: Any) -> Problem:
    if isinstance(source, Problem):
        return source
    if isinstance(source, Model):
        return ModelProblem(source)
    if isinstance(source, Part):
        return OwnProblem(source)
    if (pandas := sys.modules.get("pandas")) and isinstance(source, pandas.DataFrame):
        from thorndike.mdp.model_file import read_model

        return ModelProblem(read_model(source))
    if (gym := sys.modules.get("gymnasium")) and isinstance(source, gym.Env):
        from thorndike.problems.gym_problem import gym_problem

        return gym_problem(source)
    if isinstance(source, type):
        raise InputError(f"{source.__name__} is a class. Give an instance: {source.__name__}(...).")
    if hasattr(source, "step"):
        raise InputError(
            f"{type(source).__name__} must be a Gymnasium environment, or a NamedTuple marked "
            "@td.part."
        )
    raise InputError(
        f"{source!r:.60} is not a problem. "
        "Give a name, a file, a Gymnasium environment, a td.Model, a td.Grid or a part."
    )


def _restarted(found: Problem, start: Any) -> Problem:
    if not isinstance(found, ModelProblem | Grid):
        raise InputError(f"The start of {found.name} cannot be changed. Leave start out.")
    moved = ModelProblem(found.model.starting_at(start), found.name, found.panels)
    moved.time_limit = found.time_limit
    return moved
