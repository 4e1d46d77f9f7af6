"""From the bytes of a file to letters, and from letters to base codes."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from crmlang.arrays import Bytes, Ints
from crmlang.io.fasta_state import (
    BEFORE_NAME,
    HEADERS,
    IN_NAME,
    IN_SEQUENCE,
    LETTERS,
    LINE,
    MODE,
    NAME_BYTES,
    PAST_NAME,
    PREVIOUS_BYTE,
    RECORDS_SEEN,
    VECTOR,
)
from crmlang.native.jit import byte_vector, data_of, jit, llvm, lowest_bit, vector_at

A, C, G, T, U, Z = b"ACGTUZ"
LINE_FEED, RETURN, TAB, SPACE, HEADER_MARK, COMMENT_MARK, HASH = b"\n\r\t >;#"
DASH, DOT, STAR, QUERY, ZERO, NINE = b"-.*?09"
LOWER_CASE_BIT = 0x20


@jit
def encode(letters: Bytes, codes: Bytes, masked: int) -> int:
    keep = np.uint8(0xFF if masked else 0xFF - LOWER_CASE_BIT)
    for at in range(len(letters)):
        letter = np.uint8(letters[at] & keep)
        # Sums of comparisons, not branches or a table, so that LLVM vectorises the loop.
        codes[at] = 4 - (
            4 * (letter == A)
            + 3 * (letter == C)
            + 2 * (letter == G)
            + (letter == T)
            + (letter == U)
        )
    return 0


@jit
def turn(letters: Bytes, starts: Ints, ends: Ints, complements: Bytes) -> int:
    for row in range(len(starts)):
        for offset in range((ends[row] - starts[row] + 1) // 2):
            left, right = np.uint64(starts[row] + offset), np.uint64(ends[row] - 1 - offset)
            letters[left], letters[right] = complements[letters[right]], complements[letters[left]]
    return 0


@llvm
def _copy_vector(_typing: Any, source: Any, _at: Any, target: Any, _to: Any) -> Any:
    """Copies one vector of bytes. Returns a bit for each that is not a letter."""

    def generate(context: Any, builder: ir.IRBuilder, _signature: Any, args: Any) -> ir.Value:
        kind = byte_vector(VECTOR)
        read = vector_at(builder, data_of(context, builder, source, args[0]), args[1], kind)
        write = vector_at(builder, data_of(context, builder, target, args[2]), args[3], kind)
        chars = builder.load(read, align=1)
        builder.store(chars, write, align=1)
        rank = builder.sub(builder.and_(chars, kind(0xFF - LOWER_CASE_BIT)), kind(A))
        return builder.bitcast(builder.icmp_unsigned(">", rank, kind(Z - A)), ir.IntType(VECTOR))

    return types.int64(source, types.int64, target, types.int64), generate


@jit
def strip_fasta(
    raw: Bytes, size: int, state: Ints, letters: Bytes, starts: Ints, names: Bytes
) -> int:
    """Splits `raw[:size]` into letters, record starts and names (each ended by a line feed).

    `raw[size]` must be 0, and `raw` and `letters` must have a vector's room to spare.
    Returns how many bytes were read: fewer than `size` if the next cannot be in a sequence.
    """
    mode, line = state[MODE], state[LINE]
    at = written = headers = name_bytes = 0
    while at < size:
        if mode == IN_SEQUENCE:
            run = lowest_bit(_copy_vector(raw, at, letters, written))
            at += run
            written += run
            if run == VECTOR or at == size:
                continue
        char = raw[at]
        if char == LINE_FEED or char == RETURN:
            line += char == RETURN or (raw[at - 1] if at else state[PREVIOUS_BYTE]) != RETURN
            if mode == BEFORE_NAME or mode == IN_NAME:
                names[name_bytes] = LINE_FEED
                name_bytes += 1
            mode = IN_SEQUENCE
        elif mode == PAST_NAME:
            pass
        elif char == SPACE or char == TAB:
            if mode == IN_NAME:
                names[name_bytes] = LINE_FEED
                name_bytes += 1
                mode = PAST_NAME
        elif mode != IN_SEQUENCE:
            names[name_bytes] = char
            name_bytes += 1
            mode = IN_NAME
        elif char == HEADER_MARK:
            if state[RECORDS_SEEN] + headers:
                letters[written] = LINE_FEED
                written += 1
            starts[headers] = written
            headers += 1
            mode = BEFORE_NAME
        elif char == COMMENT_MARK or char == HASH:
            mode = PAST_NAME
        elif char == DASH or char == DOT or char == STAR or char == QUERY:
            written += 1  # a gap keeps its place
        elif not ZERO <= char <= NINE:  # digits number the lines of a pasted listing
            break
        at += 1
    state[MODE], state[LINE], state[PREVIOUS_BYTE] = mode, line, raw[size - 1]
    state[LETTERS], state[HEADERS], state[NAME_BYTES] = written, headers, name_bytes
    state[RECORDS_SEEN] += headers
    return at
