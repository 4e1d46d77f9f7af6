"""Opening files: decompressed on the way in, replaced atomically on the way out."""

import io
import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from crmlang import limits
from crmlang.diagnostics import CrmError, Span, error

PathLike = str | os.PathLike[str]
STANDARD_STREAM = "-"

_BLOCK = 1 << 21
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")


def label(path: PathLike) -> str:
    return "<stdin>" if path == STANDARD_STREAM else os.fspath(path)


@contextmanager
def reading(path: PathLike, decompress: bool = True) -> Iterator[BinaryIO]:
    """The bytes of a plain or compressed file, or of standard input for `-`."""
    from xopen import xopen

    try:
        source = sys.stdin.fileno() if path == STANDARD_STREAM else path
        with (
            open(source, "rb", closefd=path != STANDARD_STREAM) as raw,
            xopen(_Unnamed(raw), "rb", threads=0) if decompress else raw as stream,
        ):
            yield stream
    except CrmError:
        raise
    except Exception as problem:
        # Each decompressor has an error class of its own; none is raised by our code.
        if not isinstance(problem, OSError | EOFError) and type(problem).__module__ == "builtins":
            raise
        raise _unreadable(path, problem) from None


class _Unnamed(io.BufferedReader):
    """Hides a file's name, so that its content alone says how it is compressed."""

    name = ""


def _unreadable(path: PathLike, problem: Exception) -> CrmError:
    cause = getattr(problem, "strerror", None) or f"it is truncated or damaged ({problem})"
    return error("unreadable", f"cannot read {label(path)}: {cause}")


def read_text(path: PathLike, limit: int = limits.TEXT_FILE_BYTES) -> str:
    """A whole UTF-8 file, with any kind of line end turned into a line feed."""
    return "".join(read_blocks(path, limit))


def read_lines(path: PathLike, limit: float = float("inf")) -> Iterator[str]:
    return chain.from_iterable(map(io.StringIO, read_blocks(path, limit)))


def read_blocks(path: PathLike, limit: float) -> Iterator[str]:
    """Whole lines of checked text. A block at a time, as checking each line would be slow."""
    with reading(path) as stream:
        text = io.TextIOWrapper(stream, "utf-8-sig", errors="surrogateescape")
        size, line = 0, 1
        while block := text.read(_BLOCK):
            block += text.readline(limits.SPEC_BYTES + 1)
            size += len(block)
            if bad := ("\0" in block or not block.isascii()) and _NOT_TEXT.search(block):
                where = Span(label(path), line + block.count("\n", 0, bad.start()))
                raise error("encoding", "this is not UTF-8 text", where, "save the file as UTF-8")
            last = block.rfind("\n", 0, -1) + 1
            if size > limit or len(block) - last > limits.SPEC_BYTES:
                what, most = ("file", limit) if size > limit else ("line", limits.SPEC_BYTES)
                where = Span(label(path), line + block.count("\n", 0, last))
                message = f"the {what} is over the limit of {most:,} characters"
                raise error("too-large", message, where)
            line += block.count("\n")
            yield block


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """A stream whose bytes take the place of `path` only once all are written."""
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    try:
        with _replacing(path) as raw:
            if os.fspath(path).endswith(".gz"):
                from xopen import xopen

                with xopen(raw, "wb", format="gz", threads=0) as compressed:
                    yield compressed
            else:
                yield raw
    except BrokenPipeError:
        raise
    except OSError as problem:
        raise error("unwritable", f"cannot write {path}: {problem.strerror}") from None


def write_text(path: PathLike, text: str) -> None:
    with writing(path) as stream:
        stream.write(text.encode())


@contextmanager
def _replacing(path: PathLike) -> Iterator[BinaryIO]:
    exists = os.path.exists(path)
    if exists and not os.path.isfile(path):
        with open(path, "wb") as device:  # a pipe or /dev/null must stay what it is
            yield device
        return
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.part")
    try:
        with open(draft, "xb") as stream:
            if exists:
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield stream
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def cache_folder() -> Path:
    """Where the parser and the compiled kernels are kept. It may be missing or read-only."""
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = Path(os.environ.get("CRMLANG_CACHE") or Path(base, "crmlang"))
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
