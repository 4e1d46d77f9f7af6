"""Every hit of every motif."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from crmlang.diagnostics import error
from crmlang.hits.scanner import Found, Scanner
from crmlang.io.placing import place, region_column
from crmlang.io.sequences import Sequences
from crmlang.io.table import Labels, Table
from crmlang.model.background import Background
from crmlang.model.motif import Motif
from crmlang.model.spec import ResolvedSpec
from crmlang.workers import Workers


@lru_cache(maxsize=8)
def scanner_for(motifs: tuple[Motif, ...], background: Background) -> Scanner:
    """Repeated calls on short inputs would otherwise spend their time on building tables."""
    return Scanner(motifs, background)


def site_tables(
    spec: ResolvedSpec, chunks: Iterable[Sequences], workers: Workers
) -> Iterator[Table]:
    if not spec.motifs:
        raise error("no-motifs", "the spec defines no motif")
    scanner = scanner_for(spec.motifs, spec.background)
    return workers.map(lambda piece: _table(scanner, scanner.scan(piece)), scanner.pieces(chunks))


def _table(scanner: Scanner, found: Found) -> Table:
    start, lane, score = found.hits
    record = found.records.index_of_sorted(start)
    return Table(
        {
            **place(found.records, record, start, start + scanner.lane_widths[lane], lane & 1),
            "motif": Labels(lane >> 1, scanner.names),
            "score": score,
            "p": scanner.p_values(found.hits),
            **region_column(found.records, record),
        }
    )
