"""Finds values among the attributes of GTF (`key "value";`) and GFF3 (`key=value;`)."""

from crmlang.arrays import Bytes, Ints
from crmlang.native.jit import jit

SPACE, QUOTE, SEMICOLON, EQUALS = b' ";='


@jit
def find_values(
    data: Bytes,
    starts: Ints,
    ends: Ints,
    keys: Bytes,
    key_starts: Ints,
    key_ends: Ints,
    value_starts: Ints,
    value_ends: Ints,
) -> int:
    """Values are by key and row, and stay as they are where a row lacks the key."""
    for row in range(len(starts)):
        at, end = starts[row], ends[row]
        while at < end:
            while at < end and (data[at] <= SPACE or data[at] == SEMICOLON or data[at] == QUOTE):
                at += 1
            word = at
            while at < end and data[at] > SPACE and data[at] != EQUALS and data[at] != SEMICOLON:
                at += 1
            length = at - word
            first, at = _value(data, at, end)
            for key in range(len(key_starts)):
                same = length == key_ends[key] - key_starts[key]
                for offset in range(length if same else 0):
                    same &= data[word + offset] == keys[key_starts[key] + offset]
                if same:
                    value_starts[key, row], value_ends[key, row] = _trimmed(data, first, at)
    return 0


@jit
def _value(data: Bytes, at: int, end: int) -> tuple[int, int]:
    """Of the key that ends at `at`."""
    closer, lowest = SEMICOLON, SPACE  # a tab ends any value
    if at < end and data[at] == EQUALS:
        at += 1
    else:
        while at < end and data[at] == SPACE:
            at += 1
        if at < end and data[at] == QUOTE:
            at, closer = at + 1, QUOTE
        else:
            lowest = SPACE + 1
    first = at
    while at < end and data[at] != closer and data[at] >= lowest:
        at += 1
    return first, at


@jit
def _trimmed(data: Bytes, start: int, end: int) -> tuple[int, int]:
    while start < end and data[start] == SPACE:
        start += 1
    while start < end and data[end - 1] == SPACE:
        end -= 1
    return start, end
