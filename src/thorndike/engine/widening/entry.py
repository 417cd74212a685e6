"""A function of one run, as machine code for a whole stack."""

import ctypes
from collections.abc import Callable
from itertools import batched
from typing import Any

from llvmlite import binding, ir
from numba.core.cgutils import for_range_slice
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from thorndike.engine.memory import LINE
from thorndike.engine.widening.arithmetic import Arithmetic, Lanes
from thorndike.engine.widening.flow import Flow
from thorndike.engine.widening.halves import in_words
from thorndike.engine.widening.listing import BIT, WORD, Listing
from thorndike.engine.widening.paths import paths_of

Widened = Callable[[int, int, int, int], bool]
"""Takes an address, a stack's stride, its count of runs and a number, and releases the GIL.

The runs must fill all lanes. False means that one raised an error, which leaves all in disorder.
"""


class _AsWritten(JITCodeLibrary):  # type: ignore[misc]
    """The usual passes would put the products and the shuffles back into their slow forms."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes = binding.create_new_module_pass_manager()
        passes.add_sccp_pass()
        passes.add_simplify_cfg_pass()
        passes.add_aggressive_dce_pass()
        passes.run(self._final_module, self._codegen._pass_builder())


def processor() -> Any:
    """All that decides whether machine code suits this machine."""
    return cpu_target.target_context.codegen().magic_tuple()


@global_compiler_lock  # type: ignore[untyped-decorator]
def widened(listing: Listing, lanes: Lanes, name: str) -> Any:
    """`listing` takes an address, its run's shift in the stack, and a number.

    The result can be pickled, and `loaded` once by each process. No other may have its name.
    """
    library = _AsWritten(cpu_target.target_context.codegen(), name)
    library.enable_object_caching()
    module = library.create_ir_module(name)
    function = ir.Function(module, ir.FunctionType(BIT, [WORD] * 4), name)
    function.attributes.add("nounwind")  # llvmlite writes the next only beside another.
    function.attributes.alignstack = LINE  # For the vectors that are put aside. It gains 5%.
    function.return_value.add_attribute("zeroext")
    builder = ir.IRBuilder(function.append_basic_block())
    arithmetic, (address, stride, count, number) = Arithmetic(builder, lanes), function.args
    vector = ir.VectorType(WORD, lanes.width)
    places = [vector(list(some)) for some in batched(range(lanes.total), lanes.width, strict=True)]
    with for_range_slice(builder, WORD(0), count, WORD(lanes.total)) as (first, _):
        runs = arithmetic.apply("add", WORD, [first, places])
        shifts = arithmetic.apply("mul", WORD, [runs, stride])
        arguments = dict(zip(listing.arguments, (address, shifts, number), strict=True))
        Flow(paths_of(in_words(listing.blocks)), arithmetic, arguments).emit()
    builder.ret(BIT(1))
    library.add_ir_module(module)
    library.finalize()
    return library.serialize_using_object_code()


@global_compiler_lock  # type: ignore[untyped-decorator]
def loaded(code: Any) -> Widened:
    library = cpu_target.target_context.codegen().unserialize_library(code)
    signature = ctypes.CFUNCTYPE(ctypes.c_bool, *[ctypes.c_int64] * 4)
    return signature(library.get_pointer_to_function(library.name))
