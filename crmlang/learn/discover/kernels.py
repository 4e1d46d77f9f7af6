"""Counts words, and finds each record's best site of many matrices at once."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from crmlang.arrays import Bytes, Floats, Ints
from crmlang.learn.discover.layout import GROUP, GROUPS, LANES, PLACE_BITS, ROWS, Shape, Tally
from crmlang.native.jit import data_of, fold, jit, llvm, vector_at

_BLOCK = 1 << PLACE_BITS
_LOWEST = -(1 << 31)


@jit
def count_words(
    codes: Bytes, starts: Ints, ends: Ints, weights: Floats, shape: Shape, tally: Tally
) -> int:
    """Adds each record's weight to every word that it holds, once."""
    span = shape.left + shape.gap + shape.right
    right_mask = (1 << 2 * shape.right) - 1
    left_mask = ((1 << 2 * shape.left) - 1) << 2 * shape.right
    for record in range(len(starts)):
        recent = run = 0
        weight = weights[record]
        for at in range(starts[record], ends[record]):
            code = codes[np.uint64(at)]
            run = run + 1 if code < 4 else 0
            recent = recent << 2 | code & 3
            if run >= span:
                spelled = (recent >> 2 * shape.gap) & left_mask | recent & right_mask
                word = np.uint64(tally.canonical[np.uint64(spelled)])
                tally.weight[word] += weight * (tally.last_record[word] != record)
                tally.last_record[word] = record
    return 0


@llvm
def _keep_best(_typing: Any, tables: Any, words: Any, _at: Any, _place: Any, keys: Any) -> Any:
    """Scores the site at `at` in every lane, and raises each lane's key if that is better."""

    def generate(context: Any, builder: ir.IRBuilder, _signature: Any, args: Any) -> ir.Value:
        index, key = ir.IntType(64), ir.IntType(32)
        narrow, wide = ir.VectorType(ir.IntType(16), LANES), ir.VectorType(key, LANES)
        table_data = data_of(context, builder, tables, args[0])
        word_data = data_of(context, builder, words, args[1])
        parts = []
        for group in range(GROUPS):
            word = builder.load(
                builder.gep(word_data, [builder.add(args[2], index(GROUP * group))])
            )
            row = builder.add(builder.zext(word, index), index(ROWS * group))
            cells = vector_at(builder, table_data, builder.mul(row, index(LANES)), narrow)
            parts.append(builder.load(cells, align=2))
        total = fold(builder, "sadd.sat", parts)
        place = builder.insert_element(wide(None), builder.trunc(args[3], key), key(0))
        places = builder.shuffle_vector(place, place, wide(None))
        new = builder.or_(builder.shl(builder.sext(total, wide), wide(PLACE_BITS)), places)
        slot = vector_at(builder, data_of(context, builder, keys, args[4]), index(0), wide)
        old = builder.load(slot, align=4)
        builder.store(builder.select(builder.icmp_signed(">", new, old), new, old), slot, align=4)
        return index(0)

    return types.int64(tables, words, types.int64, types.int64, keys), generate


@jit
def best_sites(
    words: NDArray[np.uint16],
    starts: Ints,
    ends: Ints,
    tables: NDArray[np.int16],
    keys: NDArray[np.int32],
    scores: Ints,
    sites: Ints,
) -> int:
    """Raises `scores[record, matrix]`, and sets `sites` to twice the start plus 1 for minus."""
    for record in range(len(starts)):
        first = starts[record]
        while first < ends[record]:
            for lane in range(LANES):
                keys[lane] = _LOWEST
            for place in range(min(_BLOCK, ends[record] - first)):
                _keep_best(tables, words, first + place, place, keys)
            for lane in range(LANES):
                score = keys[lane] >> PLACE_BITS
                if score > scores[record, lane >> 1]:
                    scores[record, lane >> 1] = score
                    sites[record, lane >> 1] = 2 * (first + keys[lane] % _BLOCK) + (lane & 1)
            first += _BLOCK
    return 0
