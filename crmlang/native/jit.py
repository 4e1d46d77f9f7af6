"""What kernel modules are written with. Importing this imports numba."""

from collections.abc import Callable
from functools import reduce
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])

# Without numba's runtime and Python's division errors, the code calls nothing outside libm.
OPTIONS = {"_nrt": False, "error_model": "numpy"}


def jit(function: F) -> F:
    """Makes a function a kernel, or callable from one."""
    dispatcher = njit(**OPTIONS, no_cpython_wrapper=True, no_cfunc_wrapper=True)(function)
    # numba would compile the function again for each constant that it is called with.
    typed_call = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, kws: typed_call(
        tuple(map(types.unliteral, args)), kws
    )
    return cast(F, dispatcher)


def llvm(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Makes a function callable from kernels out of one that writes its LLVM code."""
    return cast(Callable[..., Any], intrinsic(definition))


def byte_vector(size: int) -> ir.VectorType:
    return ir.VectorType(ir.IntType(8), size)


def data_of(context: Any, builder: ir.IRBuilder, array_type: Any, array: ir.Value) -> ir.Value:
    return context.make_array(array_type)(context, builder, array).data


def vector_at(builder: ir.IRBuilder, data: ir.Value, index: ir.Value, kind: ir.Type) -> ir.Value:
    """A pointer to `data[index]`, as one to a vector."""
    return builder.bitcast(builder.gep(data, [index]), kind.as_pointer())


def fold(builder: ir.IRBuilder, operation: str, vectors: list[ir.Value]) -> ir.Value:
    """Integer vectors, combined by an intrinsic such as `umin`."""
    vector = vectors[0].type
    name = f"llvm.{operation}.v{vector.count}{vector.element}"
    kind = ir.FunctionType(vector, [vector, vector])
    function = cgutils.get_or_insert_function(builder.module, kind, name)
    return reduce(lambda left, right: builder.call(function, [left, right]), vectors)


@llvm
def lowest_bit(_typing: Any, _word: Any) -> Any:
    """The index of the lowest set bit of a 64-bit word, or 64 if it has none."""

    def generate(_context: Any, builder: ir.IRBuilder, _signature: Any, args: Any) -> ir.Value:
        return builder.cttz(args[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate
