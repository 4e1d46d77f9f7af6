"""One scan of the records, at the loosest cut-offs that a search may use."""

import math
from collections.abc import Sequence

import numpy as np
from attrs import evolve, frozen

from crmlang.arrays import Floats, Ints, running_starts
from crmlang.diagnostics import error
from crmlang.hits.layout import Hits
from crmlang.hits.scanner import Scanner, take_hits
from crmlang.hits.scoring import Scoring
from crmlang.io.sequences import Records
from crmlang.learn.crm.draft import Draft
from crmlang.learn.crm.layout import OWNER, PLACE, Places, Work
from crmlang.learn.dataset import Dataset
from crmlang.model.background import Background
from crmlang.model.motif import Motif, Pattern
from crmlang.native import Kernel
from crmlang.run.sites import scanner_for
from crmlang.syntax.nodes import Cutoff
from crmlang.workers import Workers

P_LEVELS = (3e-2, 1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5)
SITE_HITS = 512  # a search sees only so many of one site's best hits in one record
MOST_HITS = 60_000_000
_USUAL_HITS = 20_000_000  # the loosest cut-off is tightened to stay under this
_HITS_PER_RECORD = 12.5  # and to give a motif at most this many hits in a record, by chance
_BEST_WORD = Cutoff("relative", 1.0)
_SLACK = 1e-4  # scores are kept as 32-bit floats
_BATCH_HITS = 1 << 19

_file_hits = Kernel("crmlang.learn.crm.place_kernels", "file_hits", vectorise=False)


@frozen(eq=False)
class Scan:
    """`ladders` has each motif's cut-offs, loosest first. A draft's levels index them."""

    motifs: tuple[Motif, ...]
    background: Background
    ladders: list[list[Cutoff | None]]
    rates: Floats  # by motif and level: the chance of a hit at one place; infinite past the last
    places: Places
    records: Records

    def motif_of(self, draft: Draft, index: int) -> Motif:
        """The candidate, with the cut-off that the draft gives it."""
        return evolve(self.motifs[index], cutoff=self.ladders[index][draft.level(index)])


def loosest_p(data: Dataset, motifs: int) -> float:
    most = _HITS_PER_RECORD * len(data) / (2 * len(data.sequences.letters))
    most = min(most, affordable_p(data, motifs))
    return next((p for p in P_LEVELS if p <= most), P_LEVELS[-1])


def affordable_p(data: Dataset, motifs: int) -> float:
    return _USUAL_HITS / (2 * len(data.sequences.letters) * motifs)


def cutoff_at(p: float, motif: Motif, background: Background) -> Cutoff:
    return Cutoff("p", p) if motif.best_p(background.composition) <= p else _BEST_WORD


def scan_records(
    data: Dataset,
    motifs: tuple[Motif, ...],
    background: Background,
    p: float,
    tunable: bool,
    threads: int | None = 1,
) -> Scan:
    """Unless `tunable`, each motif has one cut-off: the one that it came with, or else `p`."""
    loose = p if data.hits is None else max(p, loosest_p(data, len(motifs)))
    scanned = tuple(evolve(m, cutoff=_loosest(m, background, loose, tunable)) for m in motifs)
    scanner = scanner_for(scanned, background)
    expected = 2 * len(data.sequences.letters) * sum(s.hit_rate for s in scanner.scorings)
    if expected > MOST_HITS:
        message = f"learning holds at most {MOST_HITS:,} hits, but about {expected:,.0f} are due"
        raise error("too-large", message, hint="use fewer motifs or records, or a lower --p")
    rungs = [
        _ladder(motif, scoring) if tunable else [(-math.inf, scoring.motif.cutoff)]
        for motif, scoring in zip(motifs, scanner.scorings, strict=True)
    ]
    places = _places(data, scanner, expected, None, threads)
    if data.hits is not None:
        everything, places = places, _places(data, scanner, expected, data.hits, threads)
        _imitate(rungs, everything, np.bincount(data.hits.lane >> 1, minlength=len(motifs)))
    floor, rates = np.full((2, len(motifs), max(map(len, rungs))), np.inf)
    for motif, (ladder, scoring) in enumerate(zip(rungs, scanner.scorings, strict=True)):
        floor[motif, : len(ladder)] = [score - _SLACK for score, _ in ladder]
        tighter = [scoring.tail.p_at(score) for score, _ in ladder[1:]]
        rates[motif, : len(ladder)] = [scoring.hit_rate, *tighter]
    ladders = [[cutoff for _, cutoff in ladder] for ladder in rungs]
    places = places._replace(floor=floor)
    return Scan(motifs, background, ladders, rates, places, data.sequences.records)


def workspace(sites: int, motifs: int, hits: int) -> Work:
    """For drafts of this many sites, motifs in a site and hits."""

    def ints(*shape: int) -> Ints:
        return np.zeros(shape, np.int64)

    return Work(
        cursor=ints(motifs),
        stop=ints(motifs),
        head=np.zeros(motifs),
        length=ints(sites),
        listed=ints(sites, SITE_HITS, PLACE + 1),
        score=np.zeros((sites, SITE_HITS)),
        choice=ints(sites + 1),
        hope=np.zeros(sites + 1),
        total=np.zeros(sites + 1),
        used=ints(sites + 1),
        taken=ints(hits, OWNER + 1),
        extent=ints(sites + 2, 3),
        best=ints(hits + 1),
    )


Ladder = list[tuple[float, Cutoff | None]]  # each cut-off with its score


def _loosest(motif: Motif, background: Background, p: float, tunable: bool) -> Cutoff | None:
    if isinstance(motif.profile, Pattern):
        return motif.cutoff
    if motif.cutoff and (not tunable or Scoring(motif, background).hit_rate >= p):
        return motif.cutoff
    return cutoff_at(p, motif, background)


def _ladder(motif: Motif, loosest: Scoring) -> Ladder:
    rungs: dict[float, Cutoff | None] = {}
    if not isinstance(motif.profile, Pattern):
        tail = loosest.tail
        rungs = {tail.score_at(p): Cutoff("p", p) for p in P_LEVELS if p >= tail.p[0]}
        rungs = rungs or {float(tail.scores[0]): _BEST_WORD}
        if motif.cutoff:
            rungs[Scoring(motif, loosest.background).threshold] = motif.cutoff
    tighter = sorted(score for score in rungs if score > loosest.threshold + _SLACK)
    return [(-math.inf, loosest.motif.cutoff), *((score, rungs[score]) for score in tighter)]


def _imitate(ladders: list[Ladder], everything: Places, given: Ints) -> None:
    """Starts each ladder at the score that lets through as many hits as the table lists."""
    order = np.argsort(everything.motif, kind="stable")
    borders = np.searchsorted(everything.motif[order], np.arange(len(ladders) + 1))
    for motif, ladder in enumerate(ladders):
        scores = np.sort(everything.score[order[borders[motif] : borders[motif + 1]]])
        if 0 < given[motif] < len(scores):
            least = math.floor(100 * float(scores[-given[motif]]) - 0.01) / 100
            tighter = [rung for rung in ladder if rung[0] > least]
            ladder[:] = [(-math.inf, Cutoff("score", least)), *tighter]


def _places(
    data: Dataset, scanner: Scanner, expected: float, only: Hits | None, threads: int | None
) -> Places:
    records, codes = data.sequences.records, data.sequences.codes
    width = scanner.lane_widths[::2].astype(np.int64)
    lanes, floor = 2 * len(width), np.empty((0, 0))

    def batch(which: Ints) -> Places:
        part = records[which]
        hits = scanner.hits(codes, int(part.starts[0]), int(part.ends[-1]))
        if only is not None:
            listed = slice(*np.searchsorted(only.start, (part.starts[0], part.ends[-1])))
            keys = only.start[listed] * lanes + only.lane[listed]
            hits = take_hits(hits, np.isin(hits.start * lanes + hits.lane, keys))
        record = part.index_of_sorted(hits.start)
        cells = record * len(width) + (hits.lane >> 1)
        first = running_starts(np.bincount(cells, minlength=len(part) * len(width)))
        columns = (np.empty(len(cells), kind) for kind in ("i4", "i2", "i1", "f4"))
        places = Places(first, *columns, width, floor)  # type: ignore[call-arg]
        _file_hits(hits, cells, part.tss[record], np.zeros_like(first), places)
        return places

    count = min(int(expected) // _BATCH_HITS + 1, len(records))
    with Workers(threads) as workers:
        return _joined(list(workers.map(batch, np.array_split(np.arange(len(records)), count))))


def _joined(parts: Sequence[Places]) -> Places:
    first = running_starts(np.concatenate([np.diff(part.first) for part in parts]))
    names = ("start", "motif", "strand", "score")
    columns = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
    return parts[0]._replace(first=first, **columns)
