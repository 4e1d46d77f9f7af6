"""Everything that can be scanned, as one stream of chunks."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any, Protocol, TypedDict, Unpack

import numpy as np
from attrs import evolve

from crmlang import files
from crmlang.diagnostics import error
from crmlang.io import sequences
from crmlang.io.fasta import read_fasta, split_fasta
from crmlang.io.selection import Ids, Selection
from crmlang.io.sequences import Records, Sequences
from crmlang.io.two_bit import TwoBit, is_two_bit

DEFAULT_UPSTREAM = 1000
_DNA = b"ACGTUMRWSYKVHDBNXacgtumrwsykvhdbnx- \t\r\n"


class SeqRecordLike(Protocol):
    @property
    def id(self) -> str | None: ...
    @property
    def seq(self) -> object: ...


Item = files.PathLike | bytes | SeqRecordLike | tuple[str, object] | Sequences
Source = Item | Iterable[Item] | Mapping[str, object]


class Reading(TypedDict, total=False):
    """How to read the input. `docs/inputs.md` describes the options of the same names."""

    regions: files.PathLike | None
    genes: files.PathLike | None
    upstream: int | None
    downstream: int | None
    ids: Ids | None
    tss: int | None
    mask_lower: bool


def stream(source: Source, **options: Unpack[Reading]) -> Iterator[Sequences]:
    """Chunks that follow each other on the axis. None is empty."""
    yield from prepare(open_source(source, keep_case=bool(options.get("mask_lower"))), options)


def prepare(chunks: Iterable[Sequences], options: Reading) -> Iterator[Sequences]:
    _check(options)
    ids, tss = options.get("ids"), options.get("tss")
    selection = None if ids is None else Selection(ids)
    if path := options.get("regions") or options.get("genes"):
        from crmlang.io.cutting import cut_regions
        from crmlang.io.regions import read_regions

        regions = selection.of_regions(read_regions(path)) if selection else read_regions(path)
        chunks = cut_regions(chunks, regions, files.label(path), _flanks(options))
    elif selection:
        chunks = selection.of_chunks(chunks)
    for chunk in chunks:
        records = chunk.records
        records = records if tss is None else evolve(records, tss=records.starts + tss)
        yield evolve(chunk, records=records, masked=chunk.masked or bool(options.get("mask_lower")))


def read_all(source: Source, **options: Unpack[Reading]) -> Sequences:
    """The whole input in memory, from point 0 on."""
    return Sequences.joined(list(stream(source, **options)))


def _flanks(options: Reading) -> tuple[int, int] | None:
    upstream, downstream = options.get("upstream"), options.get("downstream")
    if not options.get("genes") and upstream is None and downstream is None:
        return None
    return DEFAULT_UPSTREAM if upstream is None else upstream, downstream or 0


def _check(options: Reading) -> None:
    if unknown := options.keys() - Reading.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
    flanks = _flanks(options)
    if options.get("regions") and options.get("genes"):
        raise error("bad-option", "give regions or genes, not both")
    if flanks and not (options.get("regions") or options.get("genes")):
        raise error("bad-option", "upstream and downstream need genes to cut promoters from")
    if flanks and options.get("tss") is not None:
        raise error("bad-option", "a promoter has its gene's TSS, so it takes no other")
    if min(*(flanks or (0, 0)), options.get("tss") or 0) < 0 or flanks == (0, 0):
        raise error("bad-option", "upstream, downstream and tss cannot be negative, nor both 0")


def open_source(source: Any, keep_case: bool = True) -> Iterable[Sequences]:
    """The source's own records. A lone 2bit file stays a `TwoBit`, so that cutting can seek."""
    if isinstance(source, Mapping):
        return _text_chunks(list(map(str, source)), _texts(list(source.values())), 0)
    single = isinstance(source, os.PathLike | Sequences) or hasattr(source, "upper")
    items: Any = [source] if single or hasattr(source, "seq") else source
    if isinstance(items, list) and len(items) == 1 and (path := _existing_file(items[0])):
        return TwoBit(path, keep_case) if is_two_bit(path) else read_fasta(path)
    return _chunks(items, keep_case)


def _chunks(items: Iterable[Any], keep_case: bool) -> Iterator[Sequences]:
    if isinstance(items, list) and _are_dna_strings(items):
        yield from _text_chunks(_names(items, 0), _texts(items), 0)
        return
    origin = count = 0
    part: Any
    for is_dna, group in groupby(items, _is_dna):
        for part in _batches(group) if is_dna else group:
            chunks: Iterable[Sequences]
            if is_dna:
                chunks = _text_chunks(_names(part, count), _texts(part), origin)
                count += len(part)
            elif isinstance(part, Sequences):
                chunks = part.moved_to(origin).chunks()
            elif isinstance(part, str) and "\n" in part:
                chunks = split_fasta(io.BytesIO(part.encode()), "<text>", origin)
            elif is_two_bit(part):
                chunks = TwoBit(part, keep_case, origin)
            else:
                chunks = read_fasta(part, origin)
            for chunk in chunks:
                origin = chunk.stop
                yield chunk


def files_of(source: Source) -> list[files.PathLike]:
    """None, unless the source is nothing but files."""
    paths = [_existing_file(item) for item in (source if isinstance(source, list) else [source])]
    return [] if None in paths else [path for path in paths if path]


def _existing_file(item: object) -> files.PathLike | None:
    """A file is read even if its name could be DNA."""
    if isinstance(item, os.PathLike) or (isinstance(item, str) and len(item) < 4096):
        return item if os.path.isfile(item) else None
    return None


def _is_dna(item: object) -> bool:
    if isinstance(item, str):
        return _are_dna_strings([str(item)])
    return not isinstance(item, os.PathLike | Sequences)


def _are_dna_strings(items: list[Any]) -> bool:
    """A string that does not start like DNA is FASTA text or a path."""
    if set(map(type, items)) != {str} or files.STANDARD_STREAM in items:
        return False
    heads = "".join([item[:64] for item in items])
    return not heads.encode(errors="replace").translate(None, _DNA)


def _batches(items: Iterable[Any]) -> Iterator[list[Any]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += len(item[1] if isinstance(item, tuple) else item) + 1
        if size >= sequences.CHUNK_SIZE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _names(items: list[Any], before: int) -> list[str]:
    return [
        f"seq{number}"
        if isinstance(item, str)
        else str(item[0] if isinstance(item, tuple) else getattr(item, "id", f"seq{number}"))
        for number, item in enumerate(items, before + 1)
    ]


def _texts(items: list[Any]) -> list[str]:
    """As in FASTA, a line break or a space takes no place."""
    texts = items if set(map(type, items)) <= {str} else map(_text, items)
    return ["".join(text.split()) if "\n" in text or " " in text else text for text in texts]


def _text(item: Any) -> str:
    item = item[1] if isinstance(item, tuple) else item
    item = getattr(item, "seq", item)
    if not hasattr(item, "upper"):
        raise TypeError(
            f"expected DNA as a string or a Biopython record, not {type(item).__name__}"
        )
    return item.decode("latin-1") if isinstance(item, bytes | bytearray) else str(item)


def _text_chunks(names: list[str], texts: list[str], origin: int) -> Iterator[Sequences]:
    records = Records.laid_out(names, np.fromiter(map(len, texts), np.int64, len(texts)), origin)
    total = int(records.ends[-1]) + 1 if texts else origin
    for start in range(origin, total, sequences.CHUNK_SIZE):
        stop = min(start + sequences.CHUNK_SIZE, total)
        first, last = int(records.ends.searchsorted(start)), int(records.starts.searchsorted(stop))
        parts = texts[first:last]
        head, tail = start - int(records.starts[first]), stop - int(records.starts[last - 1])
        if len(parts) == 1:
            parts[0] = parts[0][head:tail]
        else:
            parts[0], parts[-1] = parts[0][head:], parts[-1][:tail]
        parts += [""] if records.ends[last - 1] < stop else []
        letters = np.frombuffer("\n".join(parts).encode("ascii", "replace"), np.uint8)
        yield Sequences(letters, records[first:last], start)
