"""HTML reports."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from crmlang import files
from crmlang.diagnostics import error
from crmlang.model.spec import ModelNames, ResolvedSpec

if TYPE_CHECKING:
    from crmlang.io.sources import Reading, Source
    from crmlang.learn.result import Learned
    from crmlang.workbench.assess.assessment import Assessment

DEFAULT_MAPS = 100
MOST_MAPS = 5000


def write_report(
    subject: ResolvedSpec | Assessment | Learned,
    path: files.PathLike,
    sequences: Source | None = None,
    *,
    model: ModelNames = None,
    maps: int = DEFAULT_MAPS,
    text: str | None = None,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> None:
    """Writes one self-contained HTML page: of a spec's scan, of a test, or of a learning run.

    A scan needs `sequences`; a learning run draws site maps of them if they are given. `maps` is
    the most site maps in a list, and `text` is shown as the spec in place of its resolved form.
    """
    from crmlang.io.sources import read_all, stream
    from crmlang.report.page import pages
    from crmlang.workbench.assess.assessment import Assessment
    from crmlang.workers import Workers

    if not 1 <= maps <= MOST_MAPS:
        raise error("bad-option", f"maps must be from 1 to {MOST_MAPS:,}")
    if isinstance(subject, Assessment):
        page = pages.assessment_page(subject, text, maps)
    elif not isinstance(subject, ResolvedSpec):
        shown = None if sequences is None else read_all(sequences, **reading)
        page = pages.learning_page(subject, shown, maps)
    elif sequences is None:
        raise error("bad-option", "a report on a spec needs sequences to scan")
    else:
        with Workers(threads) as workers:
            page = pages.scan_page(
                subject, stream(sequences, **reading), workers, model, text, maps
            )
    files.write_text(path, page)
