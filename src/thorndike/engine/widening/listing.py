"""A function's optimised code, as plain records. Addresses are whole numbers here."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numba
from llvmlite import binding, ir
from numba.core.compiler_lock import global_compiler_lock

from thorndike.engine.link_only import LinkOnlyCompiler
from thorndike.engine.targets import INLINE

BIT, WORD = ir.IntType(1), ir.IntType(64)
_TYPES = {f"i{bits}": ir.IntType(bits) for bits in (1, 8, 32, 64, 128)}
_TYPES |= {"ptr": WORD, "double": ir.DoubleType(), "void": ir.VoidType()}
_HINTS = ("llvm.sideeffect", "llvm.assume", "llvm.experimental.noalias")

type Operand = str | ir.Constant


class CannotWiden(Exception):
    """The code does something that lanes cannot do together."""


class Line(NamedTuple):
    name: str
    operation: str
    type: ir.Type
    operands: list[Operand]


class Phi(NamedTuple):
    """A value that depends on which block came before."""

    name: str
    type: ir.Type
    incoming: dict[str, Operand]


class Block(NamedTuple):
    phis: list[Phi]
    lines: list[Line]
    condition: Operand | None
    next: list[str]
    """If the condition holds, and if not. Empty where the function returns."""


class Listing(NamedTuple):
    arguments: list[str]
    blocks: dict[str, Block]  # The entry comes first. Those that raise are left out.


def listing_of(function: Callable[..., None]) -> Listing:
    """`function` takes whole numbers, and returns nothing."""
    module, name = _optimised(function)
    code = module.get_function(name)
    result, error, *arguments = (argument.name for argument in code.arguments)
    calm = [block for block in code.blocks if error not in map(_target, block.instructions)]
    return Listing(arguments, {block.name: _block(block, result) for block in calm})


@global_compiler_lock  # type: ignore[untyped-decorator]
def _optimised(function: Callable[..., None]) -> tuple[Any, str]:
    signature = (numba.int64,) * function.__code__.co_argcount
    options = {**INLINE, "pipeline_class": LinkOnlyCompiler, "no_cpython_wrapper": True}
    compiled = numba.njit(signature, **options)(function).overloads[signature]
    compiled.library.finalize()
    module = compiled.library._final_module.clone()
    tuning = binding.PipelineTuningOptions(2)
    tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_interleaving = False
    machine = binding.Target.from_default_triple().create_target_machine()
    for _ in range(2):  # Counts of references are found to be needless only after inlining.
        builder = binding.create_pass_builder(machine, tuning)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.add_instruction_namer_pass()
        passes.run(module, builder)
    return module, compiled.fndesc.llvm_func_name


def _block(block: Any, result: str) -> Block:
    *body, last = block.instructions
    phis, lines = [], list[Line]()
    for each in body:
        if each.opcode == "phi":
            sources = (source.name for source in each.incoming_blocks)
            incoming = dict(zip(sources, map(_operand, each.operands), strict=True))
            phis.append(Phi(each.name, _type(each.type), incoming))
        elif _target(each) != result:
            lines += _lines(each)
    match last.opcode, list(last.operands):
        case "br", [condition, if_false, if_true]:
            return Block(phis, lines, _operand(condition), [if_true.name, if_false.name])
        case "br", [onward]:
            return Block(phis, lines, None, [onward.name])
        case "ret", _:
            return Block(phis, lines, None, [])
    raise CannotWiden(last.opcode)


def _target(instruction: Any) -> str | None:
    return list(instruction.operands)[1].name if instruction.opcode == "store" else None


def _lines(instruction: Any) -> Iterator[Line]:
    name, operation, given = instruction.name, instruction.opcode, list(instruction.operands)
    if operation == "call":
        if (operation := given.pop().name).startswith(_HINTS):
            return
        operation = operation.rpartition(".")[0] or operation
    kind, operands = _type(instruction.type), list(map(_operand, given))
    if operation in ("icmp", "fcmp"):
        operation += " " + _found(r" (\w+) (?:i\d+|double|ptr) ", instruction)
    elif operation in ("inttoptr", "ptrtoint"):
        operation = "bitcast"
    elif operation == "getelementptr":
        element = _found(r"(\[\d+ x i8\]|\w+), ptr [^,]+, i64 [^,]+$", instruction)
        size = int(element[1:-6] if "[" in element else bytes_of(_type(element)))
        base, index = operands
        if isinstance(index, str):
            yield Line(f"{name} bytes", "mul", WORD, [index, WORD(size)])
        step = f"{name} bytes" if isinstance(index, str) else WORD(index.constant * size)
        operation, operands = "add", [base, step]
    yield Line(name, operation, kind, operands)


def _found(pattern: str, instruction: Any) -> str:
    if not (match := re.search(pattern, str(instruction))):
        raise CannotWiden(str(instruction))
    return match[1]


def _operand(value: Any) -> Operand:
    match value.value_kind.name:
        case "instruction" | "argument":
            return str(value.name)
        case "constant_int" | "constant_fp":
            return _type(value.type)(value.get_constant_value(signed_int=True))
        case "undef_value" | "poison_value" | "constant_pointer_null":
            return _type(value.type)(0)
    raise CannotWiden(str(value))


def _type(kind: Any) -> ir.Type:
    if str(kind) not in _TYPES:
        raise CannotWiden(str(kind))
    return _TYPES[str(kind)]


def bytes_of(kind: ir.Type) -> int:
    return -(-int(getattr(kind, "width", 64)) // 8)
