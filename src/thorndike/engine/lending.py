"""Parts are passed whole and lent by the caller, so that little code is made for a large one.

Numba would take each apart at every call, and count a reference to its arrays at every mention.
"""

from collections import Counter
from typing import Any

from numba import types
from numba.core import ir
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering
from numba.extending import models

Place = tuple[int, ...]
"""An argument's number, and then that of a field at each level within it."""


class PassedWhole(models.TupleModel):  # type: ignore[misc]
    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    from_argument = as_return = from_return = as_argument
    get_argument_type = get_return_type = models.TupleModel.get_value_type


class _Lending(Lower):  # type: ignore[misc]
    """A variable that only names an argument, or a field of one, is read from there at each use."""

    def init(self) -> None:
        super().init()
        self._lent: dict[str, Place] = {}
        if self.func_ir.is_generator:  # It outlives the call.
            return
        lines = [line for block in self.blocks.values() for line in block.find_insts(ir.Assign)]
        times_set = Counter(line.target.name for line in lines)
        for line in lines:
            name = line.target.name
            if times_set[name] == 1 and (place := self._place(line.value, self.typeof(name))):
                self._lent[name] = place

    def _place(self, value: Any, kind: Any) -> Place | None:
        """None unless `value` is lent, and is of this type without conversion."""
        match value:
            case ir.Arg(name=name, index=index) if self.typeof(f"arg.{name}") == kind:
                return (index,)
            case ir.Var(name=name) if self.typeof(name) == kind:
                return self._lent.get(name)
            case ir.Expr(op="getattr") if (name := value.value.name) in self._lent:
                holder, field = self.typeof(name), value.attr
                if isinstance(kind, types.BoundFunction) and kind.this == holder:
                    return self._lent[name]
                if isinstance(holder, types.BaseNamedTuple) and field in holder.fields:
                    index = holder.fields.index(field)
                    return (*self._lent[name], index) if holder[index] == kind else None
        return None

    def lower_inst(self, line: Any) -> None:
        match line:
            case ir.Assign(target=ir.Var(name=name)) | ir.Del(value=name) if name in self._lent:
                return
        super().lower_inst(line)

    def loadvar(self, name: str) -> Any:
        if name not in self._lent:
            return super().loadvar(name)
        number, *path = self._lent[name]
        argument = self.fnargs[number]
        return self.builder.extract_value(argument, path) if path else argument


@register_pass(mutates_CFG=True, analysis_only=False)
class _LendingPass(NativeLowering):  # type: ignore[misc]
    _name = "thorndike_lending"
    lowering_class = _Lending


class LendingCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        pipelines: list[Any] = super().define_pipelines()
        for pipeline in pipelines:
            pipeline.passes = [
                (_LendingPass if step is NativeLowering else step, title)
                for step, title in pipeline.passes
            ]
        return pipelines
