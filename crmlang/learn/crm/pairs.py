"""Rules for a pair of sites, suggested by where the records' best matches put the two."""

from collections.abc import Iterator

import numpy as np

from crmlang.arrays import Flags, Ints
from crmlang.learn.crm.draft import Draft, Rule
from crmlang.learn.crm.layout import BEFORE, END, FAR, SIDE, START, STRANDS, WITHIN
from crmlang.learn.crm.ranges import crowded
from crmlang.learn.crm.settings import Settings

_LEAST_MERIT = 2.5  # standard errors, for a range to be worth a trial
_PLAIN_DISTANCES = (30, 100)


def pair_moves(
    draft: Draft,
    pair: tuple[int, int],
    extents: Ints,
    labels: Flags,
    widths: Ints,
    space: Settings,
) -> Iterator[Draft]:
    """`extents` are those of the draft's best match in each record that has one."""
    held = {rule.kind: rule for rule in draft.rules if {rule.first, rule.second} == {*pair}}
    free = not any(draft.sites[site].strand for site in pair) and STRANDS not in held
    if space.allows("strand") and free:
        yield from (draft.with_rules(Rule(STRANDS, *pair, relation)) for relation in (1, -1))
    if space.allows("order") and BEFORE not in held:
        within = [held[WITHIN]] if WITHIN in held else []
        for order in (pair, pair[::-1]):
            rule = Rule(BEFORE, *order, high=within[0].high if within else FAR)
            yield draft.with_rules(rule, without=within)
    if not space.allows("distance") or (BEFORE in held and held[BEFORE].high < FAR):
        return
    sizes = int((~labels).sum()), int(labels.sum())
    one, other = extents[:, pair[0]], extents[:, pair[1]]
    gaps = np.maximum(other[:, START] - one[:, END], one[:, START] - other[:, END])
    if WITHIN not in held:
        for distance in (*_PLAIN_DISTANCES, crowded(gaps, labels, sizes, from_zero=True)[2]):
            rule = held.get(BEFORE, Rule(WITHIN, *pair))
            yield draft.with_rules(rule._replace(high=distance), without=[rule])
    if not space.allows("order"):
        return
    loose = draft.with_rules(without=[held[kind] for kind in (WITHIN, BEFORE) if kind in held])
    overlap = min(widths[motif] for site in pair for motif in draft.sites[site].motifs) // 2
    for shaped, order, alike in _arrangements(
        loose, pair, one, other, free and space.allows("strand")
    ):
        merit, low, high = crowded(gaps[alike], labels[alike], sizes)
        if merit >= _LEAST_MERIT:
            yield shaped.with_rules(Rule(BEFORE, *order, low, high))
        # Hits that overlap are in no match yet, so all that shows of them is a crowd at the edge.
        if low <= 1 and merit >= _LEAST_MERIT:
            yield shaped.with_rules(Rule(BEFORE, *order, -int(overlap), high))
    for order in (pair, pair[::-1]):
        yield loose.with_rules(Rule(BEFORE, *order, -int(overlap), -1))._replace(either=True)


def _arrangements(
    draft: Draft, pair: tuple[int, int], one: Ints, other: Ints, stranded: bool
) -> Iterator[tuple[Draft, tuple[int, int], Flags]]:
    """Drafts, each with an order of the pair, and the records whose best match is arranged so."""
    ahead = one[:, START] < other[:, START]
    yield draft, pair, ahead
    yield draft, pair[::-1], ~ahead
    yield draft._replace(either=True), pair, np.ones_like(ahead)
    # A fixed arrangement that may lie on either strand, read with the first site on +.
    for relation in (1, -1) if stranded else ():
        shaped = draft.with_strand(pair[0], 1).with_strand(pair[1], relation)._replace(either=True)
        related, leads = one[:, SIDE] * other[:, SIDE] == relation, ahead == (one[:, SIDE] > 0)
        yield shaped, pair, related & leads
        yield shaped, pair[::-1], related & ~leads
