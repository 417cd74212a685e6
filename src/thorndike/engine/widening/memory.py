"""Loads and stores at an address for each lane.

Numbers that lie together, such as a state's action values, are loaded as a row for each lane, and
the rows are turned into columns. That is twice as fast as the processor's own gathering.
"""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba.core.cgutils import alloca_once

from thorndike.engine.widening.arithmetic import Arithmetic, varies
from thorndike.engine.widening.listing import WORD, CannotWiden, bytes_of

Field = tuple[int, ir.Type]
"""Its offset in bytes, and its type."""


class Memory:
    def __init__(self, arithmetic: Arithmetic) -> None:
        self._arithmetic, self._builder = arithmetic, arithmetic.builder
        self._width = arithmetic.width

    def store(self, value: Any, address: Any, mask: Any) -> None:
        if not varies(address):
            raise CannotWiden("a store that all lanes share")
        values = self._arithmetic.spread(value)
        for vector, places in zip(values, self._addresses(address, mask, [0]), strict=True):
            for lane, place in enumerate(places):
                number = self._builder.extract_element(vector, WORD(lane))
                self._builder.store(number, self._pointer(place, 0, number.type), align=1)

    def load(self, base: Any, fields: list[Field], mask: Any) -> list[Any]:
        """Lanes outside `mask` get some other value."""
        if not varies(base):
            return [self._one(base, *field) for field in fields]
        if not (row := row_of(fields)):
            addresses = self._addresses(base, mask, [at for at, _ in fields])
            return [[self._gathered(places, *field) for places in addresses] for field in fields]
        addresses = self._addresses(base, mask, row)
        columns = [self._columns(places, row[0], len(row)) for places in addresses]
        return [[self._field(c, at - row[0], kind) for c in columns] for at, kind in fields]

    def _addresses(self, base: Any, mask: Any, offsets: Sequence[int]) -> list[list[Any]]:
        """Lanes outside `mask` may hold any address, so they are given a spare one."""
        builder = self._builder
        if varies(mask):
            spare = alloca_once(builder, WORD, (max(offsets) - min(offsets)) // 8 + 2)
            spare = builder.sub(builder.ptrtoint(spare, WORD), WORD(min(offsets)))
            base = self._arithmetic.select(mask, base, spare)
        return [[builder.extract_element(v, WORD(n)) for n in range(self._width)] for v in base]

    def _pointer(self, address: Any, at: int, kind: ir.Type) -> Any:
        return self._builder.inttoptr(self._builder.add(address, WORD(at)), kind.as_pointer())

    def _one(self, address: Any, at: int, kind: ir.Type) -> Any:
        return self._builder.load(self._pointer(address, at, kind), align=1)

    def _gathered(self, places: list[Any], at: int, kind: ir.Type) -> Any:
        vector = ir.VectorType(kind, self._width)(None)
        for lane, place in enumerate(places):
            vector = self._builder.insert_element(vector, self._one(place, at, kind), WORD(lane))
        return vector

    def _field(self, columns: list[Any], at: int, kind: ir.Type) -> Any:
        word = columns[at // 8]
        cast = self._builder.bitcast if bytes_of(kind) == 8 else self._builder.trunc
        return cast(
            self._builder.lshr(word, word.type(at % 8 * 8)), ir.VectorType(kind, self._width)
        )

    def _columns(self, places: list[Any], at: int, words: int) -> list[Any]:
        """The orders are those for which processors have an instruction."""
        pick = self._arithmetic.pick
        if words == 1:
            return [self._gathered(places, at, WORD)]
        if words not in (2, half := self._width // 2):
            some = half if words > half else 2
            return self._columns(places, at, some) + self._columns(
                places, at + 8 * some, words - some
            )
        rows = [self._one(place, at, ir.VectorType(WORD, words)) for place in places]
        if self._width == 4:
            return self._unzipped(*(pick(rows[n], rows[n + 2], range(4)) for n in (0, 1)))
        a, b, c, d = (pick(rows[n], rows[n + 2], range(2 * words)) for n in (0, 1, 4, 5))
        if words == 2:
            return self._unzipped(pick(a, c, range(8)), pick(b, d, range(8)))
        halves = list(zip(self._unzipped(a, b), self._unzipped(c, d), strict=True))
        pairs = [n + step for n in range(0, 16, 4) for step in (0, 1)]
        return [pick(*halves[word % 2], [n + word // 2 * 2 for n in pairs]) for word in range(4)]

    def _unzipped(self, one: Any, other: Any) -> list[Any]:
        """The even elements of both, taken in turn, and then the odd."""
        evens = [n + side for n in range(0, self._width, 2) for side in (0, self._width)]
        return [self._arithmetic.pick(one, other, [n + odd for n in evens]) for odd in (0, 1)]


def row_of(fields: list[Field]) -> range | None:
    """The offsets of the words that hold these fields, if they are worth loading as one row.

    A short field is read with its whole word, which an aligned record has room for.
    """
    first, last = min(at for at, _ in fields), max(at for at, _ in fields)
    is_dense = 8 <= last - first < 16 * len(fields)
    starts_whole = any(at == first and bytes_of(kind) == 8 for at, kind in fields)
    in_words = all((at - first) % 8 + bytes_of(kind) <= 8 for at, kind in fields)
    return range(first, last + 1, 8) if is_dense and starts_whole and in_words else None
