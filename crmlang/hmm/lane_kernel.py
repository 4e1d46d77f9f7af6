"""Rows of numbers as values in a kernel, in LLVM's generic vectors.

An array's type says how its numbers add and multiply (see `layout`). So one text of the forward
pass serves single and double precision, logarithms and Viterbi, on any vector unit.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from crmlang.hmm.layout import BEST, LANES, SINGLE
from crmlang.native.jit import data_of, llvm

_INDEX, _DOUBLE = ir.IntType(64), ir.DoubleType()
_DTYPES = {numba.from_dtype(dtype): dtype for dtype in LANES}


class Row(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.kind, self.lanes, self.in_logs = dtype, lanes, dtype.names is not None
        self.vector = ir.VectorType(ir.FloatType() if dtype == SINGLE else _DOUBLE, lanes)
        self.zero = self.vector(-math.inf if self.in_logs else 0.0)
        self.one = self.vector(0.0 if self.in_logs else 1.0)
        super().__init__(f"Row_{dtype.names[0] if self.in_logs else dtype.name}_{lanes}")


register_model(Row)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))


def _row_of(array: Any, lanes: int | None = None) -> Row:
    return Row(_DTYPES[array.dtype], lanes or LANES[_DTYPES[array.dtype]])


def _coded(signature: Any, write: Callable[..., Any]) -> Any:
    """`write` takes the builder and the arguments, each array as a pointer to its data."""

    def generate(context: Any, builder: ir.IRBuilder, _signature: Any, args: Any) -> Any:
        values = [
            data_of(context, builder, kind, value) if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, args, strict=True)
        ]
        result = write(builder, *values)
        return context.get_dummy_value() if signature.return_type == types.void else result

    return signature, generate


def _at(builder: ir.IRBuilder, data: Any, index: Any, vector: Any) -> Any:
    first = builder.mul(index, _INDEX(vector.count))
    cell = builder.gep(builder.bitcast(data, vector.element.as_pointer()), [first])
    return builder.bitcast(cell, vector.as_pointer())


def _read(builder: ir.IRBuilder, data: Any, index: Any, vector: Any) -> Any:
    return builder.load(_at(builder, data, index, vector), align=1)


def _places(indices: Sequence[int]) -> Any:
    return ir.VectorType(ir.IntType(32), len(indices))(list(indices))


def _spread(builder: ir.IRBuilder, single: Any, lanes: int) -> Any:
    return builder.shuffle_vector(single, single, _places([0] * lanes))


def _first(builder: ir.IRBuilder, row: Any) -> Any:
    return builder.fpext(builder.extract_element(row, _INDEX(0)), _DOUBLE)


def _single(builder: ir.IRBuilder, number: Any, vector: Any) -> Any:
    return builder.insert_element(vector(None), builder.fptrunc(number, vector.element), _INDEX(0))


def _libm(builder: ir.IRBuilder, name: str, number: Any) -> Any:
    kind = ir.FunctionType(_DOUBLE, [_DOUBLE])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [number])


def _pick(builder: ir.IRBuilder, relation: str, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(relation, left, right), left, right)


@llvm
def lanes_of(_typing: Any, array: Any) -> Any:
    return _coded(types.int64(array), lambda *_: _INDEX(_row_of(array).lanes))


@llvm
def zeros(_typing: Any, array: Any) -> Any:
    return _coded(_row_of(array)(array), lambda *_: _row_of(array).zero)


@llvm
def load(_typing: Any, array: Any, _row: Any) -> Any:
    row = _row_of(array)
    return _coded(row(array, types.int64), lambda b, data, at: _read(b, data, at, row.vector))


@llvm
def fetch(_typing: Any, array: Any, _row: Any) -> Any:
    """Starts a row on its way to the cache. It may lie past the array's end."""
    word, line = ir.IntType(32), ir.VectorType(ir.IntType(8), 64)
    kind = ir.FunctionType(ir.VoidType(), [line.element.as_pointer(), word, word, word])

    def write(builder: ir.IRBuilder, data: Any, row: Any) -> None:
        call = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        first = _at(builder, data, row, _row_of(array).vector)
        for part in range(-(-_row_of(array).lanes * _row_of(array).kind.itemsize // line.count)):
            place = builder.bitcast(_at(builder, first, _INDEX(part), line), kind.args[0])
            builder.call(call, [place, word(0), word(3), word(1)])

    return _coded(types.void(array, types.int64), write)


@llvm
def cell(_typing: Any, array: Any, _index: Any) -> Any:
    """One number, as a row of one lane."""
    row = _row_of(array, 1)
    return _coded(row(array, types.int64), lambda b, data, at: _read(b, data, at, row.vector))


@llvm
def spread(_typing: Any, array: Any, _index: Any) -> Any:
    """One number in every lane."""
    row, single = _row_of(array), _row_of(array, 1).vector
    return _coded(
        row(array, types.int64),
        lambda b, data, at: _spread(b, _read(b, data, at, single), row.lanes),
    )


def _look_up(array: Any, keys: Any, size: int) -> Any:
    lanes, entry = _row_of(array).lanes, _row_of(array, size).vector

    def write(builder: ir.IRBuilder, data: Any, first: Any, all_keys: Any, step: Any) -> Any:
        table, own = _at(builder, data, first, entry), builder.mul(step, _INDEX(lanes))
        places = (builder.gep(all_keys, [builder.add(own, _INDEX(at))]) for at in range(lanes))
        parts = [
            _read(builder, table, builder.zext(builder.load(p), _INDEX), entry) for p in places
        ]
        while len(parts) > 1:
            both = _places(range(2 * parts[0].type.count))
            parts = [
                builder.shuffle_vector(*parts[at : at + 2], both) for at in range(0, len(parts), 2)
            ]
        return parts[0]

    return _coded(_row_of(array, lanes * size)(array, types.int64, keys, types.int64), write)


@llvm
def look_up(_typing: Any, array: Any, _first: Any, keys: Any, _step: Any) -> Any:
    """In each lane, `array[first + key]` for the lane's key at this step."""
    return _look_up(array, keys, 1)


@llvm
def look_up_pairs(_typing: Any, array: Any, _first: Any, keys: Any, _step: Any) -> Any:
    """The same for entries of two numbers, which stay side by side."""
    return _look_up(array, keys, 2)


@llvm
def unpaired(_typing: Any, row: Any) -> Any:
    """The first number of every pair, then the second of every pair."""
    order = _places([*range(0, row.lanes, 2), *range(1, row.lanes, 2)])
    return _coded(row(row), lambda builder, value: builder.shuffle_vector(value, value, order))


@llvm
def store(_typing: Any, array: Any, _index: Any, row: Any) -> Any:
    """The index counts values like the one stored: rows, or cells."""
    return _coded(
        types.void(array, types.int64, row),
        lambda b, data, at, value: b.store(value, _at(b, data, at, row.vector), align=1),
    )


@llvm
def number(_typing: Any, array: Any, _value: Any) -> Any:
    """An ordinary number, as a cell for this array."""
    row = _row_of(array, 1)

    def write(builder: ir.IRBuilder, _data: Any, value: Any) -> Any:
        return _single(builder, _libm(builder, "log2", value) if row.in_logs else value, row.vector)

    return _coded(row(array, types.float64), write)


@llvm
def plain(_typing: Any, row: Any) -> Any:
    """A cell as an ordinary number."""
    return _coded(
        types.float64(row),
        lambda b, value: _libm(b, "exp2", _first(b, value)) if row.in_logs else _first(b, value),
    )


@llvm
def bits(_typing: Any, row: Any) -> Any:
    return _coded(
        types.float64(row),
        lambda b, value: _first(b, value) if row.in_logs else _libm(b, "log2", _first(b, value)),
    )


@llvm
def larger(_typing: Any, row: Any, _other: Any) -> Any:
    return _coded(row(row, row), lambda builder, left, right: _pick(builder, ">", left, right))


@llvm
def smaller(_typing: Any, row: Any, _other: Any) -> Any:
    return _coded(row(row, row), lambda builder, left, right: _pick(builder, "<", left, right))


@llvm
def inverse(_typing: Any, row: Any) -> Any:
    """That of zero is one."""

    def write(builder: ir.IRBuilder, value: Any) -> Any:
        inverted = builder.fneg(value) if row.in_logs else builder.fdiv(row.one, value)
        return builder.select(builder.fcmp_ordered(">", value, row.zero), inverted, row.one)

    return _coded(row(row), write)


@llvm
def if_above(_typing: Any, row: Any, _bound: Any, _then: Any, _otherwise: Any) -> Any:
    return _coded(
        row(row, row, row, row),
        lambda b, value, bound, *choices: b.select(b.fcmp_ordered(">", value, bound), *choices),
    )


@llvm
def lanes_above(_typing: Any, row: Any, _bound: Any) -> Any:
    """A bit for each lane that is above the bound."""

    def write(builder: ir.IRBuilder, value: Any, bound: Any) -> Any:
        above = builder.fcmp_ordered(">", value, bound)
        return builder.zext(builder.bitcast(above, ir.IntType(row.lanes)), _INDEX)

    return _coded(types.int64(row, row), write)


@llvm
def has_code(_typing: Any, array: Any, codes: Any, _step: Any, _code: Any) -> Any:
    """A row for this array: one in the lanes whose letter at this step has this code, else zero."""
    byte, row = ir.IntType(8), _row_of(array)

    def write(builder: ir.IRBuilder, _array: Any, data: Any, step: Any, code: Any) -> Any:
        letters = _read(builder, data, step, ir.VectorType(byte, row.lanes))
        wanted = builder.bitcast(builder.trunc(code, byte), ir.VectorType(byte, 1))
        equal = builder.icmp_unsigned("==", letters, _spread(builder, wanted, row.lanes))
        return builder.select(equal, row.one, row.zero)

    return _coded(row(array, codes, types.int64, types.int64), write)


@llvm
def _add(_typing: Any, row: Any, _other: Any) -> Any:
    def write(builder: ir.IRBuilder, left: Any, right: Any) -> Any:
        if not row.in_logs:
            return builder.fadd(left, right, flags=("contract",))
        high, low = _pick(builder, ">", left, right), _pick(builder, "<", left, right)
        if row.kind == BEST:
            return high
        total = cgutils.alloca_once_value(builder, high)
        gap = _first(builder, builder.fsub(low, high))
        with builder.if_then(builder.fcmp_ordered(">", gap, _DOUBLE(-54))):  # else it adds nothing
            gain = _libm(builder, "log2", builder.fadd(_DOUBLE(1), _libm(builder, "exp2", gap)))
            builder.store(builder.fadd(high, _single(builder, gain, row.vector)), total)
        return builder.load(total)

    return _coded(row(row, row), write)


@llvm
def _multiply(_typing: Any, row: Any, _other: Any) -> Any:
    return _coded(
        row(row, row),
        lambda b, *pair: (b.fadd if row.in_logs else b.fmul)(*pair, flags=("contract",)),
    )


def _offer(symbol: Any, operation: Any) -> None:
    def choose(left: Any, right: Any) -> Any:
        return (lambda left, right: operation(left, right)) if isinstance(left, Row) else None

    overload(symbol, jit_options={"_nrt": False}, strict=False)(choose)


_offer(operator.add, _add)
_offer(operator.iadd, _add)
_offer(operator.mul, _multiply)
