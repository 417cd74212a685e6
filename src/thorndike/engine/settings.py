"""Settings: frozen dataclasses that check their options, and are written and read as text."""

import ast
import dataclasses
import inspect
import math
import numbers
import operator
import re
import sys
import warnings
from annotationlib import Format
from collections.abc import Callable
from typing import Any, ClassVar

from thorndike.errors import InputError, suggestion

Check = Callable[[str, Any], Any]
"""Takes an option's name and value, and returns the value in its proper type or raises."""

_WORDS: dict[str, Any] = {"none": None, "inf": math.inf, "nan": math.nan}
_WORDS |= dict.fromkeys(["true", "yes", "on"], True) | dict.fromkeys(["false", "no", "off"], False)
_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}


def option[T](default: T, meaning: str, check: Check) -> T:
    """A dataclass field with its documentation and its check."""
    return dataclasses.field(default=default, metadata={"meaning": meaning, "check": check})


def required(meaning: str, check: Check) -> Any:
    return dataclasses.field(metadata={"meaning": meaning, "check": check})


# Not a ClassVar: one that names its own class cannot be pickled with a user's subclass.
OUR_SETTINGS: dict[str, type[Settings]] = {}


@dataclasses.dataclass(frozen=True)
class Settings:
    """Base of agents, schedules and the like. `parse(repr(settings))` gives them back."""

    is_internal: ClassVar[bool] = False
    """True for settings that users never write themselves."""

    def __init_subclass__(cls) -> None:
        if cls.__module__.startswith("thorndike."):
            OUR_SETTINGS[cls.__name__] = cls

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            if check := field.metadata.get("check"):
                object.__setattr__(self, field.name, check(field.name, getattr(self, field.name)))


def with_options[T](make: Callable[..., T], /, *ordered: Any, **options: Any) -> T:
    """`make(...)`, with a clear error for an option that it lacks."""
    signature = inspect.signature(make, annotation_format=Format.FORWARDREF)
    try:
        signature.bind(*ordered, **options)
    except TypeError as error:
        known = list(signature.parameters)
        unknown = [name for name in options if name not in known]
        cause = (
            f"has no option {unknown[0]!r}.{suggestion(unknown[0], known)}"
            if unknown
            else f"does not take these arguments: {error}."
        )
        raise InputError(
            f"{make.__name__} {cause} Its options are: {', '.join(known) or 'none'}."
        ) from None
    return make(*ordered, **options)


def parse(text: str) -> Any:
    """A literal, a bare word, or library settings such as `Decay(0.5, 0.99)`. Runs no code.

    Numbers may also be written 95%, 1/3, 10**6 or 1,000,000.
    """
    code = re.sub(r"(?<=\d) ?%$", "e-2", text.strip())
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", code) and ",0" in code:  # 128,128 is a pair.
        code = code.replace(",", "")
    if re.fullmatch(r"[\d., ]+", code) and re.search(r"\d,0\d", code):
        return text  # Python would read 1,000,2,000 as four numbers.
    if (call := re.match(r"(\w+) +\(", code)) and not _is_setting(call[1]):
        return text  # A name such as Tea (large).
    try:
        with warnings.catch_warnings(action="ignore"):  # Python's advice on text that is no code.
            tree = ast.parse(code, mode="eval")
        return _value_of(tree.body)
    except InputError:
        raise
    except SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError, MemoryError:
        return text


def _is_setting(name: str) -> bool:
    getattr(sys.modules["thorndike"], name, None)  # A public setting is imported when first named.
    return name in OUR_SETTINGS


def _value_of(node: ast.expr) -> Any:
    if isinstance(node, ast.Name):
        return _WORDS.get(node.id.lower(), node.id)
    if isinstance(node, ast.BinOp) and (operate := _OPERATORS.get(type(node.op))):
        return operate(float(ast.literal_eval(node.left)), float(ast.literal_eval(node.right)))
    if isinstance(node, ast.Tuple | ast.List):
        return (tuple if isinstance(node, ast.Tuple) else list)(map(_value_of, node.elts))
    if not isinstance(node, ast.Call):
        return ast.literal_eval(node)
    name = ast.unparse(node.func).removeprefix("td.")
    if not _is_setting(name):
        raise InputError(
            f"{name!r} is not a setting of the library.{suggestion(name, OUR_SETTINGS)}"
        )
    options = {str(keyword.arg): _value_of(keyword.value) for keyword in node.keywords}
    return with_options(OUR_SETTINGS[name], *map(_value_of, node.args), **options)


def number(low: float = -math.inf, high: float = math.inf, *, above: bool = False) -> Check:
    """A finite number from `low` to `high`, or strictly `above` the first."""

    def check(name: str, value: Any) -> float:
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        if (
            is_number
            and abs(value) < 1e308
            and low <= value <= high
            and not (above and value == low)
        ):
            return value if isinstance(value, Unset) else float(value)
        bounds = [f" {'above' if above else 'at least'} {low:g}"] if low > -math.inf else []
        bounds += [f" at most {high:g}"] if high < math.inf else []
        wanted = "a number" + " and".join(bounds) if bounds else "a finite number"
        raise InputError(f"{name} must be {wanted}, not {_refused(value)}")

    return check


def whole(low: int = 0, high: int = 2**62) -> Check:
    """A whole number, which may be written like 1e6."""

    def check(name: str, value: Any) -> int:
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        if is_number and low <= value <= high and value == int(value):
            return int(value)
        most = f" to {high:,}" if high < 2**62 or (is_number and value > high) else ""
        raise InputError(f"{name} must be a whole number from {low}{most}, not {_refused(value)}")

    return check


def _refused(value: Any) -> str:
    """On the command line, 12,500 and 0,5 are pairs."""
    return f"{value!r}." + " Write it without commas." * isinstance(value, tuple)


def one_of(*choices: Any) -> Check:
    def check(name: str, value: Any) -> Any:
        if value in choices:
            return choices[choices.index(value)]
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")

    return check


def instance(cls: type, example: str) -> Check:
    def check(name: str, value: Any) -> Any:
        if isinstance(value, cls):
            return value
        raise InputError(f"{name} must be something like {example}, not {value!r}.")

    return check


def optional(check: Check) -> Check:
    return lambda name, value: None if value is None else check(name, value)


class Unset(float):
    """A default that gives way to a value set elsewhere."""


fraction = number(0, 1)
flag = one_of(False, True)
