"""Columns of text and their helpers, against lists of strings."""

import pickle
import random

import numpy as np
import pytest

from crmlang import arrays, files
from crmlang.io.cells import read_cells
from crmlang.io.spelling import spell
from crmlang.io.text import Text


def random_rows(rng, letters, count):
    return ["".join(rng.choices(letters, k=rng.randint(0, 4))) for _ in range(count)]


@pytest.mark.parametrize("seed", range(30))
def test_text_behaves_as_a_list_of_strings(seed):
    rng = random.Random(seed)
    pool = random_rows(rng, rng.choice(["ab", "0189", "a1é\n\t語"]), 9)
    order = np.array(rng.choices(range(9), k=rng.choice([0, 1, 40])), int)
    text, rows = Text.of(pool)[order], [pool[index] for index in order]
    assert list(text) == rows == list(pickle.loads(pickle.dumps(text)))
    assert text.whole == "".join(rows)
    assert list(Text.joined([text, Text.blank(1), text[::2]])) == [*rows, "", *rows[::2]]
    codes, distinct = text.distinct()
    assert (list(distinct), list(distinct[codes])) == (list(dict.fromkeys(rows)), rows)
    assert list(text.digits()) == [int(row) if row.isdigit() else -1 for row in rows]
    starting = text.starts_with(b"a", b"19")
    assert list(starting) == [row.startswith(("a", "19")) for row in rows]
    replaced = ["?" if flag else row for flag, row in zip(starting, rows, strict=True)]
    assert list(text.otherwise(starting, "?")) == replaced
    spelled = [f"{row}:{index - 3}" for row, index in zip(rows, order, strict=True)]
    assert list(spell([text, ":", order - 3], len(rows))) == spelled
    assert list(text.is_one_of(b"a1")) == [row in ("a", "1") for row in rows]
    if text.whole.isascii():
        assert list(text.cut(1, order)) == [pool[index][1:index] for index in order]


@pytest.mark.parametrize("separator", ["\t", ";", ",", " ", "   ", " ,", "\t "])
@pytest.mark.parametrize("block", [7, 1 << 19])
def test_cells_and_their_line_numbers(separator, block, write, monkeypatch):
    monkeypatch.setattr(files, "_BLOCK", block)
    rng = random.Random(separator)
    rows = [[f"é{cell}" for cell in random_rows(rng, "a1.-", rng.randint(0, 5))] for _ in range(60)]
    lines = (separator.join(rng.choice([cell, f'"{cell}"']) for cell in row) for row in rows)
    found = [
        (number, cells)
        for part in read_cells(write("table", "\r\n".join(lines)), 3)
        for number, cells in zip(part.numbers, part.rows(), strict=True)
    ]
    assert found == [(line, (*row, "", "")[:3]) for line, row in enumerate(rows, 1) if row]


@pytest.mark.parametrize("count", [0, 1, 200])
def test_rows_are_grouped_as_a_loop_groups_them(count):
    codes, first, second = np.random.default_rng(count).integers(0, 5, (3, count))
    groups = [[row for row in range(count) if codes[row] == code] for code in range(6)]
    assert list(map(list, arrays.groups(codes, 6))) == groups
    least = [min(rows, key=lambda row: (first[row], second[row])) for rows in groups if rows]
    assert list(arrays.least_of_each(codes, first, second)) == least
    parts = [first[part] for part in arrays.portions(first, 10)]
    assert [size for part in parts for size in part] == list(first)
    assert all(len(part) and part[:-1].sum() < 10 for part in parts)


def test_a_pool_keeps_its_bytes_as_it_grows():
    pool = arrays.Pool()
    for size in range(20):
        pool.more(size)[:] = size
    assert list(pool.data) == [size for size in range(20) for _ in range(size)]
