"""Runs the match kernel over one stretch of hits, for any number of modules."""

from functools import partial
from typing import NamedTuple

import numpy as np
from attrs import frozen

from crmlang import limits
from crmlang.arrays import Flags, Floats, Ints
from crmlang.diagnostics import error
from crmlang.hits.scanner import Found
from crmlang.io.columns import Columns
from crmlang.match import layout
from crmlang.match.layout import NEEDED_ITEMS, Lists, Matches, Search, Stretch
from crmlang.match.matcher import Matcher
from crmlang.model.geometry import FIRST_SITE_POINT
from crmlang.native import Kernel, Packed
from crmlang.workers import Workers

_sort_by_lane = Kernel("crmlang.match.list_kernels", "sort_by_lane", vectorise=False)
_list_hits = Kernel("crmlang.match.list_kernels", "list_hits", vectorise=False)
_choose = Kernel("crmlang.match.choice_kernels", "choose", vectorise=False)
_find_matches = Kernel("crmlang.match.kernels", "find_matches", vectorise=False)
_SEARCH_KINDS = {name: float if t is Floats else int for name, t in Search.__annotations__.items()}
_USUAL_COLUMNS, _FIRST_HITS = 16, 1 << 22


@frozen(eq=False)
class Matched(Columns):
    """Matches in order of start. `hits` has a row of hit indices for each, site after site."""

    start: Ints
    end: Ints
    score: Floats
    minus: Flags
    record: Ints
    hits: Ints


class _Sizes(NamedTuple):
    """Of the working memory, which grows when a module needs more."""

    listed: int
    matches: int
    hits: int  # of all matches
    steps: int = 2 * limits.SITES
    items: int = 1 << 10
    cells: int = 1 << 15


class Searcher:
    """For one thread at a time. `widths` are those of the lanes."""

    def __init__(self, found: Found, widths: Ints) -> None:
        self._widths, count = widths, len(found.hits.start)
        room = 2 * count + 1  # a hit starts at most one minimal span in each orientation
        self._make_room(_Sizes(2 * count, room, min(room * _USUAL_COLUMNS, _FIRST_HITS)))
        self.move_to(found)

    def move_to(self, found: Found) -> "Searcher":
        """Another stretch, in the same working memory."""
        count, records, lanes = len(found.hits.start), found.records, len(self._widths)
        stretch = Stretch(
            found.hits, self._widths, np.zeros(lanes + 2, np.int64), np.empty(count, np.int64),
            np.zeros(count // 64 + 1, np.int64), records.starts, records.ends, records.tss,
            found.start, found.stop,
        )  # fmt: skip
        self._stretch, self._records = Packed(stretch), len(records)
        _sort_by_lane(self._stretch)
        return self

    def preload(self, matcher: Matcher, workers: Workers) -> None:
        """On a first run, these kernels then compile beside the scanner's, not after them."""
        plan, stretch, memory = matcher.plan(layout.MINIMAL_SPANS), self._stretch, self._memory
        workers.meanwhile(partial(_find_matches.load, plan, stretch, *memory, 0, 0))
        workers.meanwhile(partial(_choose.load, plan, stretch, memory[-1], 0, 0))

    def minimal_spans(self, matcher: Matcher) -> Matched:
        """The best match of each span that holds no smaller one."""
        return self._search(matcher, layout.MINIMAL_SPANS)

    def every_match(self, matcher: Matcher) -> Matched:
        matched = self._search(matcher, layout.EVERY_MATCH)
        return matched.take(np.lexsort((-matched.score, matched.minus, matched.end, matched.start)))

    def best_matches(self, matcher: Matcher) -> Matched:
        """Of each record that has one, any `score >=` line aside."""
        return self._search(matcher, layout.BEST_OF_RECORD)

    def best_scores(self, matcher: Matcher) -> Floats:
        """Their scores by record, or minus infinity."""
        best, matched = np.full(self._records, -np.inf), self.best_matches(matcher)
        best[matched.record] = matched.score
        return best

    def _search(self, matcher: Matcher, mode: int) -> Matched:
        while isinstance(count := self._attempt(matcher, mode), _Sizes):
            self._make_room(_Sizes(*map(max, self._sizes, count)))
        found, columns = self._found, matcher.columns
        hits = found.hits[: len(found.hits) // columns * columns].reshape(-1, columns)
        rows = found.chosen[:count]
        every = Matched(found.start, found.end, found.score, found.minus, found.record, hits)
        return every.take(np.sort(rows) if mode == layout.EVERY_MATCH else rows[::-1])

    def _attempt(self, matcher: Matcher, mode: int) -> int | _Sizes:
        """How many matches were chosen, or else the room that it takes."""
        plan, stretch, (lists, search, found) = matcher.plan(mode), self._stretch, self._memory
        if (steps := plan.value.step_site.shape[2]) > self._sizes.steps:
            return self._sizes._replace(steps=steps)
        forward = count = 0
        for minus in matcher.orientations:
            if (listed := _list_hits(plan, stretch, lists, minus)) > self._sizes.listed:
                return self._sizes._replace(listed=listed)
            if (count := _find_matches(plan, stretch, lists, search, found, minus, count)) < 0:
                return self._sizes_for(matcher, mode)
            forward = forward if minus else count
        return _choose(plan, stretch, found, forward, count)

    def _sizes_for(self, matcher: Matcher, mode: int) -> _Sizes:
        """After a search that ran out of room."""
        crm, plan = matcher.crm, matcher.plan(mode).value
        items, room = int(self._marks[NEEDED_ITEMS]), int(self._marks[layout.ROOM])
        if items * plan.states > limits.CHAIN_CELLS:
            message = f"'{crm.name}' has too many hits in reach of each other: {items:,}"
            raise error("too-large", message, crm.span, "add or lower 'span <= ...bp'")
        if self._marks[layout.COUNT] == room:
            if mode == layout.EVERY_MATCH and room * matcher.columns >= limits.LISTED_SITES:
                message = f"'{crm.name}' has too many matches to list: over {room:,} in one stretch"
                raise error("too-large", message, crm.span, "tighten it, or list minimal spans")
            most = -(-limits.LISTED_SITES // matcher.columns)
            room = most if mode == layout.EVERY_MATCH else 4 * room + 1
        return _Sizes(0, room, room * matcher.columns, 0, items, items * plan.states)

    def _make_room(self, sizes: _Sizes) -> None:
        start, end, minus, hit = np.empty((4, sizes.listed), np.int64)
        first = np.empty(limits.MODULE_LINES + 1, np.int64)
        lists = Lists(first, start, end, minus, np.empty(sizes.listed), hit)
        shapes: dict[str, int | tuple[int, int]] = {
            **dict.fromkeys(Search._fields, limits.MODULE_LINES),
            **dict.fromkeys(
                ("low", "high"), (sizes.steps + 2, FIRST_SITE_POINT + 2 * limits.SITES)
            ),
            **dict.fromkeys(("placed", "bound"), sizes.steps + 1),
            **dict.fromkeys(("ceiling", "ceiling_on", "inner"), sizes.listed),
            **dict.fromkeys(("items", "item_site", "follower"), sizes.items),
            "table": sizes.cells,
        }
        search = Search(*[np.empty(shapes[name], kind) for name, kind in _SEARCH_KINDS.items()])
        start, end, record, chosen = np.empty((4, sizes.matches), np.int64)
        score, turned = np.empty(sizes.matches), np.empty(sizes.matches, bool)
        found = Matches(start, end, score, turned, record, np.empty(sizes.hits, np.int64), chosen)
        self._sizes, self._marks, self._found = sizes, search.marks, found
        self._memory = Packed(lists), Packed(search), Packed(found)
