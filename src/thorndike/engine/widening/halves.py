"""Numbers of 128 bits, which no vector holds, as two words. They come of wide products."""

from collections.abc import Iterator

from llvmlite import ir

from thorndike.engine.widening.listing import WORD, Block, CannotWiden, Line, Operand, Phi

HIGH_PRODUCT = "high-product"
_WIDE = ir.IntType(128)


def in_words(blocks: dict[str, Block]) -> dict[str, Block]:
    """A number's low word keeps its name."""
    wide = {line.name for block in blocks.values() for line in block.lines if line.type == _WIDE}
    wide |= {phi.name for block in blocks.values() for phi in block.phis if phi.type == _WIDE}
    return {
        name: block._replace(
            phis=[each for phi in block.phis for each in _split_phi(phi)],
            lines=[each for line in block.lines for each in _split(line, wide)],
        )
        for name, block in blocks.items()
    }


def _split_phi(phi: Phi) -> list[Phi]:
    if phi.type != _WIDE:
        return [phi]
    return [
        Phi(name, WORD, {source: _halves(value)[half] for source, value in phi.incoming.items()})
        for half, name in enumerate(_halves(phi.name))
    ]


def _split(line: Line, wide: set[str]) -> Iterator[Line]:
    name, operation, kind, operands = line
    if kind != _WIDE and not wide.intersection(operands):
        yield line
        return
    (low, high), *others = map(_halves, operands)
    upper, zero = f"{name} high", WORD(0)
    match operation, others:
        case "trunc", _:
            yield Line(name, "trunc", kind, [low])
        case "zext", _:
            yield from (Line(name, "zext", WORD, [low]), Line(upper, "zext", WORD, [zero]))
        case "lshr", [(ir.Constant(constant=bits), _)] if bits >= 64:
            yield Line(name, "lshr", WORD, [high, WORD(bits - 64)])
            yield Line(upper, "zext", WORD, [zero])
        case "lshr", [(ir.Constant() as bits, _)]:
            yield Line(name, "llvm.fshr", WORD, [high, low, bits])
            yield Line(upper, "lshr", WORD, [high, bits])
        case "and" | "xor", [(other_low, other_high)]:
            yield Line(name, operation, WORD, [low, other_low])
            yield Line(upper, operation, WORD, [high, other_high])
        case "mul", [(other_low, other_high)]:
            yield Line(name, "mul", WORD, [low, other_low])
            yield Line(upper, HIGH_PRODUCT, WORD, [low, other_low, high, other_high])
        case _:
            raise CannotWiden(f"{operation} of 128 bits")


def _halves(operand: Operand) -> tuple[Operand, Operand]:
    if isinstance(operand, str):
        return operand, f"{operand} high"
    high, low = divmod(operand.constant % 2**128, 2**64)
    return WORD(low), WORD(high)
