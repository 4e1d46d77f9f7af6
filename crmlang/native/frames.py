"""How a kernel reads its arguments from the frame of 64-bit words that `kernel._flatten` wrote.

A named tuple stays in the frame and is passed as a pointer. numba's own tuples are passed field by
field, which makes a kernel with dozens of arrays take minutes to compile.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_getattr_generic, models, register_model
from numba.np.arrayobj import populate_array


class InFrame(types.Type):  # type: ignore[misc]
    """The type of a named tuple that lies in a frame. It offers its fields by name alone."""

    def __init__(self, name: str, fields: dict[str, Any]) -> None:
        self.fields = fields
        super().__init__(f"{name}_{hash(self.key) & 0xFFFFFFFF:x}")

    @property
    def key(self) -> object:
        return tuple(self.fields.items())


register_model(InFrame)(models.OpaqueModel)


@infer_getattr
class _FieldTypes(AttributeTemplate):  # type: ignore[misc]
    key = InFrame

    def generic_resolve(self, kind: InFrame, name: str) -> Any:
        return kind.fields.get(name)


@lower_getattr_generic(InFrame)  # type: ignore[untyped-decorator]
def _read_field(context: Any, builder: ir.IRBuilder, kind: InFrame, words: Any, name: str) -> Any:
    earlier = list(kind.fields.values())[: list(kind.fields).index(name)]
    return read(context, builder, kind.fields[name], words, sum(map(_size, earlier)))


def type_of(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return types.Array(numba.from_dtype(value.dtype), value.ndim, "C")
    if hasattr(value, "_fields"):
        fields = {name: type_of(part) for name, part in value._asdict().items()}
        return InFrame(type(value).__name__, fields)
    if isinstance(value, tuple):
        return types.Tuple([type_of(part) for part in value])
    return types.float64 if isinstance(value, float | np.floating) else types.int64


def read(context: Any, builder: ir.IRBuilder, kind: Any, words: ir.Value, at: int = 0) -> ir.Value:
    """The value of this type that starts at word `at`."""
    words = builder.bitcast(words, cgutils.intp_t.as_pointer())

    def word(offset: int) -> ir.Value:
        value = builder.load(cgutils.gep(builder, words, at + offset))
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    if isinstance(kind, InFrame):
        return builder.bitcast(cgutils.gep(builder, words, at), cgutils.voidptr_t)
    if isinstance(kind, types.BaseTuple):
        starts = np.cumsum([at, *map(_size, kind)]).tolist()
        parts = [read(context, builder, part, words, starts[i]) for i, part in enumerate(kind)]
        return context.make_tuple(builder, kind, parts)
    if not isinstance(kind, types.Array):
        return builder.bitcast(word(0), context.get_value_type(kind))
    array = context.make_array(kind)(context, builder)
    shape = [word(1 + axis) for axis in range(kind.ndim)]
    item = context.get_abi_sizeof(context.get_data_type(kind.dtype))
    strides = [cgutils.intp_t(item)]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    populate_array(array, builder.inttoptr(word(0), array.data.type), shape, strides, item, None)
    return array._getvalue()


def _size(kind: Any) -> int:
    if isinstance(kind, InFrame):
        return sum(map(_size, kind.fields.values()))
    if isinstance(kind, types.BaseTuple):
        return sum(map(_size, kind))
    return 1 + int(getattr(kind, "ndim", 0))
