"""A part's float fields as one array, so that each copy in a stack can have its own."""

from typing import Any

import numpy as np
from numba import types
from numba.core.cgutils import gep_inbounds

from thorndike.engine.targets import primitive
from thorndike.engine.tree import rebuilt, typed_walk, walk


def floats_of(root: Any) -> np.ndarray:
    return np.array([field for _, field in walk(root) if isinstance(field, float)])


def with_floats[T](root: T, floats: np.ndarray) -> T:
    """`root` with the `floats_of` another part of its form."""
    others = iter(floats.tolist())
    return rebuilt(root, lambda _, field: next(others) if isinstance(field, float) else field)


def _type_with_floats(_: Any, root: Any, floats: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        value, data = values[0], context.make_array(floats)(context, builder, values[1]).data
        paths = [path for path, kind in typed_walk(root) if kind == types.float64]
        for place, path in enumerate(paths):
            value = builder.insert_value(
                value, builder.load(gep_inbounds(builder, data, place)), path
            )
        if context.enable_nrt:
            context.nrt.incref(builder, root, value)
        return value

    return root(root, floats), generate


primitive(with_floats, _type_with_floats, lambda call: lambda root, floats: call(root, floats))
