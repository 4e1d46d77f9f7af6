"""The arrays that the match kernel reads and writes."""

from typing import NamedTuple

from crmlang.arrays import Bytes, Flags, Floats, Ints
from crmlang.hits.layout import Hits

FAR = 1 << 58  # no bound

# What a search keeps.
MINIMAL_SPANS, BEST_OF_RECORD, EVERY_MATCH = range(3)

# Which of its site's hits a step of the search places.
ONLY, FIRST, LAST, INNER, DONE = range(5)
UNPLACED = -1


class Plan(NamedTuple):
    """A module as tables. Hit lists are numbered: the sites, then one for each repressor line."""

    mode: int
    min_score: float
    lanes: Ints  # of the lists, one after another
    first_lane: Ints  # by list; one more entry ends the last
    most: Ints  # `Geometry.most`
    uses_tss: int
    copies: Ints
    states: int  # the product of N + 1 over the `N of` sites
    first_column: Ints  # where each site's hits are in a match; one more entry ends the last
    widest: Ints  # by list
    may_overlap: Bytes
    strands: Ints  # by pair of sites: 1 for the same strand, -1 for opposite ones, 0 for any
    one_strand: Bytes  # sites whose hits all share a strand
    barriers: Ints  # rows of (point, later point, list): no hit of the list lies between the two
    upstream: Ints  # rows of (list, distance)
    downstream: Ints
    step_site: Ints  # by the site that starts the module, the one that ends it, and step
    step_role: Ints


class Lists(NamedTuple):
    """Hit lists, one after another, each sorted by start. The kernel thins them in place."""

    first: Ints  # by list; one more entry ends the last
    start: Ints
    end: Ints
    minus: Ints
    score: Floats
    hit: Ints  # the index in the caller's hits


class Stretch(NamedTuple):
    """Hits, their records, and the part of the axis where a match may start."""

    hits: Hits
    widths: Ints  # by lane
    first_of_lane: Ints  # into `by_lane`
    by_lane: Ints  # indices of hits
    chosen: Ints  # scratch: a bit for each hit, left at 0
    record_starts: Ints
    record_ends: Ints
    tss: Ints
    start: int
    stop: int


class Search(NamedTuple):
    """Working memory. It serves many modules, so an array may be longer than one needs."""

    begin: Ints  # by list: this record's part of it
    stop: Ints
    next: Ints  # by list: where the next record's part stops
    opener: Ints  # by site: its first hit from the present start on
    near: Ints  # by site: its first hit that the present start allows
    first: Ints  # by site: the hits placed, or `UNPLACED`
    last: Ints
    wanted: Ints  # by site: how many of its hits are not placed
    stride: Ints  # by site: the place value of its count in a state
    hope: Floats  # by site: the most that it can score with the present start
    low: Ints  # by level and point: its window
    high: Ints
    placed: Ints  # by step
    bound: Floats  # by step: the most that the match can score, before the step
    ceiling: Floats  # by hit: the most that its site can score if it starts with this hit
    ceiling_on: Floats  # the highest ceiling from this hit on
    inner: Floats  # by hit: the most that the inner hits can score if the site ends with this one
    items: Ints  # the hits that dynamic programming chooses from
    item_site: Ints
    follower: Ints  # by item: the first that starts after its end
    table: Floats  # by item and state
    best: Floats  # the score of the match in hand
    marks: Ints  # indexed by the names below


COUNT, ROOM = 0, 1  # the matches that are stored, and that could be
END_LIMIT, BEST_END = 2, 3  # the last end worth trying; the end in hand
NEEDED_ITEMS = 4


class Matches(NamedTuple):
    start: Ints
    end: Ints
    score: Floats
    minus: Flags
    record: Ints
    hits: Ints  # match after match, and site after site
    chosen: Ints  # the matches to report


class Rows(NamedTuple):
    """Matches of several models. Their hits lie in one array."""

    start: Ints
    end: Ints
    score: Floats
    minus: Flags
    record: Ints
    model: Ints
    first_hit: Ints
    hits: Ints

    def take(self, which: Ints) -> "Rows":
        return Rows(*(column[which] for column in self[:-1]), self.hits)  # type: ignore[arg-type, call-arg]


class Sites(NamedTuple):
    match: Ints
    column: Ints  # among those of all models
    motif: Ints
    start: Ints
    end: Ints
    minus: Ints
    score: Floats
