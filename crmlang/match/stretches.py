"""Regroups a stream of hits so that each stretch comes with all hits that its matches can need."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

import numpy as np
from attrs import evolve

from crmlang.hits.scanner import Found, join_hits, take_hits
from crmlang.io.sequences import Records
from crmlang.match.layout import FAR
from crmlang.match.matcher import Matcher

_MOST_HITS = 1 << 17


def stretches(stream: Iterable[Found], matchers: Sequence[Matcher]) -> Iterator[Found]:
    """Each owns the matches that start in it. With no bound on reach, none splits a record."""
    reach = int(min(max(matcher.reach for matcher in matchers), FAR))
    from_tss = int(min(max(matcher.reach_from_tss for matcher in matchers), FAR))
    held: list[Found] = []
    start = 0
    for found in chain.from_iterable(map(_divided, stream)):
        start = start if held else found.start
        last = found.records[-1:]
        record_start, closed = int(last.starts[0]), last.ends[0] < found.stop
        held.append(found)
        if from_tss < FAR:
            held = [_near_tss(_joined(held), from_tss)]
        stop = found.stop if closed else max(found.stop - reach, record_start)
        # Waiting for a stretch as long as its margins keeps the work on margins linear.
        if stop <= start or (stop > record_start and not closed and stop - start < reach):
            continue
        joined = _joined(held)
        yield _from(
            joined, start - reach, stop if stop <= record_start else joined.stop, start, stop
        )
        rest = _from(joined, max(stop - reach, record_start), joined.stop, stop, joined.stop)
        held, start = [] if closed else [rest], stop


def _divided(found: Found) -> list[Found]:
    """A repeat can have a match at every base, and all of a stretch's matches are held at once."""
    starts = found.hits.start
    step = len(starts) // (len(starts) // _MOST_HITS + 1) + 1
    edges = sorted({found.start, *starts[step::step].tolist(), found.stop})
    return [_from(found, a, b, a, b) for a, b in pairwise(edges)] if edges[2:] else [found]


def _joined(parts: Sequence[Found]) -> Found:
    records = Records.joined([part.records for part in parts])
    return Found(join_hits([part.hits for part in parts]), records, parts[0].start, parts[-1].stop)


def _from(found: Found, first: int, last: int, start: int, stop: int) -> Found:
    """The stretch [start, stop), with the hits that start in [first, last)."""
    hits = take_hits(found.hits, slice(*np.searchsorted(found.hits.start, (first, last))))
    return Found(hits, found.records.between(start, stop), start, stop)


def _near_tss(found: Found, distance: int) -> Found:
    """A TSS that is not known yet lies at the record's end, so no earlier than the stretch's."""
    tss = found.records.tss[found.records.index_at(found.hits.start)]
    near = (found.hits.start >= np.minimum(tss, found.stop) - distance) & (
        found.hits.start <= tss + distance
    )
    return evolve(found, hits=take_hits(found.hits, near))
