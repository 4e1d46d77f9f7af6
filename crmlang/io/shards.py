"""Splits the input into runs of whole records, each of which another machine can read alone."""

import io
import mmap
import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Unpack

from crmlang import files
from crmlang.diagnostics import CrmError
from crmlang.io.fasta import read_fasta, split_fasta
from crmlang.io.sequences import Sequences, whole_records
from crmlang.io.sources import Reading, Source, files_of, prepare, stream
from crmlang.io.two_bit import TwoBit, is_two_bit

SHARD_SIZE = 1 << 24  # bases, about; a longer record is one shard

Shard = Callable[[], Iterable[Sequences]]


def shards(source: Source, **options: Unpack[Reading]) -> Iterator[Shard]:
    """Files are left for the workers to read. Other input is read here, and travels."""
    paths = [os.path.abspath(path) for path in files_of(source)]
    is_picked_from = any(options.get(name) is not None for name in ("regions", "genes", "ids"))
    parts = [] if is_picked_from else [_parts(path, options) for path in paths]
    if sum(map(len, parts)) > 1:
        return (partial(_prepared, part, options) for each in parts for part in each)
    return (batch.chunks for batch in whole_records(stream(source, **options)))


def _prepared(part: Shard, options: Reading) -> Iterator[Sequences]:
    return prepare(part(), options)


def _parts(path: str, options: Reading) -> list[Shard]:
    if is_two_bit(path):
        groups: dict[int, list[str]] = {}
        bases = 0
        for name, length in TwoBit(path, False).lengths.items():
            groups.setdefault(bases // SHARD_SIZE, []).append(name)
            bases += length
        keep_case = bool(options.get("mask_lower"))
        return [partial(TwoBit, path, keep_case, names=names) for names in groups.values()]
    with files.reading(path, decompress=False) as raw:
        if raw.read(1) != b">":
            return [partial(read_fasta, path)]
    starts = range(0, os.path.getsize(path), SHARD_SIZE)
    return [partial(_records_from, path, start, start + SHARD_SIZE) for start in starts]


def _records_from(path: str, start: int, stop: int) -> Iterator[Sequences]:
    """The records of plain FASTA whose headers start in these bytes. So no index is needed."""
    with (
        files.reading(path, decompress=False) as raw,
        mmap.mmap(raw.fileno(), 0, access=mmap.ACCESS_READ) as whole,
    ):
        first = start and whole.find(b"\n>", start - 1, stop) + 1
        if start and not first:
            return
        text = whole[first : whole.find(b"\n>", stop - 1) + 1 or None]
    try:
        yield from split_fasta(io.BytesIO(text), path, 0)
    except CrmError:
        for _ in read_fasta(path):  # to raise it with its line in the whole file
            pass
        raise
