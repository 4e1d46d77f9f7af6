"""Problems and remarks, on standard error."""

import logging
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from crmlang.diagnostics import Diagnostic, printable, remarks

_COLOURS = {"error": 31, "warning": 33, "help": 36}
_LABEL = re.compile(r"^(error|warning|help)(\[[\w-]+\])?:", re.MULTILINE)


def say(text: str) -> None:
    if sys.stderr.isatty() and not os.environ.get("NO_COLOR"):
        text = _LABEL.sub(lambda label: f"\x1b[1;{_COLOURS[label[1]]}m{label[0]}\x1b[0m", text)
    print(text, file=sys.stderr)


def show_problems(problems: Iterable[Diagnostic]) -> None:
    if text := "\n\n".join(map(str, problems)):
        say(text)


class _Remarks(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        is_note = record.levelno < logging.WARNING or hasattr(record, "note")
        label = "note" if is_note else "warning"
        say(f"{label}: {printable(record.getMessage())}")


@contextmanager
def printing_remarks() -> Iterator[None]:
    handler, level = _Remarks(), remarks.level
    remarks.addHandler(handler)
    remarks.setLevel(logging.INFO)
    try:
        yield
    finally:
        remarks.removeHandler(handler)
        remarks.setLevel(level)
