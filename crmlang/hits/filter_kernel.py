"""The vector filter, in LLVM's generic vectors so that one source serves AVX2, AVX-512 and NEON."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from crmlang.hits.layout import GROUP, MAX_GROUPS, OUT_OF_REACH, SLOTS, WORDS_PER_ROUND
from crmlang.native.jit import byte_vector, data_of, fold, llvm, vector_at

_INT = ir.IntType(64)
_LOSSES = byte_vector(SLOTS)


@llvm
def sift(_typing: Any, arrays: Any, _groups: Any, _rounds: Any) -> Any:
    """Runs one bank over `rounds * WORDS_PER_ROUND` words.

    `arrays` is (table, words, masks, steps). Each word at which a slot stays in reach adds its
    index to `steps`, and a bit for each such slot to `masks`. Returns how many were added.
    """

    def generate(context: Any, builder: ir.IRBuilder, _signature: Any, args: Any) -> ir.Value:
        values = cgutils.unpack_tuple(builder, args[0])
        data = [data_of(context, builder, *pair) for pair in zip(arrays, values, strict=True)]
        count = cgutils.alloca_once_value(builder, _INT(0))
        for groups in range(1, MAX_GROUPS + 1):  # a loop for each, so that its body is straight
            fits = builder.icmp_signed("==", args[1], _INT(groups))
            with builder.if_then(fits), cgutils.for_range(builder, args[2]) as loop:
                _round(builder, data, count, builder.mul(loop.index, _INT(WORDS_PER_ROUND)), groups)
        return builder.load(count)

    return types.int64(arrays, types.int64, types.int64), generate


def _round(
    builder: ir.IRBuilder, data: list[ir.Value], count: ir.Value, at: ir.Value, groups: int
) -> None:
    table, words, masks, steps = data
    rows = []
    for offset in range(WORDS_PER_ROUND + groups - 1):
        word = builder.load(builder.gep(words, [builder.add(at, _INT(offset))]))
        rows.append(builder.gep(table, [builder.mul(builder.zext(word, _INT), _INT(SLOTS))]))

    def loss(offset: int, group: int) -> ir.Value:
        row = vector_at(builder, rows[offset + group], _INT(group * 4**GROUP * SLOTS), _LOSSES)
        return builder.load(row, align=1)

    totals = [
        fold(builder, "uadd.sat", [loss(offset, group) for group in range(groups)])
        for offset in range(WORDS_PER_ROUND)
    ]
    any_slot = _in_reach(builder, fold(builder, "umin", totals))
    with builder.if_then(builder.icmp_unsigned("!=", any_slot, _INT(0)), likely=False):
        used = builder.load(count)
        for offset, total in enumerate(totals):
            # Always stored, but kept only by counting it: a branch here would be guessed wrong.
            mask = _in_reach(builder, total)
            builder.store(mask, builder.gep(masks, [used]))
            builder.store(builder.add(at, _INT(offset)), builder.gep(steps, [used]))
            used = builder.add(used, builder.zext(builder.icmp_unsigned("!=", mask, _INT(0)), _INT))
        builder.store(used, count)


def _in_reach(builder: ir.IRBuilder, losses: ir.Value) -> ir.Value:
    return builder.bitcast(builder.icmp_unsigned("!=", losses, _LOSSES(OUT_OF_REACH)), _INT)
