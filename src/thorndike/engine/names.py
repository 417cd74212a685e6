"""The names of states and actions, and tables that are read by name."""

import math
import operator
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice, product
from typing import Any

import numpy as np

from thorndike.errors import InputError


class Names(Sequence[Any]):
    """Distinct names, numbered from 0. A range of any size takes no memory."""

    def __init__(self, names: Iterable[Hashable]) -> None:
        self._names: Sequence[Any] = names if isinstance(names, range) else list(names)

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, index: Any) -> Any:
        return self._names[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._names)

    def __contains__(self, name: object) -> bool:
        try:
            self.number(name)
        except KeyError:
            return False
        return True

    @cached_property
    def _numbers(self) -> dict[Hashable, int]:
        return {name: number for number, name in enumerate(self._names)}

    def number(self, name: Any) -> int:
        """The position of `name`. Raises `KeyError` if it has none."""
        try:
            if isinstance(self._names, range):
                return self._names.index(operator.index(name))
            if name not in self._numbers:  # A saved file has an enum's member, say, as its text.
                return self._numbers[_hashable(_plain(name))]
            return self._numbers[name]
        except TypeError, ValueError:
            raise KeyError(name) from None

    def number_as_written(self, name: Any) -> int:
        """Like `number`, but `name` may also be a name's text, in any case and spacing."""
        try:
            return self.number(name)
        except KeyError:
            if (number := self._numbers_by_text.get(_squeezed(name), -1)) < 0:
                raise
            return number

    @cached_property
    def _numbers_by_text(self) -> dict[str, int]:
        numbers: dict[str, int] = {}
        for number, text in enumerate(map(_squeezed, self)):
            numbers[text] = -1 if text in numbers else number
        return numbers

    def to_json(self) -> Any:
        names = self._names
        if isinstance(names, range):
            return {"range": [names.start, names.stop, names.step]}
        return {"list": [_plain(name) for name in names]}


class ProductNames(Names):
    """Every tuple with one name from each factor, the last factor changing fastest."""

    def __init__(self, factors: Iterable[Names]) -> None:
        self.factors = list(factors)
        self._names = range(math.prod(map(len, self.factors)))

    def __len__(self) -> int:
        if self._names.stop > 2**62:  # type: ignore[attr-defined]
            raise InputError("There are over 2^62 combinations: too many for a table. Use fewer.")
        return len(self._names)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[number] for number in self._names[index]]
        rest, name = self._names[index], []
        for factor in reversed(self.factors):
            rest, digit = divmod(rest, len(factor))
            name.append(factor[digit])
        return tuple(reversed(name))

    def __iter__(self) -> Iterator[Any]:
        return product(*self.factors)

    def number(self, name: Any) -> int:
        number = 0
        try:
            for factor, piece in zip(self.factors, name, strict=True):
                number = number * len(factor) + factor.number(piece)
        except KeyError, TypeError, ValueError:
            raise KeyError(name) from None
        return number

    def to_json(self) -> Any:
        return {"product": [factor.to_json() for factor in self.factors]}


def names_from_json(data: Any) -> Names:
    if "range" in data:
        return Names(range(*data["range"]))
    if "product" in data:
        return ProductNames(map(names_from_json, data["product"]))
    return Names(map(_hashable, data["list"]))


def _squeezed(name: Any) -> str:
    return "".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def _plain(name: Any) -> Any:
    """`name` as JSON can hold it. Other objects are kept as their text."""
    if isinstance(name, tuple):
        return [_plain(piece) for piece in name]
    if isinstance(name, np.generic):
        return _plain(name.item())
    return name if name is None or isinstance(name, str | int | float) else str(name)


def _hashable(name: Any) -> Hashable:
    return tuple(map(_hashable, name)) if isinstance(name, list) else name


class ByName(Mapping[Any, Any]):
    """A read-only view of an array by name.

    With `labels`, entries are names too, and -1 is None.
    """

    def __init__(self, names: Names, array: np.ndarray, labels: Names | None = None) -> None:
        self.names, self.array, self.labels = names, array, labels

    def __getitem__(self, name: Any) -> Any:
        entry = self.array[self.names.number(name)].item()
        if self.labels is None:
            return entry
        return self.labels[entry] if entry >= 0 else None

    def values(self) -> Any:
        entries = self.array.tolist()
        if self.labels is None:
            return entries
        labels = [*self.labels, None]
        return [labels[entry] for entry in entries]

    def items(self) -> Any:
        return list(zip(self.names, self.values(), strict=True))

    def __iter__(self) -> Iterator[Any]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        shown = ", ".join(f"{name!r}: {self[name]!r}" for name in islice(self, 20))
        return "{" + shown + (f", ... {len(self):,} in all" if len(self) > 20 else "") + "}"
