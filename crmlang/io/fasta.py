"""Streams a FASTA file as chunks, in memory that does not grow with its records."""

import codecs
import re
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from crmlang import files
from crmlang.arrays import Bytes, Ints
from crmlang.diagnostics import CrmError, Span, error
from crmlang.io import fasta_state as field
from crmlang.io import sequences
from crmlang.io.sequences import OPEN, SEPARATOR, Records, Sequences
from crmlang.io.text import Text
from crmlang.native import Kernel

_strip = Kernel("crmlang.io.letter_kernels", "strip_fasta")

_PREAMBLE_BYTES = 1 << 16
_FIRST_HEADER = re.compile(rb"(?:^|[\r\n])[ \t]*>")
_DNA_LINE = re.compile(rb"[ACGTUNacgtun\s\d]*[ACGTUNacgtun]{4}[ACGTUNacgtun\s\d]*")


def read_fasta(path: files.PathLike, origin: int = 0) -> Iterator[Sequences]:
    with files.reading(path) as stream:
        yield from split_fasta(stream, files.label(path), origin)


def split_fasta(stream: BinaryIO, path: str, origin: int) -> Iterator[Sequences]:
    head, line = _skip_preamble(stream, path)
    splitter = _Splitter(path, origin, line)
    for size in _fill(splitter.raw[: sequences.CHUNK_SIZE], head, stream):
        chunk = splitter.split(size)
        if len(chunk.letters):
            yield chunk
    yield splitter.finish()


def _fill(block: Bytes, head: bytes, stream: BinaryIO) -> Iterator[int]:
    """Refills `block` from the head and then the stream, and yields the bytes that it holds."""
    while True:
        size = min(len(head), len(block))
        block[:size], head = np.frombuffer(head[:size], np.uint8), head[size:]
        size += stream.readinto(block.data[size:])  # type: ignore[attr-defined]
        if not size:
            return
        yield size


def _skip_preamble(stream: BinaryIO, path: str) -> tuple[bytes, int]:
    """The file's start from its first header on, and that header's line. Titles are skipped."""
    head = stream.read(_PREAMBLE_BYTES).removeprefix(codecs.BOM_UTF8)
    header = _FIRST_HEADER.search(head)
    preamble = head[: header.end() if header else None]
    if b"\0" in preamble:
        raise error("encoding", "this is not UTF-8 text", Span(path, 1), "save it as plain FASTA")
    if head.startswith(b"@"):
        raise error("not-fasta", "this looks like FASTQ, not FASTA", Span(path, 1))
    lines = preamble.splitlines()
    for number, line in enumerate(lines, 1):
        if _DNA_LINE.fullmatch(line[:200]):
            hint = "start each record with a line such as '>name'"
            raise error("not-fasta", "DNA comes before any '>' line", Span(path, number), hint)
    if header is None:
        cause = "no line starts with '>'" if head.strip() else "the file is empty"
        raise error("not-fasta", f"no FASTA records: {cause}", Span(path, 1))
    return head[header.end() - 1 :], len(lines)


class _Splitter:
    """Turns the bytes in `raw` into the next chunk."""

    def __init__(self, path: str, origin: int, line: int) -> None:
        size = sequences.CHUNK_SIZE
        self.raw = np.empty(size + field.VECTOR, np.uint8)
        self._starts, self._name_bytes = np.empty(size, np.int64), np.empty(size, np.uint8)
        self._state = np.zeros(field.FIELDS, np.int64)
        self._state[field.LINE] = line
        self._path, self._origin = path, origin
        # The record that the last block left unfinished. Its name may be unfinished too.
        self._open_start = np.empty(0, np.int64)
        self._open_name = b""

    def split(self, size: int) -> Sequences:
        letters = np.empty(size + field.VECTOR, np.uint8)
        self.raw[size] = 0
        read = _strip(self.raw, size, self._state, letters, self._starts, self._name_bytes)
        if read < size:
            raise self._bad_character(read)
        written, headers, name_bytes = self._state[field.LETTERS :].tolist()
        starts = np.concatenate((self._open_start, self._starts[:headers] + self._origin))
        names = self._open_name + self._name_bytes[:name_bytes].tobytes()
        named = names.count(b"\n") == len(starts)
        self._open_start = starts[-1:]
        self._open_name = names[names.rfind(b"\n", 0, len(names) - named) + 1 :]
        return self._chunk(letters[:written], names, starts, OPEN)

    def finish(self) -> Sequences:
        separator = np.full(1, SEPARATOR, np.uint8)
        return self._chunk(separator, self._open_name, self._open_start, self._origin)

    def _chunk(self, letters: Bytes, names: bytes, starts: Ints, last_end: int) -> Sequences:
        ends = np.append(starts[1:] - 1, last_end)
        texts = Text.lines(names + b"\n")[: len(starts)]
        origin, self._origin = self._origin, self._origin + len(letters)
        chunk = Sequences(letters, Records(texts, starts, ends, ends), origin)
        return chunk.cut(origin, chunk.stop)

    def _bad_character(self, at: int) -> CrmError:
        char = self.raw[at : at + 4].tobytes().decode(errors="replace")[0]
        where = Span(self._path, int(self._state[field.LINE]))
        return error("bad-sequence", f"a sequence cannot hold the character {char!r}", where)
